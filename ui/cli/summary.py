"""What train, export and solve print about a run."""

from dataclasses import replace

from training.analysis.advice import Advice, diverged, hiding
from training.analysis.frames import AgentFrame, capture
from training.engine.learning import Learning
from training.engine.loop import Loop
from training.engine.planning import Planning
from training.engine.run import Run
from training.engine.sheets import Tables
from training.formats.result_folder import ResultFolder
from ui.cli.common import report_files
from ui.text.numbers import counted, precise
from worlds.cells import Special
from worlds.grid import Grid


def report(run: Run, results: ResultFolder | None) -> None:
    print(described(run))
    report_files(results)
    if not results:
        print("To get the tables as CSV, add --out DIR.")


def described(run: Run) -> str:
    lines = []
    for side, frame in zip(run.loop.sides, capture(run).agents):
        lines.append(f"{side.agent.name} on {side.world.name}, seed {run.setup.seed}: {_summary(side)}")
        has_arrows = frame.tables.chosen is not None or frame.tables.estimate.table.by == "pair"
        if isinstance(world := side.world, Grid) and world.cols <= 40 and world.rows <= 20 and has_arrows:
            lines.append(_policy(world, frame.tables))
        if advice := hiding(_as_a_whole(frame, run.step)):
            lines.append(_with_flags(advice))
    return "\n".join(lines)


def _as_a_whole(frame: AgentFrame, steps: int) -> AgentFrame:
    """A command mostly stops between episodes, so the advice is about where the next begins, after all these steps."""
    return replace(frame, standing=frame.standing._replace(agent_at=frame.standing.acts_from), episode_steps=steps)


def why_halted(run: Run) -> str:
    return "\n".join(_with_flags(diverged(frame, frame.halted)) for frame in capture(run).agents if frame.halted)


def _with_flags(advice: Advice) -> str:
    remedies = [remedy.settings for remedy in advice.remedies if remedy.step_reward is None]
    flags = " or ".join(" ".join(f"--{name} {value}" for name, value in remedy.items()) for remedy in remedies)
    return f"{advice.text} Try {flags}." if flags else advice.text


def _summary(side: Loop) -> str:
    if isinstance(side, Planning):
        agent, work = side.agent, counted(side.sweeps, "sweep")
        if agent.improvements:
            work += f" and {counted(agent.improvements, 'improvement')}"
        state = "converged" if agent.converged else "not yet converged"
        return f"{state} after {work}. V(start) = {precise(side.world.start_value(agent.V), 7)}"
    if not isinstance(side, Learning):
        return side.position()
    text, goals = f"{counted(side.finished, 'episode')} in {counted(side.step, 'step')}", side.totals[1]
    text += f"; {goals:,} reached a goal." if goals or "goal" in side.world.reachable_endings else "."
    if side.finished:
        log = side.log.sample(side.step, most=1000)
        recent = slice(-max(1, len(log.number) // 10), None)
        text += f"\nThe last tenth averaged {precise(log.mean_steps()[recent].mean())} steps"
        text += f" and a return of {precise(log.mean_values()[recent].mean())}."
    return text


def _policy(world: Grid, tables: Tables) -> str:
    """The map, with the greedy action in each cell: · where all are tied, and the first where some are."""

    best = tables.best(range(world.size))

    def symbol(s: int) -> str:
        cell, values = world.cells[s], best[s][world.offered[s]]
        if len(values) > 1:
            return "·" if values.all() else world.symbols[best[s].argmax()]
        return cell.symbol if isinstance(cell, Special) else cell if isinstance(cell, str) else "$"

    cells = [symbol(s) for s in range(world.size)]
    return "\n".join("  " + " ".join(cells[row * world.cols :][: world.cols]) for row in range(world.rows))

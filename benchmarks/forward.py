"""The forward view in the real window, late in a long episode."""

from functools import partial
from itertools import cycle

from benchmarks.common import Row, ms, table, trained
from benchmarks.window import window
from training.engine.jobs import finish
from training.engine.run import Run
from ui.window.forward_view import ForwardView

STEPS = 10_000
AGENTS = ("td-lambda", "sarsa-lambda", "n-step-sarsa")


def forward_view() -> None:
    names = (
        "opening",
        *(f"{work}, {visit} visit" for visit in ("a recent", "the first") for work in ("λ slider", "a step")),
    )
    targets = ("100 ms", *("30 frames/s", "16 ms") * 2)
    columns = [(_opening(agent), *_following(agent)) for agent in AGENTS]
    table(f"The forward view on an episode of {STEPS:,} steps", ("", *AGENTS, "target"), zip(names, *columns, targets))


def _in_long_episode(agent: str) -> Run:
    run = trained(agent, "jump-grid", STEPS - 1, **{"max-steps": 2 * STEPS})  # nothing ends in this world
    finish(run.seek(STEPS))
    return run


def _is_drawn(view: ForwardView) -> bool:
    return bool(view.panel and view.panel.canvas.visits)


def _opening(agent: str) -> str:
    """In a new window each time, since only the first opening builds the panel and gathers the episode."""
    times = []
    for _ in range(5):
        with window(_in_long_episode(agent)) as watched:
            view = watched.app.forward_view
            times.append(watched.do(view.toggle) + watched.until(partial(_is_drawn, view)))
            episode = watched.app.shown.agent.episode
            assert episode and len(episode.step) == STEPS
    return ms(min(times))


def _following(agent: str) -> Row:
    cells = []
    with window(_in_long_episode(agent)) as watched:
        view, lambdas = watched.app.forward_view, cycle(n / 100 for n in range(0, 101, 5))
        watched.do(view.toggle)
        assert view.panel
        scale = view.panel.scale
        for index in (view.index, 0):
            watched.do(partial(view.pick, index))
            frame_time = watched.usual_worst(lambda: scale.set(next(lambdas)), 42)
            cells += f"{1 / frame_time:.0f} frames/s", ms(watched.step_time())
    return tuple(cells)

"""Chooses the charts for a run, a Q value, a comparison or a bandit experiment."""

from collections.abc import Mapping, Sequence

import numpy as np

from training.analysis.bandit_runs import BanditCurves
from training.analysis.comparison import Comparison
from training.analysis.frames import AgentFrame, History
from training.analysis.labels import labels, titles
from training.analysis.layout import Layout
from training.engine.breakpoints import key_text
from training.engine.loop import Series
from ui.drawing.chart import Chart, Curve, HeatMap
from ui.drawing.experiment_charts import MOST_POINTS, fitting_scale, plots
from worlds.finite import World

MOST_NAMED, MOST_DOTS = 25, 120
GREY = 4  # among the colours of lines


def agent_labels(agents: Sequence[AgentFrame]) -> list[str]:
    """Each agent's title, with the settings in which it differs from the other."""
    return labels([(agent.algorithm, agent.settings) for agent in agents])


def _chart(title: str, x_label: str, curves: list[Curve], scales: Sequence[str]) -> Chart:
    return Chart(title, x_label, curves, fitting_scale(curves, scales))


def learning_charts(agents: Sequence[AgentFrame]) -> list[Chart]:
    names = agent_labels(agents) if len(agents) > 1 else [""]
    thinned = any(agent.episodes and agent.episodes.number[:1].sum() > 1 for agent in agents)
    curves: dict[Series, list[Curve]] = {}
    for colour, (agent, name) in enumerate(zip(agents, names)):
        if agent.episodes and agent.words:
            for series in agent.words.series:
                curve = Curve(agent.episodes.number, series.read(agent.episodes), name, colour=colour)
                curves.setdefault(series, []).append(curve)
    return [
        _chart(
            series.averaged_title if thinned and series.averaged_title else series.title,
            series.x_label,
            own,
            series.scales,
        )
        for series, own in curves.items()
    ]


def error_charts(agents: Sequence[AgentFrame]) -> list[Chart]:
    return [
        Chart(f"RMS error from {agent.exact.name}", "step", [Curve(points[:, 0], points[:, 1], colour=colour)])
        for colour, agent in enumerate(agents)
        if agent.exact and len(points := np.array(agent.exact.points))
    ]


def true_value_charts(agents: Sequence[AgentFrame], true_values: Sequence[np.ndarray | None]) -> list[Chart]:
    """Each predictor's estimates against the true values: state by state, or in order of size where they are many."""
    names, known = agent_labels(agents), [values for values in true_values if values is not None]
    world = agents[0].world
    if not known or any(len(values) != world.size for values in known):
        return []
    states, few = np.array(world.states), len(world.states) <= MOST_NAMED
    if not few:
        states = states[known[0][states].argsort(kind="stable")]
    stride = 1 + len(states) // MOST_DOTS
    x, states = np.arange(1, len(states) + 1)[::stride], states[::stride]
    curves = [Curve(x, known[0][states], "true", colour=GREY)]
    drawn = [known[0]]
    for name, values in zip(names, true_values):
        if values is not None and not any(np.array_equal(values, other) for other in drawn):
            drawn.append(values)
            curves.append(Curve(x, values[states], f"true, for {name}", colour=GREY - 1))
    for colour, (agent, values) in enumerate(zip(agents, true_values)):
        if values is not None:
            label = names[colour] if len(agents) > 1 else "estimate"
            curves.append(Curve(x, agent.tables.estimate.array[states], label, colour=colour, dots=True, joined=few))
    if few:
        return [Chart("V against the true values", "", curves, x_names=[world.label(s)[:10] for s in states])]
    return [Chart("V against the true values, lowest first", "states", curves)]


def _stairs(points: Sequence[tuple[float, float]], first: float, end: int, colour: int) -> Curve:
    """A value that holds until its next change."""
    stride = 1 + len(points) // MOST_POINTS
    x, y = np.array([(0, first), *points[::stride], *points[-1:]]).T
    return Curve(np.append(np.repeat(x, 2)[1:], end), np.repeat(y, 2), colour=colour)


def history_name(history: History, world: World, table: str = "") -> str:
    action = "" if history.action is None else f",{world.actions[history.action]}"
    return f"{table or history.table.attribute}({key_text(history.key)}{action})"


def history_charts(history: History, world: World, step: int, end: int) -> list[Chart]:
    stride = 1 + len(history.updates) // MOST_POINTS
    values = [(update.step, update.after) for update in (*history.updates[::stride], *history.updates[-1:])]
    charts = [Chart(history_name(history, world), "step", [_stairs(values, history.initial, end, 0)], cursor=step)]
    if history.traces:
        charts.append(
            Chart(history_name(history, world, "E"), "step", [_stairs(history.traces, 0, end, 2)], cursor=step)
        )
    return charts


def comparison_charts(comparison: Comparison, layout: Layout | None = None) -> list[Chart | HeatMap]:
    return [plot.chart for plot in plots(comparison, layout)]


def heat_maps(comparison: Comparison) -> list[Chart | HeatMap]:
    """For each agent that has two varied settings, each measure's mean over the whole run."""
    maps: list[Chart | HeatMap] = []
    algorithms = [spec.algorithm for spec in comparison.agents]
    for agent, (algorithm, agent_title) in enumerate(zip(algorithms, titles(algorithms))):
        variants = [variant for variant in comparison.variants if variant.agent == agent]
        if len(varied := variants[0].varied) < 2:
            continue
        rows, columns = (list(dict.fromkeys(str(comparison.shown(v, name)) for v in variants)) for name in varied)
        row_name, column_name = (algorithm.setting(name).symbol for name in varied)
        shape = len(rows), len(columns)
        missing = np.reshape(["diverged" if v.diverged else "…" for v in variants], shape).tolist()
        for index, measure in enumerate(comparison.measures):
            means = np.reshape([v.means.mean[index] if v.means.count else np.nan for v in variants], shape)
            title = f"{agent_title}: mean {measure.name}, blue is {'lower' if measure.lower_is_better else 'higher'}"
            maps.append(HeatMap(title, row_name, rows, column_name, columns, means, missing, measure.lower_is_better))
    return maps


def bandit_charts(results: Mapping[str, BanditCurves]) -> list[Chart | HeatMap]:
    def curves(field: int) -> list[Curve]:
        return [
            Curve(np.arange(1, len(result[field]) + 1), result[field], name, colour=colour)
            for colour, (name, result) in enumerate(results.items())
        ]

    return [
        Chart("Mean reward", "pull", curves(0)),
        Chart("Regret", "pull", curves(1), bounds=(0, np.inf)),
        Chart("Best arm's share", "pull", curves(2), y_limits=(0, 1), bounds=(0, 1), percent=True),
    ]

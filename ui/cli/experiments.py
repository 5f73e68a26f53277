"""The compare command, and what the figure command shares with it."""

from argparse import Namespace

from training.analysis.comparison import Comparison, Variant
from training.analysis.layout import Layout
from training.analysis.trials import EPISODE, STEP
from training.formats.policyfile import with_policy_read
from training.formats.results import comparison_tables
from training.formats.varied_policies import with_policies_read
from training.students.loading import agents_sharing
from ui.cli.common import seed_of, varied_of, with_progress, world_of
from ui.cli.findings import Findings, drawn
from ui.drawing.curves import comparison_charts, heat_maps
from ui.text.numbers import counted, precise
from worlds.errors import InputError

DEFAULT_EPISODES = 100


def compare(arguments: Namespace) -> Findings:
    comparison = _comparison_of(arguments)
    layout = Layout((arguments.x.replace("_", "-"),) if arguments.x else ())
    layout.check(comparison)
    title = _scope(comparison)
    pictures = {"curves.png": lambda: drawn(comparison_charts(comparison, layout), title)}
    if heat_maps(comparison):
        pictures["heatmap.png"] = lambda: drawn(heat_maps(comparison), title)
    findings = Findings(lambda: summarize(comparison, layout), lambda: comparison_tables(comparison), pictures)
    return findings.deliver(arguments, lambda: with_progress(comparison.play(arguments.workers)))


def _comparison_of(arguments: Namespace) -> Comparison:
    if arguments.steps and arguments.episodes:
        raise InputError("Give --episodes or --steps, not both.")
    typed = varied_of(arguments)
    world = world_of(arguments)
    agents = agents_sharing(arguments.agent or ["sarsa-lambda"], with_policy_read(arguments.settings, world), world)
    vary, names = with_policies_read(typed, world)
    length, unit = (arguments.steps, STEP) if arguments.steps else (arguments.episodes or DEFAULT_EPISODES, EPISODE)
    seed, measures = seed_of(arguments), arguments.measure
    return Comparison(world, agents, vary, arguments.runs, length, seed, unit=unit, measures=measures, names=names)


def _scope(comparison: Comparison) -> str:
    return f"{comparison.world.name}, {counted(comparison.runs, 'run')} of {counted(*comparison.span)}"


def summarize(comparison: Comparison, layout: Layout) -> str:
    """Each variant's means: over the whole run in a study, and otherwise over its last fifth."""
    last = max(1, comparison.span.length // 5)

    def result(variant: Variant) -> str:
        if variant.diverged:
            return f"diverged in {variant.diverged} of the runs"
        means = variant.means.mean if layout.x else variant.curves.mean[:, -last:].mean(axis=1)
        texts = [precise(mean) if mean == mean else "unknown" for mean in means]
        return "".join(f"{measure.name} {text:<9} " for measure, text in zip(comparison.measures, texts)).rstrip()

    over = "Means:" if layout.x else f"Last {last:,}:"
    width = max(len(variant.label) for variant in comparison.variants) + 3
    lines = [f"  {variant.label:<{width}}{result(variant)}" for variant in comparison.variants]
    return "\n".join([f"{_scope(comparison)}. {over}", *lines])

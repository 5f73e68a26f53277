"""How a comparison's results are set out in charts."""

from dataclasses import dataclass

from training.analysis.comparison import Comparison, Variant
from worlds.errors import InputError

X_SCALES = ("linear", "log2")


@dataclass(frozen=True)
class Layout:
    """With no `x`, each variant is a curve over episodes or steps. With one, each is a point of a parameter study."""

    x: tuple[str, ...] = ()  # varied settings; each agent uses the first that it varies
    x_scale: str = "linear"
    y_limits: tuple[float, float] | None = None
    show: tuple[str, ...] = ()  # the measures that get a chart, if not all
    chart_each_agent: bool = False

    def x_of(self, variant: Variant) -> str:
        return next((name for name in self.x if name in variant.varied), "")

    def check(self, comparison: Comparison) -> None:
        for variant in comparison.variants if self.x else ():
            if not (name := self.x_of(variant)):
                raise InputError(f"x is {' or '.join(self.x)}, which {variant.agent_name} does not vary.")
            value = variant.varied[name]
            if self.x_scale == "log2" and (isinstance(value, str) or value <= 0):
                raise InputError(f"A log2 axis needs numbers above 0, and {name} is {str(value)[:30]}.")

"""What a job has for the window. Each is handled only once the frame that its job left has been painted."""

from collections.abc import Callable
from dataclasses import dataclass

from training.engine.breakpoints import Breakpoint


@dataclass(frozen=True)
class Said:
    text: str


@dataclass(frozen=True)
class Failed:
    error: Exception


@dataclass(frozen=True)
class BreakpointHit:
    breakpoint: Breakpoint
    step: int


@dataclass(frozen=True)
class Then:
    """Something to do with widgets, which a job may not touch."""

    action: Callable[[], object]


Event = Said | Failed | BreakpointHit | Then

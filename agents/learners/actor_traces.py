"""The actor's eligibility traces, which can be negative. Sutton and Barto, section 13.6."""

from collections.abc import Sequence

from agents.facts import Credit
from agents.learners.trace_table import SparseTraces


class ActorTraces(SparseTraces):
    """EH[s, b]: the gradient of ln π with respect to H(s,b), summed over the episode as it fades."""

    def mark(self, s: int, a: int, chances: Sequence[float], weight: float) -> None:
        """EH(s,b) ← EH(s,b) + weight·([b = a] − π(b|s)), for each b."""
        old = self[s, a]
        for b, chance in enumerate(chances):
            if gradient := (b == a) - chance:
                self.entry(s, b).e += weight * gradient
        if self.note:
            self.note("mark_actor", s=s, a=a, old=old, I=weight, chance=chances[a], new=self[s, a])

    def credit(self, H: list[list[float]], step: float) -> None:
        """H ← H + step·EH."""
        if step:
            for trace in self.traces.values():
                H[trace.s][trace.a] += step * trace.e
        if self.note:
            self.note("update_actor", Credit(step, dict(self.items()), "EH"))

    def fade(self, factor: float) -> None:
        """With no note, since it shares its line of pseudocode with the critic's traces."""
        for trace in self.traces.values():
            trace.e *= factor

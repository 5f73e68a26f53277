"""The forward view's verdict, in words: whether the two views agree, and why not where they do not."""

from training.analysis.episode import TRUNCATED
from training.analysis.forward import Visit
from ui.text.explain import value_name
from ui.text.numbers import counted, precise, signed
from worlds.finite import World


def visit_name(visit: Visit, world: World, table: str, k: int = 0) -> str:
    """Of the value that the k-th step from the visit updates."""
    s, a = int(visit.episode.s[k]), int(visit.episode.a[k])
    return value_name(world, table, s, None if visit.reach.by_state else a)


def verdict(visit: Visit, world: World, table: str, tried_lambda: float | None) -> str:
    if tried_lambda is not None:
        used = f"n = {visit.reach.n}" if visit.reach.n else f"λ = {visit.own_lambda:g}"
        return (
            f"The left side is what λ = {tried_lambda:g} would make of this path. The run is unchanged: it used {used}."
        )
    if visit.views_agree:
        return "The two are equal so far." if not visit.is_complete else "The two are equal."
    reasons, moral = [], ""
    if visit.settings_changed:
        reasons.append("a setting changed on the way")
    if (k := visit.first_revisit) is not None:
        took = "wiped out this visit's trace" if visit.kept[k] == 0 else "left only 1 − α of this visit's trace"
        reasons.append(f"coming back to {world.label(int(visit.episode.s[0]))}, {counted(k, 'step')} later, {took}")
        if visit.reach.corrects_errors:
            moral = (
                " So it must, to match the online λ-return, in which the later visit's update replaces α of this one."
            )
    if (k := visit.largest_drift) is not None:
        if not reasons:
            moral = " With the values held still, the two would be equal."
        seen, left = precise(visit.episode.ahead[k - 1]), precise(visit.episode.value[k])
        moved = f"from {seen} to {left}" if seen != left else f"by {signed(visit.drifts[k], 2)}"
        name = visit_name(visit, world, table, k)
        reasons.append(f"values moved on the way: {name} went {moved} between being looked ahead to and being left")
    gap = precise(abs(visit.forward_total() - visit.backward_total), 2)
    return f"They differ by {gap}, because {'; and because '.join(reasons)}.{moral}"


def real_gain(visit: Visit, name: str, now: float) -> str:
    """What became of the value itself, which its other visits move too."""
    gain, own = now - visit.value, visit.backward_total
    if not (visit.reach.has_traces or visit.is_complete):
        return f"This agent has no traces, and waits: {name} has yet to get this visit's update."
    if gain == own == 0:
        return f"{name} has not moved."
    went = f"{name} really went from {precise(visit.value)} to {precise(now)}"
    if abs(gain - own) <= 1e-9 * max(abs(now), abs(visit.value)):
        return f"{went}: a change of {signed(own)}, all through this visit."
    if visit.reach.has_traces:
        return f"{went}: {signed(own)} through this visit, and {signed(gain - own)} through its other visits."
    return f"{went}. The episode's other visits get updates too, which move it and the values that it is updated from."


def corrections(visit: Visit) -> str:
    if not (visit.reach.corrects_errors and visit.drifts[: visit.horizon].any()):
        return ""
    return "“Moved” is the true online correction: how far a value had moved since it was looked ahead to."


def last_return(visit: Visit) -> str:
    """Why the last return gets all the weight that is left."""
    last = visit.horizon - 1
    if visit.episode.cut[last]:
        return "The next action was not greedy, so the returns stop here."
    if visit.horizon == visit.reach.n:
        return f"n = {visit.reach.n} uses this one return."
    if not visit.is_complete:
        return "The episode is under way, so the latest return stands in for those to come."
    cut_off = visit.episode.ending[last] == TRUNCATED
    return f"The episode {'was cut off' if cut_off else 'ended'}, so the last return takes the weight that is left."

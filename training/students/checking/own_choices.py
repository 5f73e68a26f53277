"""Gets a learner to choose from rows of our making, and says when its choices cannot be judged."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from agents.learners.base import Learner
from training.students.adapter import Adapter
from training.students.checking.choosing import ABOUT_EPSILON, judge_choices
from training.students.checking.pupil import Pupil
from training.students.checking.report import ERROR, PASS, UNCHECKED, Choices
from training.students.reading.trial import PATH

CHOOSING_EPSILON = 0.3


def choices_of(pupil: Pupil) -> Choices:
    reading = pupil.known
    if pupil.by_state:
        return Choices(PASS, detail="A predictor follows the policy that it is given, so it has no choices to judge.")
    if reading and not reading.can_choose:
        outcome = pupil.finder.outcome(pupil.candidate)
        if error := outcome.best.choice_error:
            return Choices(ERROR if outcome.choice_error_is_theirs else UNCHECKED, detail=pupil.finder.describe(error))
        return Choices(detail="We found no method that chooses an action, such as choose_action(s).")
    try:
        count, epsilons = _counter(pupil, pupil.new_agent())
    except (Exception, SystemExit) as error:
        return Choices(detail=f"We cannot write values into its table, to try it on them: {error!r:.100}")
    try:
        choices = judge_choices(count, len(pupil.world.actions), epsilons)
        if choices.verdict != PASS and epsilons and reading and reading.scheduled:
            choices = judge_choices(count, len(pupil.world.actions), epsilons := ())
    except (Exception, SystemExit) as error:
        return Choices(ERROR, detail=pupil.finder.describe(error))
    is_plain = choices.causes and not set(choices.causes) & set(ABOUT_EPSILON)
    if choices.verdict != PASS and not is_plain and reading and (reading.chooses_otherwise or not epsilons):
        why = reading.chooses_otherwise or "we cannot find its ε"
        return Choices(detail=f"It does not act ε-greedily here, but {why}.")
    return choices


def _counter(pupil: Pupil, agent: Learner) -> tuple[Callable[[np.ndarray, int], np.ndarray], Sequence[float]]:
    """What counts its choices from a row, and the values of ε that would be right."""
    s, actions = PATH[0], len(pupil.world.actions)
    epsilons = [float(pupil.given["epsilon"])] if "epsilon" in pupil.given else []
    if not isinstance(agent, Adapter):
        return lambda row, draws: _count_ours(agent, s, row, draws), epsilons
    state, kept = agent.state_of(s), agent.reading.kept.get("epsilon")
    if kept and not epsilons:
        # Its own ε may be too near 0 or 1 to show anything. One above a half may be the greedy chance.
        own = float(agent.at(kept))
        epsilons = [CHOOSING_EPSILON, *([1 - CHOOSING_EPSILON, 1 - own] if 0.5 < own < 1 else []), own]
        epsilons = [epsilon for epsilon in epsilons if 0 < epsilon < 1]
        with suppress(AttributeError):
            agent.put(kept, CHOOSING_EPSILON)
    hold_still = agent.holding_still()
    for _ in range(10):
        hold_still()
        agent.ask(state)
    if kept and 0 < (after := float(agent.at(kept))) < 1 and not agent.reading.greedy_chance:
        epsilons.append(after)
    agent.plant(s, [0.0] * actions)

    def count(row: np.ndarray, draws: int) -> np.ndarray:
        pupil.finder.alive()
        agent.plant(s, row.tolist())
        chosen = []
        for _ in range(draws):
            hold_still()
            chosen.append(agent.ask(state))
        return np.bincount(chosen, minlength=actions)

    return count, list(dict.fromkeys(epsilons))


def _count_ours(agent: Learner, s: int, row: np.ndarray, draws: int) -> np.ndarray:
    agent.Q[s][:] = row.tolist()
    return np.bincount([agent.choose(s) for _ in range(draws)], minlength=len(row))

"""The usual mistakes, as learners that make them. One that makes a student's numbers names the likely cause."""

from typing import ClassVar

from agents.learners.base import Learner
from agents.learners.n_step_sarsa import NStepSarsa
from agents.learners.q_lambda import QLambda
from agents.learners.q_learning import QLearning
from agents.learners.sarsa import Sarsa
from agents.learners.sarsa_lambda import SarsaLambda
from agents.learners.traces import TraceLearner

CAUSES = {
    "not-cleared": "The traces are not cleared between episodes. Set them all to 0 when an episode begins.",
    "early-decay": "The traces decay before the update. Mark, then update Q, then decay.",
    "no-gamma": "The traces decay by λ without γ. Multiply them by γ·λ.",
    "one-pair": "Only the current pair is updated. Every pair must move, by α·δ times its trace.",
    "own-error": "Each pair is given its own error in place of the one δ. Compute δ once, for (s,a), and share it.",
    "max": "The target uses max Q(s′,·) in place of Q(s′,a′). That is Q-learning's target.",
    "not-max": "The target uses Q(s′,a′) in place of max Q(s′,·). That is Sarsa's target.",
    "cut-on-a": "Watkins' cut is judged on the wrong action. It is a′, the next action, that must be greedy.",
    "cut-late": "Watkins' cut is judged after the update. Whether a′ is greedy depends on Q as it was before.",
    "cut-on-ties": "Watkins' cut treats a tie as not greedy. Compare Q(s′,a′) with the maximum, not a′ with argmax.",
    "no-cut": "Watkins' cut is missing. Set the traces to 0 when a′ is not greedy.",
    "no-last-updates": "The last updates of n-step are missing. When an episode ends, update every step still pending.",
    "wrong-sign": "The error has the wrong sign. δ is the target minus Q(s,a), and Q moves by plus α·δ.",
    "one-table": "q_table and eligibility_trace are one and the same table. Make the traces a .copy().",
    "past-the-end": "It bootstraps past the end of the episode. On a terminal step the target is r alone.",
    "epsilon-reversed": "ε is the wrong way round. The tutorial's e_greedy is the chance of the greedy action, 1 − ε.",
    "first-tie": "Ties always go to the first action, as argmax and idxmax have it. Choose among the best at random.",
}
TRACE_MISTAKES = ("not-cleared", "early-decay", "no-gamma", "one-pair", "own-error")
CUT_MISTAKES = ("cut-on-a", "cut-late", "cut-on-ties", "no-cut")


class Mistaken(TraceLearner):
    """SARSA(λ), or Watkins's Q(λ) if it is not on-policy, with one mistake."""

    mistake: ClassVar[str]

    def begin_episode(self) -> None:
        if self.mistake != "not-cleared":
            super().begin_episode()

    def learn(self, s: int, a: int, r: float, s2: int, a2: int, terminal: bool) -> float:
        Q, mistake = self.Q, self.mistake
        use_max = self.on_policy == (mistake in ("max", "not-max"))
        target = r if terminal else r + self.gamma * (max(Q[s2]) if use_max else Q[s2][a2])
        delta, greedy = target - Q[s][a], self._greedy(s, a, s2, a2)
        self.mark(s, a)
        if mistake == "early-decay":
            self.decay()
        for (state, action), e in self.E.items():
            if mistake != "one-pair" or (state, action) == (s, a):
                Q[state][action] += self.alpha * (target - Q[state][action] if mistake == "own-error" else delta) * e
        if mistake == "cut-late":
            greedy = self._greedy(s, a, s2, a2)
        if not (self.on_policy or greedy or (terminal and mistake != "cut-on-a")):
            self.E.clear()
        elif mistake == "no-gamma":
            self.E.update({pair: e * self.lambda_ for pair, e in self.E.items()})
        elif mistake != "early-decay":
            self.decay()
        return delta

    def _greedy(self, s: int, a: int, s2: int, a2: int) -> bool:
        values, action = (self.Q[s], a) if self.mistake == "cut-on-a" else (self.Q[s2], a2)
        if self.mistake == "cut-on-ties":
            return action == values.index(max(values))
        return self.mistake == "no-cut" or values[action] == max(values)


class Unfinished(NStepSarsa):
    def end_episode(self, s2: int, a2: int, terminal: bool) -> float:
        return 0.0


def suspects(reference: type[Learner]) -> dict[str, type[Learner]]:
    """For each mistake that can be made in this algorithm, a learner that makes it."""
    if reference in (SarsaLambda, QLambda):
        mistakes = (*TRACE_MISTAKES, *(("max",) if reference.on_policy else ("not-max", *CUT_MISTAKES)))
        return {m: type(m, (Mistaken,), {"mistake": m, "on_policy": reference.on_policy}) for m in mistakes}
    others: dict[type[Learner], dict[str, type[Learner]]] = {
        Sarsa: {"max": QLearning},
        QLearning: {"not-max": Sarsa},
        NStepSarsa: {"no-last-updates": Unfinished},
    }
    return others.get(reference, {})

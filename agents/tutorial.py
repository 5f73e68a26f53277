"""SARSALambda: the app's SARSA(λ) behind the tutorial's names, for any hashable state."""

from __future__ import annotations

import weakref
from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from agents.learners.sarsa_lambda import SarsaLambda

if TYPE_CHECKING:
    from pandas import DataFrame

TERMINAL = "terminal"


class _Handout:
    """A DataFrame that the program was given. It stays live for as long as the program keeps it."""

    def __init__(self, frame: DataFrame) -> None:
        self.frame = weakref.ref(frame)
        self.unread: DataFrame | None = frame  # `agent.q_table.loc[s, a] = 1` keeps no reference of its own
        self.shown: np.ndarray | None = None


def _setting(name: str) -> property:
    def write(self: SARSALambda, value: object) -> None:
        self.learner.change(name, SarsaLambda.setting(name).read(value))

    return property(lambda self: self.learner.current_settings()[name], write)


class SARSALambda:
    """`e_greedy`, and the attribute `epsilon`, are the tutorial's: the chance of the *greedy* action.

    Random numbers come from `numpy.random`, so `numpy.random.seed` makes a program repeat itself.
    """

    lr = _setting("alpha")
    gamma = _setting("gamma")
    lambda_ = _setting("lambda")

    def __init__(
        self,
        actions: Iterable[Hashable],
        learning_rate: float = 0.01,
        reward_decay: float = 0.9,
        e_greedy: float = 0.9,
        trace_decay: float = 0.9,
        trace: str = "accumulating",
    ) -> None:
        self.actions = list(actions)
        settings = {"alpha": learning_rate, "gamma": reward_decay, "lambda": trace_decay, "trace": trace}
        self.learner = SarsaLambda(0, SarsaLambda.read_settings(settings), actions=len(self.actions))
        self.learner.random = np.random.random
        self.epsilon = e_greedy
        self._numbers: dict[Hashable, int] = {}
        self._handouts: dict[str, _Handout] = {}
        self._episode_over = False

    @property
    def epsilon(self) -> float:
        return 1 - self.learner.epsilon

    @epsilon.setter
    def epsilon(self, e_greedy: float) -> None:
        if not 0 <= e_greedy <= 1:
            raise ValueError(f"e_greedy is the chance of the greedy action, from 0 to 1, not {e_greedy}.")
        self.learner.epsilon = 1 - e_greedy

    def choose_action(self, observation: Hashable) -> Any:
        self._before_step()
        action = self.learner.choose(self._number(observation))
        self._refresh_handouts()
        return self.actions[action]

    def learn(self, s: Hashable, a: Hashable, r: float, s_: Hashable, a_: Hashable) -> None:
        self._before_step()
        self._episode_over = terminal = s_ == TERMINAL
        next_action = 0 if terminal else self.actions.index(a_)
        self.learner.learn(self._number(s), self.actions.index(a), float(r), self._number(s_), next_action, terminal)
        self._refresh_handouts()

    def check_state_exist(self, state: Hashable) -> None:
        self._read_handouts()
        self._number(state)
        self._refresh_handouts()

    @property
    def q_table(self) -> DataFrame:
        return self._hand_out("Q")

    @q_table.setter
    def q_table(self, table: DataFrame) -> None:
        self._replace("Q", table)

    @property
    def eligibility_trace(self) -> DataFrame:
        return self._hand_out("E")

    @eligibility_trace.setter
    def eligibility_trace(self, table: DataFrame) -> None:
        self._replace("E", table)

    def plain_tables(self) -> tuple[dict[Hashable, Any], dict[Hashable, Any]]:
        """Q and E as state → row, for panels that should not wait for pandas."""
        self._read_handouts()
        self._refresh_handouts()
        return dict(zip(self._numbers, self._values("Q"))), dict(zip(self._numbers, self._values("E")))

    def __getstate__(self) -> dict[str, Any]:
        self._read_handouts()
        return vars(self) | {"_handouts": {}}

    def _number(self, state: Hashable) -> int:
        if state not in self._numbers:
            self._numbers[state] = len(self._numbers)
            self.learner.Q += self.learner.new_table(1)
        return self._numbers[state]

    def _before_step(self) -> None:
        if self._handouts:
            self._read_handouts()
        if self._episode_over:
            self._episode_over = False
            self.learner.begin_episode()

    def _values(self, name: str) -> np.ndarray:
        shape = len(self._numbers), len(self.actions)
        if name == "Q":
            return np.array(self.learner.Q, float).reshape(shape)
        values = np.zeros(shape)
        for pair, trace in self.learner.E.items():
            values[pair] = trace
        return values

    def _new_frame(self, name: str) -> DataFrame:
        import pandas as pd  # a quarter of a second, which a program that never looks should not pay

        states = pd.Index(list(self._numbers), dtype=object, tupleize_cols=False)
        return pd.DataFrame(self._values(name), index=states, columns=self.actions)

    def _hand_out(self, name: str) -> DataFrame:
        self._read_handouts()
        self._refresh_handouts()
        frame = self._handouts[name].frame() if name in self._handouts else None
        if frame is None:
            frame = self._new_frame(name)
        self._keep(name, frame)
        return frame

    def _keep(self, name: str, frame: DataFrame) -> None:
        self._handouts[name] = _Handout(frame)
        self._handouts[name].shown = frame.to_numpy(float, copy=True)

    def _replace(self, name: str, table: DataFrame) -> None:
        self._read_handouts()
        self._take(name, table)
        self._keep(name, table)
        self._refresh_handouts()

    def _read_handouts(self) -> None:
        """Take in whatever the program wrote to the tables it was given."""
        for name, handout in list(self._handouts.items()):
            frame = handout.frame()
            if frame is not None and not self._untouched(frame, handout.shown):
                self._take(name, frame)
                handout.shown = None
            handout.unread = frame = None
            if handout.frame() is None:
                del self._handouts[name]

    def _untouched(self, frame: DataFrame, shown: np.ndarray | None) -> bool:
        same_labels = list(frame.columns) == self.actions and list(frame.index) == list(self._numbers)[: len(frame)]
        return shown is None or (same_labels and np.array_equal(frame.to_numpy(), shown))

    def _take(self, name: str, table: DataFrame) -> None:
        if not hasattr(table, "columns") or set(table.columns) != set(self.actions) or not table.index.is_unique:
            raise ValueError(f"A table must be a DataFrame with one row per state and the columns {self.actions}.")
        rows = dict(zip(map(self._number, table.index), table[self.actions].to_numpy(float).tolist()))
        if not np.isfinite(list(rows.values())).all():
            raise ValueError("A table holds NaN or infinity. Give a new row a number for every action.")
        if name == "Q":
            self.learner.Q = [rows.get(s) or [0.0] * len(self.actions) for s in self._numbers.values()]
        else:
            self.learner.E.clear()
            self.learner.E.update({(s, a): e for s, row in rows.items() for a, e in enumerate(row) if e})
            self._episode_over = False

    def _refresh_handouts(self) -> None:
        for name, handout in self._handouts.items():
            if (frame := handout.frame()) is not None:
                fresh = self._new_frame(name)
                type(fresh).__init__(frame, fresh)  # the one way to give a DataFrame new rows in place
                handout.shown = fresh.to_numpy(copy=True)

"""Leads an agent along a fixed walk, and keeps its tables after every step."""

import io
from collections import Counter
from collections.abc import Callable
from contextlib import redirect_stdout, suppress

import numpy as np

from agents.learners.base import Learner
from training.engine.learning import Learning
from training.engine.loop import FOREVER
from training.engine.setup import DEFAULT_SEED
from training.students.adapter import Adapter
from training.students.checking.observed import Observed, Step
from training.students.walk import STEPS, script
from worlds.finite import World

IN_RULES = {"alpha": "alpha", "gamma": "gamma", "epsilon": "eps", "lambda": "lam", "n": "n"}
MOST_PRINTED = 1000


class _Head(io.StringIO):
    """Keeps the beginning of what is written to it."""

    def write(self, text: str) -> int:
        super().write(text[: max(0, MOST_PRINTED - self.tell())])
        return len(text)


def estimates(agent: Learner) -> np.ndarray:
    if isinstance(agent, Adapter):
        return np.array([agent.filled(address, np.nan) for address in agent.reading.values])
    shown = [table for table in agent.tables if table.role == "values" and table.shown]
    tables = np.array([getattr(agent, table.attribute) for table in shown], float)
    return tables if tables.ndim == 3 else tables[..., None]


def _traces(agent: Learner, shape: tuple[int, ...]) -> np.ndarray:
    traces = np.zeros(shape)
    for table in agent.tables:
        for (s, a), trace in dict(getattr(agent, table.attribute)).items() if table.role == "traces" else ():
            traces[s, a or 0] = trace
    return traces


def _decaying(agent: Learner) -> dict[str, float]:
    """α and ε as the agent now holds them."""
    if not isinstance(agent, Adapter):
        return {"alpha": agent.alpha, "eps": getattr(agent, "epsilon_now", getattr(agent, "epsilon", 0.0))}
    kept = agent.reading.kept
    return {IN_RULES[name]: float(agent.at(kept[name])) for name in ("alpha", "epsilon") if name in kept}


def _first_values(new_agent: Callable[[], Learner], world: World) -> tuple[Learner, np.ndarray]:
    """Many make a state's row only as they meet it. If all rows are alike, another agent can show how they begin."""
    agent = new_agent()
    if isinstance(agent, Adapter):
        for address in agent.reading.values:
            if getattr(table := agent.at(address), "default_factory", None):
                by_pair = not agent.reading.by_state and np.isscalar(table.default_factory())
                for state in map(agent.state_of, range(world.size)):
                    for key in [(state, a) for a in agent.labels] if by_pair else [state]:
                        table[key]
        if agent.reading.can_choose and not agent.reading.remembers:
            with suppress(Exception):
                for s in range(world.size):
                    for _ in range(3):
                        agent.ask(agent.state_of(s))
    values = estimates(agent)
    known = Counter(values[:, world.acts_in][~np.isnan(values[:, world.acts_in])].tolist())
    if len(known) > 1:
        return agent, values
    return new_agent(), np.where(np.isnan(values), next(iter(known), np.nan), values)


def observe(
    new_agent: Callable[[], Learner], world: World, alive: Callable[[], None], steps: int = STEPS
) -> tuple[Observed, BaseException | None]:
    """With the error that ended it early, if one did."""
    agent, initial = _first_values(new_agent, world)
    observed = Observed(initial, world.acts_in)
    loop = Learning(agent, world, DEFAULT_SEED)
    leads = isinstance(agent, Adapter) and agent.reading.leads
    loop.forced = {} if leads else script(len(world.actions))
    loop.excuse(FOREVER)  # a wrong agent may well diverge, and its steps are still wanted
    learn, first = agent.learn, _decaying(agent)
    given: list[tuple[Step, dict[str, float]]] = []

    def learn_in_sight(s: int, a: int, r: float, s2: int, a2: int, terminal: bool) -> float:
        given.append((Step(s, a, r, s2, a2, terminal), _decaying(agent)))
        return learn(s, a, r, s2, a2, terminal) or 0.0

    agent.learn = learn_in_sight  # type: ignore[method-assign]
    for number in range(1, steps + 1):
        alive()
        try:
            with redirect_stdout(printed := _Head()):
                loop.advance(number)
                tables = estimates(agent)
        except (Exception, SystemExit) as error:
            return observed, error
        step, before = given.pop()
        a2 = (getattr(agent, "planned", None) or 0) if leads else max(step.a2, 0)
        if observed.steps and not (agent.needs_next_action or leads):  # which it is not told, but a rule may use
            observed.steps[-1] = observed.steps[-1]._replace(a2=step.a % initial.shape[-1])
        observed.steps.append(step._replace(a=step.a % initial.shape[-1], a2=a2 % initial.shape[-1]))
        observed.tables.append(np.where(np.isnan(tables), initial, tables))
        observed.traces.append(_traces(agent, initial.shape[1:]))
        before, after = ({n: v for n, v in now.items() if v != first[n]} for now in (before, _decaying(agent)))
        observed.decaying.append((before, after))
        observed.printed.append(printed.getvalue())
    return observed, None

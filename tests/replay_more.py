"""Dyna-Q+, prioritized sweeping and actor–critic again, from the rules alone, fed from steps.csv."""

from math import exp, sqrt

import numpy as np
from replay import state_in


class Log:
    """The rows of steps.csv with states and actions as numbers. `table` has a column for each action."""

    def __init__(self, rows, table):
        actions = [name for name in table[0] if name not in ("row", "col", "state")]
        states = {state_in(row): number for number, row in enumerate(table)}
        self.has = np.array([[row[action] != "" for action in actions] for row in table])
        self.steps = []  # each is a move, then its planning updates
        for row in rows:
            self.steps += [[]] if row["kind"] == "move" else []
            s2 = None if row["terminated"] == "True" else states[state_in(row, "next_")]
            pair = states[state_in(row)], actions.index(row["action"])
            self.steps[-1].append((pair, float(row["reward"]), s2, float(row["td_error"]), row["episode"]))


def error(Q, gamma, pair, r, s2):
    return r + gamma * (0.0 if s2 is None else Q[s2].max()) - Q[pair]


def dyna_q_plus(log, given):
    Q, model = np.where(log.has, given["initial-q"], -np.inf), {}
    for now, updates in enumerate(log.steps, 1):
        (s, a), r, s2, *_ = updates[0]
        model = {(s, b): (0.0, s, 0) for b in np.flatnonzero(log.has[s])} | model | {(s, a): (r, s2, now)}
        assert len(updates) == 1 + given["planning-steps"]
        for pair, logged_r, logged_s2, delta, _ in updates:
            r, s2, tried = model[pair]
            r += given["kappa"] * sqrt(now - tried)
            assert (logged_r, logged_s2, delta) == (r, s2, error(Q, given["gamma"], pair, r, s2))
            Q[pair] += given["alpha"] * delta
    return {"q": Q}


def prioritized_sweeping(log, given):
    Q, model, queue, gamma = np.where(log.has, given["initial-q"], -np.inf), {}, {}, given["gamma"]

    def consider(pair):
        if (priority := abs(error(Q, gamma, pair, *model[pair]))) > given["theta"]:
            queue[pair] = max(priority, queue.get(pair, 0))

    for (pair, r, s2, delta, _), *planned in log.steps:
        model[pair] = r, s2
        assert delta == error(Q, gamma, pair, r, s2)
        consider(pair)
        for pair, r, s2, delta, _ in planned:
            assert max(queue.values()) == queue.pop(pair)
            assert (r, s2, delta) == (*model[pair], error(Q, gamma, pair, r, s2))
            Q[pair] += given["alpha"] * delta
            for before in [before for before, (_, to) in model.items() if to == pair[0]]:
                consider(before)
        assert len(planned) == given["planning-steps"] or (len(planned) < given["planning-steps"] and not queue)
    return {"q": Q}


def actor_critic(log, given):
    V, H, episode = np.full(len(log.has), given["initial-v"]), np.where(log.has, 0.0, -np.inf), None
    for [((s, a), r, s2, logged, number)] in log.steps:
        if number != episode:
            episode, E, EH, t = number, np.zeros(V.shape), np.zeros(H.shape), 0
        delta = r + given["gamma"] * (0.0 if s2 is None else V[s2]) - V[s]
        assert abs(logged - delta) < 1e-9
        weights = np.array([exp(h) for h in H[s]])
        E[s] += 1
        EH[s] += given["gamma"] ** t * (np.eye(H.shape[1])[a] - weights / weights.sum())
        V, H = V + given["alpha"] * delta * E, H + given["actor-alpha"] * delta * EH
        E, EH, t = given["gamma"] * given["lambda"] * E, given["gamma"] * given["lambda"] * EH, t + 1
    return {"h": H, "eh": EH, "v": V, "e": E}


REPLAYS = {"dyna-q-plus": dyna_q_plus, "prioritized-sweeping": prioritized_sweeping, "actor-critic": actor_critic}

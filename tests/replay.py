"""Every learner again, dense and from the rules alone, fed from steps.csv. It imports nothing of the product."""

import numpy as np


def state_in(row, prefix=""):
    return tuple(row[prefix + name] for name in ("row", "col", "state") if prefix + name in row)


def replay(agent, rows, table, alpha, gamma, epsilon, lam, trace, n, initial_q):
    """Returns Q and E, and checks each row's td_error on the way. `table`, q.csv, says which pairs there are."""
    actions = [name for name in table[0] if name not in ("row", "col", "state")]
    states = {state_in(row): number for number, row in enumerate(table)}
    has = np.array([[row[action] != "" for action in actions] for row in table])
    Q = np.where(has, float(initial_q), -np.inf)
    twins, E = [Q.copy(), Q.copy()], np.zeros(Q.shape)
    episode, waiting, q_old = None, [], 0.0

    def expect(row, delta):
        assert abs(float(row["td_error"]) - delta) < 1e-9, row

    for row in rows:
        s, s2 = states[state_in(row)], states.get(state_in(row, "next_"))
        pair, r = (s, actions.index(row["action"])), float(row["reward"])
        terminal, ended = row["terminated"] == "True", "True" in (row["terminated"], row["truncated"])
        pair2 = (s2, actions.index(row["next_action"])) if row["next_action"] else None
        if row["episode"] != episode:
            episode, E, q_old = row["episode"], np.zeros(Q.shape), 0.0

        if agent in ("n-step-sarsa", "monte-carlo"):
            waiting.append((pair, r, row))
            frozen = None if terminal or not ended else Q[pair2]
            while waiting and (ended or (agent == "n-step-sarsa" and len(waiting) == n)):
                tail = 0 if terminal else frozen if agent == "monte-carlo" else Q[pair2]
                G = sum(gamma**k * step[1] for k, step in enumerate(waiting)) + gamma ** len(waiting) * tail
                oldest, _, its_row = waiting.pop(0)
                expect(its_row, G - Q[oldest])
                Q[oldest] += alpha * (G - Q[oldest])
            continue
        if agent == "double-q":
            A, B = twins if row["table"] == "1" else twins[::-1]
            errors = [r - A[pair]] if terminal else [r + gamma * b - A[pair] for b in B[s2][A[s2] == A[s2].max()]]
            delta = min(errors, key=lambda error: abs(error - float(row["td_error"])))
            expect(row, delta)
            A[pair] += alpha * float(row["td_error"])  # its own rounding would make other ties
            Q = (A + B) / 2
            continue

        if terminal:
            ahead = 0.0
        elif agent in ("q-learning", "dyna-q", "q-lambda"):
            ahead = Q[s2].max()
        elif agent == "expected-sarsa":
            ahead = (1 - epsilon) * Q[s2].max() + epsilon * Q[s2][has[s2]].mean()
        else:
            ahead = Q[pair2]
        delta = r + gamma * ahead - Q[pair]
        expect(row, delta)

        if agent == "true-online-sarsa-lambda":
            x = np.zeros(Q.shape)
            x[pair] = 1
            q = Q[pair]
            E = gamma * lam * E + (1 - alpha * gamma * lam * (E * x).sum()) * x
            Q = Q + alpha * (delta + q - q_old) * E - alpha * (q - q_old) * x
            q_old = ahead
        elif agent in ("sarsa-lambda", "q-lambda"):
            cut = agent == "q-lambda" and not terminal and Q[pair2] < ahead
            if trace == "replacing":
                E[s] = 0
            E[pair] = E[pair] + 1 if trace == "accumulating" else 1
            Q = Q + alpha * delta * E
            E = E * (0 if cut else gamma * lam)
        else:
            Q[pair] += alpha * delta
    return Q, E

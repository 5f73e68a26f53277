"""Every predictor again, slowly, from the rules alone, fed from steps.csv. It imports nothing of the product."""

from itertools import groupby

import numpy as np
from replay import state_in


def episodes_of(rows, table):
    """Each is its states, with the one that it reached last; its rewards; and whether it ended, or was cut off."""
    numbers = {state_in(row): number for number, row in enumerate(table)}
    for _, group in groupby(rows, lambda row: row["episode"]):
        steps = list(group)
        last = steps[-1]
        end = None if last["terminated"] == "True" else numbers[state_in(last, "next_")]
        states = [*(numbers[state_in(row)] for row in steps), end]
        yield states, [float(row["reward"]) for row in steps], "True" in (last["terminated"], last["truncated"])


def worth(V, s):
    return 0.0 if s is None else V[s]


def n_step_return(rewards, t, n, gamma, ahead):
    return sum(gamma**k * r for k, r in enumerate(rewards[t : t + n])) + gamma**n * ahead


def lambda_return(returns, lam):
    """Equation 12.3: the last return takes the weight that is left."""
    return (1 - lam) * sum(lam**k * G for k, G in enumerate(returns[:-1])) + lam ** (len(returns) - 1) * returns[-1]


def td_lambda(V, states, rewards, ended, alpha, gamma, lam, trace, **_):
    E = np.zeros(len(V))
    for s, r, s2 in zip(states, rewards, states[1:]):
        delta = r + gamma * worth(V, s2) - V[s]
        E[s] = E[s] + 1 if trace == "accumulating" else 1
        V += alpha * delta * E
        E *= gamma * lam


def td(V, states, rewards, ended, alpha, gamma, **_):
    for s, r, s2 in zip(states, rewards, states[1:]):
        V[s] += alpha * (r + gamma * worth(V, s2) - V[s])


def n_step_td(V, states, rewards, ended, alpha, gamma, n, **_):
    for t in range(len(rewards) if ended else len(rewards) - n + 1):
        ahead = min(n, len(rewards) - t)
        V[states[t]] += alpha * (n_step_return(rewards, t, ahead, gamma, worth(V, states[t + ahead])) - V[states[t]])


def monte_carlo(V, states, rewards, ended, alpha, gamma, visits, **_):
    tail = worth(V, states[-1])
    for t, s in enumerate(states[:-1] if ended else ()):
        if visits == "every" or s not in states[:t]:
            V[s] += alpha * (n_step_return(rewards, t, len(rewards) - t, gamma, tail) - V[s])


def offline_lambda_return(V, states, rewards, ended, alpha, gamma, lam, **_):
    for t, s in enumerate(states[:-1] if ended else ()):
        returns = [n_step_return(rewards, t, n, gamma, worth(V, states[t + n])) for n in range(1, len(states) - t)]
        V[s] += alpha * (lambda_return(returns, lam) - V[s])


def online_lambda_return(V, states, rewards, ended, alpha, gamma, lam, **_):
    """Section 12.4: at each step, every update of the episode is made again, with returns that reach that far."""
    first, ahead = V.copy(), []
    for horizon in range(1, len(states)):
        ahead.append(worth(V, states[horizon]))
        V[:] = first
        for t, s in enumerate(states[:horizon]):
            returns = [n_step_return(rewards, t, n, gamma, ahead[t + n - 1]) for n in range(1, horizon - t + 1)]
            V[s] += alpha * (lambda_return(returns, lam) - V[s])


RULES = {
    "td": td,
    "n-step-td": n_step_td,
    "mc-prediction": monte_carlo,
    "td-lambda": td_lambda,
    "true-online-td-lambda": online_lambda_return,
    "lambda-return": offline_lambda_return,
}


def replay(agent, rows, table, initial_v, **settings):
    """`table`, v.csv, says which states there are."""
    V = np.full(len(table), float(initial_v))
    for episode in episodes_of(rows, table):
        RULES[agent](V, *episode, **settings)
    return V

"""Value iteration, for you to finish. A function called policy_iteration is checked in the same way. Check it with:

python3 start.py check examples/starter_value_iteration.py --against value-iteration
"""

import numpy as np

# P[s][a] lists what can follow, as in Gymnasium: (probability, next state, reward, whether the episode ends).
Model = dict[int, dict[int, list[tuple[float, int, float, bool]]]]


def value_iteration(P: Model, gamma: float, theta: float = 1e-8) -> tuple[np.ndarray, np.ndarray]:
    """Your turn: sweep until no value moves by theta, then give each state its best action."""
    V, policy = np.zeros(len(P)), np.zeros(len(P), dtype=int)
    return V, policy

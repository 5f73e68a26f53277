"""Every algorithm that the window and the commands offer. A new one needs its file and a line here."""

import re

from agents.bandits.action_value import ActionValue
from agents.bandits.base import Strategy
from agents.bandits.decaying_epsilon import DecayingEpsilon
from agents.bandits.epsilon_greedy import EpsilonGreedy
from agents.bandits.gradient import Gradient
from agents.bandits.thompson import Thompson
from agents.bandits.ucb import UCB
from agents.bandits.ucb1 import UCB1
from agents.bandits.ucb_c import UCBWithC
from agents.description import Algorithm
from agents.learners.actor_critic import ActorCritic
from agents.learners.base import Learner
from agents.learners.double_q import DoubleQ
from agents.learners.dyna_q import DynaQ
from agents.learners.dyna_q_plus import DynaQPlus
from agents.learners.expected_sarsa import ExpectedSarsa
from agents.learners.monte_carlo import MonteCarlo
from agents.learners.n_step_sarsa import NStepSarsa
from agents.learners.prioritized_sweeping import PrioritizedSweeping
from agents.learners.q_lambda import QLambda
from agents.learners.q_learning import QLearning
from agents.learners.sarsa import Sarsa
from agents.learners.sarsa_lambda import SarsaLambda
from agents.learners.true_online_sarsa_lambda import TrueOnlineSarsaLambda
from agents.planners.base import Planner
from agents.planners.policy_evaluation import PolicyEvaluation
from agents.planners.policy_iteration import PolicyIteration
from agents.planners.value_iteration import ValueIteration
from agents.predictors.base import Predictor
from agents.predictors.lambda_return import LambdaReturn
from agents.predictors.mc_prediction import MonteCarloPrediction
from agents.predictors.n_step_td import NStepTD
from agents.predictors.td import TD
from agents.predictors.td_lambda import TDLambda
from agents.predictors.true_online_td_lambda import TrueOnlineTDLambda
from worlds.errors import InputError, nearest

ALGORITHMS: dict[str, type[Algorithm]] = {
    algorithm.name: algorithm
    for algorithm in (
        SarsaLambda,
        Sarsa,
        QLearning,
        NStepSarsa,
        DynaQ,
        MonteCarlo,
        ExpectedSarsa,
        DoubleQ,
        QLambda,
        TrueOnlineSarsaLambda,
        DynaQPlus,
        PrioritizedSweeping,
        ActorCritic,
        TD,
        NStepTD,
        TDLambda,
        TrueOnlineTDLambda,
        LambdaReturn,
        MonteCarloPrediction,
        PolicyIteration,
        ValueIteration,
        PolicyEvaluation,
        EpsilonGreedy,
        DecayingEpsilon,
        UCB,
        UCB1,
        Thompson,
        ActionValue,
        UCBWithC,
        Gradient,
    )
}
FAMILIES: dict[type[Algorithm], str] = {
    Learner: "Learners",
    Predictor: "Predictors",
    Planner: "Planners",
    Strategy: "Bandit strategies",
}


def family_of(algorithm: type[Algorithm]) -> str:
    return next(FAMILIES[base] for base in algorithm.__mro__ if base in FAMILIES)


def names_of(family: type[Algorithm]) -> list[str]:
    return [name for name, algorithm in ALGORITHMS.items() if family_of(algorithm) == FAMILIES[family]]


def _bare(text: str) -> str:
    return re.sub(r"[\s_()–-]", "", text.lower().replace("λ", "lambda"))


def name_for(text: str) -> str:
    """The name of the algorithm that a title or a loose spelling means, such as SARSA(λ). Other text is kept."""
    meant = (name for name, algorithm in ALGORITHMS.items() if _bare(text) in (_bare(name), _bare(algorithm.title)))
    return next(meant, text)


def find_algorithm(name: str) -> type[Algorithm]:
    if name not in ALGORITHMS:
        raise InputError(
            f"There is no agent called {name}. {nearest(name_for(name).replace('λ', 'lambda'), ALGORITHMS)}"
        )
    return ALGORITHMS[name]

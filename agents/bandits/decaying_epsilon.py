"""ε-greedy with ε = 1/N, so that it explores less the more it has pulled."""

from dataclasses import replace

from agents.bandits.epsilon_greedy import COIN, EpsilonGreedy


class DecayingEpsilon(EpsilonGreedy):
    name = "decaying-epsilon"
    title = "Decaying ε"
    summary = "ε-greedy whose chance of exploring is 1/N, where N counts all pulls."
    settings = ()
    pseudocode = (replace(COIN, code="explore if a random number < 1/N").as_headline(), *EpsilonGreedy.pseudocode[1:])

    def chance_to_explore(self) -> float:
        return 1 / self.N

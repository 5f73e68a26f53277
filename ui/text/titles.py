"""What an exported picture or page says about itself, for a reader who has not seen the window."""

from collections.abc import Sequence

from agents.description import Setting, Value
from training.analysis.frames import AgentFrame
from training.analysis.labels import titles

ALWAYS_NAMED = ("α", "γ", "ε", "λ")


def run_title(agents: Sequence[AgentFrame]) -> str:
    *others, last = titles(list(dict.fromkeys(agent.algorithm for agent in agents)))
    names = f"{', '.join(others)} and {last}" if others else last
    return f"{names} on {agents[0].world.name}"


def main_settings(agent: AgentFrame) -> str:
    """The book's four, and any others that have been changed."""
    return ", ".join(
        _named(setting, value)
        for setting in agent.algorithm.settings
        if (value := agent.settings[setting.name]) != setting.default or setting.symbol in ALWAYS_NAMED
    )


def _named(setting: Setting, value: Value) -> str:
    if not isinstance(value, str):
        return setting.shown(value)
    return f"{setting.name} {value}" if value in setting.choices else f"its own {setting.name}"


def state_of(agent: AgentFrame) -> str:
    return "  ·  ".join(filter(None, (agent.position, main_settings(agent))))

"""Policies' files among the values of a varied setting."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from agents.description import Value
from agents.policies import POLICY_SETTING
from training.formats.policyfile import with_policy_read
from worlds.finite import World


def with_policies_read(
    vary: Mapping[str, Sequence[object]], world: World, folder: Path = Path()
) -> tuple[dict[str, Sequence[object]], dict[Value, str]]:
    """The values with each file's chances in the place of its name, and the name that each such policy had."""
    name = POLICY_SETTING.name
    if name not in vary:
        return dict(vary), {}
    policies = [POLICY_SETTING.read(with_policy_read({name: given}, world, folder)[name]) for given in vary[name]]
    files = {policy: given for policy, given in zip(policies, vary[name]) if isinstance(given, str)}
    return {**vary, name: policies}, {p: file for p, file in files.items() if p not in POLICY_SETTING.choices}

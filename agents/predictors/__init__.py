"""Agents that follow a given policy, and learn what each state is worth under it."""

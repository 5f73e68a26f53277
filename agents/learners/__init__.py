"""Agents that learn action values from their own steps in a grid world."""

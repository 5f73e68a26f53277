"""Strategies for a row of slot machines."""

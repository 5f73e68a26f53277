"""Judges a student's updates and choices, and searches for the rule that gives their numbers."""

"""Dynamic programming: agents that are given the rules and compute the values."""

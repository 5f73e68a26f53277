"""Built-in worlds whose tables are worked out from their rules, one a file."""

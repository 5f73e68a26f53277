"""Runs and their history, breakpoints, comparisons, saved runs and result files. Nothing here needs a display."""

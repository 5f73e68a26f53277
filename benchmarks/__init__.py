"""Timings. Run them with `python -m benchmarks`; docs/speed.md holds the current figures."""

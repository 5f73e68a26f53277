"""What is worked out from runs: frames, exact values, the history of a value, advice and comparisons."""

"""Students' own agents: running them in a process of their own, and checking them against ours."""

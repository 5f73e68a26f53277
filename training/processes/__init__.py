"""The loops that take steps: learning, planning, pulling arms, and two of them side by side."""

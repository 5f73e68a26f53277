"""The files that TraceMaze reads and writes: saved runs, lessons and results."""

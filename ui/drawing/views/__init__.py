"""Pictures of worlds. Each kind of world has one view, and `registry` picks it."""

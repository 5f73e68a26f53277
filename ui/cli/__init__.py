"""The commands. None of them needs a display."""

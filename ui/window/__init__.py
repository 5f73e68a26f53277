"""The application window: one feature a module."""

"""The widgets that show a frame."""

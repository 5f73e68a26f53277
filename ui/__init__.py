"""What a person sees: the window, its panels, the charts and the command line."""

VERSION = "0.1.0"

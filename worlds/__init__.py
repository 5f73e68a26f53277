"""Where agents act: finite worlds, and the files and generators that make them."""

"""Where agents act: grid worlds, their map files, and slot machines."""

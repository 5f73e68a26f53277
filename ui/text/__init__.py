"""Numbers and records put into words, for the window and the commands alike."""

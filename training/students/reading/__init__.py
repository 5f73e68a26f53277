"""Works out how to call an agent that was not written for us: from a table of names, and then by trying it."""

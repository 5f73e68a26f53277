"""Pictures as lists of shapes, which the window puts on a canvas and exports put in a file."""

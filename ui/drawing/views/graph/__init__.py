"""A world as states, actions and outcomes, joined by arrows. A point is a complex number, x + yj, with y downward."""

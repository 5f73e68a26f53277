"""Everything that decides a student's agent's future, as data: for rewinding, and for saved runs.

`landmarks` names what a new agent already has, `writing` turns the rest into nodes, and `reading` builds it again.
A node is None, a bool, a number or text as itself, or else a tuple that starts with its kind.
"""

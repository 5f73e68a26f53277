"""Follows a run a line at a time, and says what each symbol of the pseudocode stands for on that line.

It goes by the tables and the moves, and not by the numbers that the agent noted, since those are what is on trial.
"""

from collections import Counter
from math import log, sqrt

import numpy as np

from agents.facts import Backup, Begin, Draws, Imagined, Move, NextChoice, Pull
from training.analysis.frames import capture
from training.engine.jobs import finish


def arrays_of(agent):
    """Each table of numbers or traces, by its name."""
    world, tables = agent.world, agent.tables
    arrays = {sheet.table.attribute: sheet.array for sheet in tables.numbers}
    return arrays | {s.table.attribute: s.dense(world.size, len(world.actions)) for s in tables.trace_sheets}


def at(array, s, a):
    return float(array[s] if array.ndim == 1 else array[s, a])


class Reader:
    """`start` and `end` are the tables around the step, and `before` and `after` are those around the line."""

    def __init__(self, run):
        self.run, self.agent = run, capture(run).agents[0]
        self.world, self.settings = self.agent.world, self.agent.settings
        self.estimate = self.agent.tables.estimate.table.attribute
        self.end = self.last_sweep = arrays_of(self.agent)
        self.lines = self.agent.algorithm.pseudocode_for(self.settings)
        self.waits = any("G" in line.code.split() for line in self.lines)
        self.variables = {"Qold": 0.0, "Vold": 0.0}  # what the pseudocode has assigned so far
        self.waiting, self.moves, self.visits = [], [], Counter()
        self.move = self.a2 = self.place = self.draws = None

    def step(self):
        """Take a step, and yield the record as it stands after each of its lines."""
        run, self.previous = self.run, self.agent
        run.recorded_step()
        self.agent = capture(run).agents[0]
        self.start = self.after = self.read_from = self.end
        self.end, self.a2 = arrays_of(self.agent), None
        for index, entry in enumerate(self.agent.record.entries):
            finish(run.seek(run.step, [index]))
            paused = capture(run).agents[0]
            self.entry, self.before, self.after = entry, self.after, arrays_of(paused)
            self._follow(entry)
            yield paused.record
            if entry.line.key in ("sweep", "improve"):
                self.last_sweep = self.end

    def _follow(self, entry):
        for fact in entry.facts:
            match fact:
                case Begin():
                    self.waiting = []
                case Move():
                    self.move, self.place = fact, (fact.s, fact.a)
                    self.waiting.append(fact)
                    self.moves.append(fact)
                    self.variables["v"] = 0.0  # which it stays if s′ is terminal
                case Imagined():
                    r, s2, _ = self._modelled(fact.s, fact.a)
                    assert np.isclose(fact.r, self.variables.get("R", r), rtol=1e-13, atol=0) and fact.s2 == s2
                    self.move, self.place, self.read_from = fact, (fact.s, fact.a), self.before
                case NextChoice():
                    self.a2 = fact.a
                case Backup():
                    self.place = fact.s, None
                case Pull():
                    self.move, self.place, self.read_from = fact, (0, fact.a), self.end
                    self.moves.append(fact)
                case Draws():
                    self.draws = fact.draws
        if entry.line.key == "delta":
            self.read_from = self.before
            if self.waits:
                self.variables.setdefault("G", self.discounted_return(self.start))
                oldest = self.waiting.pop(0)
                self.place = oldest.s, oldest.a
        elif "tau" in entry.numbers:
            self.place = entry.numbers["s"], entry.numbers["a"]
        elif entry.line.key == "step_size":
            self.visits[self.variables.get("A"), self.place] += 1
        elif entry.line.key == "update":
            self.variables.pop("G", None)

    def _modelled(self, s, a):
        """A pair's r and s′, and the step on which it was last tried."""
        tried = [(move.r, move.s2, move.step) for move in self.moves if (move.s, move.a) == (s, a)]
        assert tried or ("kappa" in self.settings and any(move.s == s for move in self.moves))
        return tried[-1] if tried else (0.0, s, 0)

    def _softmax(self, row):
        weights = np.exp(row / self.settings.get("temperature", 1))
        return weights / weights.sum()

    def discounted_return(self, tables):
        """Of the oldest step that is still waiting for its update."""
        values = [move.r for move in self.waiting] + [self._next(tables[self.estimate], self.a2)]
        return sum(self.settings["gamma"] ** k * value for k, value in enumerate(values))

    def lambda_return(self):
        """Of the same step, from the values as they now are."""
        V, gamma, share = self.before["V"], self.settings["gamma"], self.settings["lambda"]
        G = self._next(V, None)
        for move in reversed(self.waiting):
            G = move.r + gamma * ((1 - share) * (0.0 if move.terminal else V[move.s2]) + share * G)
        return G

    def _next(self, array, a2):
        return 0.0 if self.move.terminal else at(array, self.move.s2, a2)

    def _row(self, table):
        """The next state's values, for the actions that it has."""
        s2 = self.move.s2
        return np.zeros(1) if self.move.terminal else self.read_from[table][s2, self.world.actions_of(s2)]

    def _valued_by_the_other(self):
        """Any of A's best actions will do, so the one that was noted is looked for among them."""
        A, B = self._row(self.variables["A"]), self._row({"Q1": "Q2", "Q2": "Q1"}[self.variables["A"]])
        return min(B[A.max() == A], key=lambda q: abs(q - self.entry.numbers["next_q"]))

    def _pulls(self):
        """Each arm's, with the pretend one."""
        return self.start["pulls"][0] + 1

    def symbols(self):
        """A new algorithm's new symbol needs a line here. As in the book, values are read once, when δ is."""
        names = {"alpha": "α", "gamma": "γ", "epsilon": "ε", "lambda": "λ", "kappa": "κ", "actor-alpha": "β"}
        known = {names[name]: value for name, value in self.settings.items() if name in names} | self.variables
        symbols = {name: lambda value=value: value for name, value in known.items()}
        symbols |= {name: lambda array=array: array for name, array in self.before.items()}
        read, place = self.read_from, self.place
        symbols |= {
            "r": lambda: self._modelled(*place)[0] if "tau" in self.entry.numbers else self.move.r,
            "τ": lambda: self.run.step - self._modelled(*place)[2],
            "N(s,a)": lambda: self.visits[self.variables.get("A"), place],
            "EH(s,b)": lambda: at(self.before["EH"], *place),  # the line shows its numbers for b = a
            "[b = a]": lambda: 1,
            "π(b|s)": lambda: self._softmax(self.before["H"][place[0]])[place[1]],
            "Σ π(b|s′)·Q(s′,b)": lambda: self._softmax(self._row("Q")) @ self._row("Q"),
            "Q(s,a)": lambda: at(read["Q"], *place),
            "Q(s′,a′)": lambda: self._next(read["Q"], self.a2),
            "max Q(s′,·)": lambda: self._row("Q").max(),
            "min Q(s′,·)": lambda: self._row("Q").min(),
            "mean": lambda: self._row("Q").mean(),
            "V(s)": lambda: at(read["V"], *place),
            "V(s′)": lambda: self._next(read["V"], None),
            "E(s,a)": lambda: at(self.before["E"], *place),
            "E(s)": lambda: at(self.before["E"], *place),
            "A(s,a)": lambda: at(read[self.variables["A"]], *place),
            "B(s′, argmax A(s′,·))": self._valued_by_the_other,
            "Σγᵏr + γⁿQ(s′,a′)": lambda: self.discounted_return(self.before),
            "Σγᵏr + γⁿV(s′)": lambda: self.discounted_return(self.before),
            "its λ-return": self.lambda_return,
            "max Q(s,·)": lambda: self.end["Q"][place[0]].max(),
            "Σ π(a|s)·Q(s,a)": self._under_the_policy,
            "Σ p·(r + γ·V(s′))": self._looking_ahead,
        }
        if "pulls" in self.start and self.estimate != "mean":
            symbols |= self._of_the_books_bandits()
        elif "pulls" in self.start:
            pulled = self.entry.line.key == "update"
            symbols |= {
                "wins": lambda: at(self.end["wins"], *place),
                "n": lambda: at(self.end["pulls"], *place) + 1 if pulled else self._pulls(),
                "2n": lambda: 2 * self._pulls(),
                "N": lambda: self._pulls().sum(),
                "√N": lambda: sqrt(self._pulls().sum()),
                "ln N": lambda: log(self._pulls().sum()),
                "mean": lambda: self.start["mean"][0],
                "draw": lambda: self.draws,
            }
        return symbols

    def _of_the_books_bandits(self):
        start, pulls, t = self.start, self.start["pulls"][0], self.run.step
        pulled = self.entry.line.key in ("size", "update")

        def n():
            return pulls[self.move.a] + 1 if pulled else pulls

        def baseline():
            return np.mean([pull.r for pull in self.moves[:-1] or self.moves])

        return {
            "Q": lambda: start["Q"][0],
            "Q(a)": lambda: start["Q"][0, self.move.a],
            "n": n,
            "size": lambda: 1 / n() if self.settings["step-size"] == "average" else self.settings["alpha"],
            "c": lambda: self.settings["c"],
            "ln t": lambda: log(t),
            "baseline": baseline,
            "[b = a]": lambda: np.eye(len(pulls))[self.move.a],
            "π": lambda: np.exp(start["H"][0]) / np.exp(start["H"][0]).sum(),
            "exp(H)": lambda: np.exp(self.end["H"][0]),
            "Σ exp(H)": lambda: np.exp(self.end["H"][0]).sum(),
        }

    def _under_the_policy(self):
        s = self.place[0]
        policy = next(sheet for sheet in self.previous.tables.sheets if sheet.table.role == "policy")
        return sum(policy.chances(s)[a] * self.end["Q"][s, a] for a in self.world.actions_of(s))

    def _looking_ahead(self):
        s, gamma, V = self.place[0], self.settings["gamma"], self.last_sweep["V"]
        outcomes = [self.world.outcomes(s, a) for a in self.world.actions_of(s)]
        return np.array([sum(p * (r + (0 if end else gamma * V[to])) for p, to, r, end, _ in row) for row in outcomes])

"""The functions of `import tracemaze`. Each hands its keywords to the command of its name."""

from pathlib import Path

from training.students.grading import is_one_file
from ui.cli import experiments, runs
from ui.cli.bandit import bandit as run_bandits
from ui.cli.check import graded
from ui.cli.figure import run_figure
from ui.notebook.calls import arguments_of, called_from_python
from ui.notebook.checks import CheckResult, ClassResult
from ui.notebook.experiments import ExperimentResult
from ui.notebook.runs import RunResult, finished
from worlds import catalogue

make_env = called_from_python()(catalogue.make_env)


@called_from_python()
def train(world: object = None, agent: object = None, **flags: object) -> RunResult:
    """One run, as in `train(world="cliff", agent="sarsa-lambda", episodes=200, alpha=0.2, gamma=1, lambda_=0.8)`.

    Keywords: world (or arms), agent, episodes (500) or steps, seed, the agent's settings, save, resume, out.
    """
    return finished(runs.train(arguments_of("train", {"world": world, "agent": agent, **flags})))


@called_from_python()
def solve(world: object = None, agent: object = None, **flags: object) -> RunResult:
    """A planner, to convergence, as in `solve(world="frozen-lake", gamma=0.99).v`.

    Keywords: world, agent (value-iteration), the planner's settings, save, out.
    """
    return finished(runs.solve(arguments_of("solve", {"world": world, "agent": agent, **flags})))


@called_from_python()
def open_run(file: str | Path, **flags: object) -> RunResult:
    """A saved run, at its end or at `step`. Your own agent's code runs only if `agent` names its file.

    Keywords: those of the export command.
    """
    return RunResult(runs.export(arguments_of("export", flags, file)))


@called_from_python()
def compare(world: object = None, agent: object = None, **flags: object) -> ExperimentResult:
    """Many seeds, as in `compare(world="cliff", agent=["sarsa", "q-learning"], vary={"alpha": [0.1, 0.5]})`.

    Keywords: world, agent, vary, runs (30), episodes (100) or steps, measure, x, seed, the settings, workers, out.
    """
    return ExperimentResult(experiments.compare(arguments_of("compare", {"world": world, "agent": agent, **flags})))


@called_from_python()
def bandit(arms: object = None, agent: object = None, **flags: object) -> ExperimentResult:
    """Many runs on slot machines, as in `bandit(arms=[0.1, 0.5, 0.9], agent=["ucb1", "thompson"])`.

    Keywords: arms, agent, vary, runs (200), steps (1000), seed, the settings, out.
    """
    return ExperimentResult(run_bandits(arguments_of("bandit", {"arms": arms, "agent": agent, **flags})))


@called_from_python()
def figure(name: str | Path, **flags: object) -> ExperimentResult:
    """One of the book's figures or an experiment's file, as in `figure("6.5", runs=100)`.

    Keywords: runs, workers, allow_code, out.
    """
    return ExperimentResult(run_figure(arguments_of("figure", flags, name)))


@called_from_python()
def check(*agents: object, **flags: object) -> CheckResult | ClassResult:
    """A class or a function, as in `check(MyAgent, against="sarsa")`; or files, notebooks, folders and zips.

    Keywords: against (sarsa-lambda), strict, the settings, workers, out.
    """
    arguments = arguments_of("check", flags, *agents)
    grades = graded(arguments)
    return CheckResult(grades.reports[0]) if is_one_file(arguments.paths) else ClassResult(grades)

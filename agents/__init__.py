"""The algorithms, one a file. `registry` lists them."""

from agents.description import Line, Setting, Table
from agents.learners.base import Learner
from agents.learners.traces import TraceLearner
from agents.tutorial import SARSALambda

__all__ = ["Learner", "Line", "SARSALambda", "Setting", "Table", "TraceLearner"]

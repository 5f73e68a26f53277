"""Runs a student's file, and lets it import the files beside it without their getting in our way."""

import builtins
import os
import sys
from collections.abc import Mapping, Sequence
from functools import cache
from importlib import invalidate_caches
from importlib.machinery import PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import webencodings

from training.students.definitions import ON_FAILURE, compile_definitions, on_failure
from training.students.reading.code import globals_in
from training.students.reading.names import setup_role

MODULE = "student_agent"
FOLDER = "student_folder"  # the package that holds those of their modules whose names are taken
PROJECT = Path(__file__).resolve().parents[2]
NOT_THEIRS = [
    Path(os.__file__).resolve().parent,
    *(PROJECT / package for package in ("agents", "training", "ui", "worlds", "main.py")),
    *([PROJECT] if getattr(sys, "frozen", False) else []),
]


def as_text(source: bytes) -> str:
    """By its byte-order mark, else as UTF-8. Other bytes can only be in comments and strings, where they do no harm."""
    return webencodings.decode(source, "utf-8", errors="replace")[0].replace("\r\n", "\n").replace("\r", "\n")


def ending_with(source: bytes, code: str) -> bytes:
    return f"{as_text(source)}\n{code}\n".encode()


@cache
def _compiled(source: bytes, path: Path, imported: bool) -> CodeType:
    return compile_definitions(as_text(source), path, imported)


@cache
def is_theirs(file: str) -> bool:
    """Whether a file or folder is no part of Python, of an installed library or of TraceMaze."""
    path = Path(file).resolve()
    if {"site-packages", "dist-packages"} & set(path.parts) or any(map(path.is_relative_to, NOT_THEIRS)):
        return False
    return path.is_dir() or (path.suffix.lower() == ".py" and path.is_file())


class StudentModules:
    """The student's file and those that it imports. A process has one.

    Their folder is last on the path, so that it hides nothing from us or from a library. For their own import
    statements it comes first, as it does when they run the file themselves.
    """

    def __init__(self, path: Path, source: bytes) -> None:
        self.path, self.source = path, source
        self._there_before = set(sys.modules)
        # A random.py of theirs would break their own `import random`. Many mean their own statistics.py, though.
        self._standard = self._there_before & sys.stdlib_module_names - {"statistics"}
        self._path_before = list(sys.path)
        self._real_import = builtins.__import__
        sys.dont_write_bytecode = True
        builtins.__import__ = self._import  # type: ignore[assignment]
        setattr(builtins, ON_FAILURE, on_failure)
        get_code = SourceFileLoader.get_code

        def definitions_only(loader: SourceFileLoader, name: str) -> CodeType | None:
            if not is_theirs(loader.path):
                return get_code(loader, name)
            return _compiled(loader.get_data(loader.path), Path(loader.path), True)

        SourceFileLoader.get_code = definitions_only  # type: ignore[method-assign, assignment]

    def loaded(self) -> dict[str, ModuleType]:
        found = {}
        for name, module in list(sys.modules.items()):
            if name not in self._there_before and type(module) is ModuleType:
                place = vars(module).get("__file__") or next(iter(vars(module).get("__path__", ())), None)
                if name in (MODULE, FOLDER) or (place and is_theirs(place)):
                    found[name] = module
        return found

    def keep_only(self, modules: Mapping[str, ModuleType]) -> None:
        for name in self.loaded():
            del sys.modules[name]
        sys.modules.update(modules)

    def forget(self) -> None:
        """So that nothing of one run reaches the next."""
        package = ModuleType(FOLDER)
        package.__path__ = [str(self.path.parent)]
        self.keep_only({FOLDER: package})
        sys.path[:] = [*self._path_before, str(self.path.parent)]
        invalidate_caches()

    def run(self, env: object = None) -> ModuleType:
        """`env` takes the place of the environment that the file would have made."""
        module = sys.modules[MODULE] = ModuleType(MODULE)
        module.__file__, module.__package__ = str(self.path), FOLDER  # for `from . import helper`
        code = _compiled(self.source, self.path, False)
        vars(module).update({name: env for name in globals_in(code) if setup_role(name) == "env"})
        exec(code, vars(module))
        return module

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Sequence[str] = (), level: int = 0
    ) -> ModuleType:
        importer = globals.get("__file__") if isinstance(globals, dict) else None
        if level or not importer or not is_theirs(importer) or not self._is_hidden(name, importer):
            return self._real_import(name, globals, locals, fromlist, level)
        theirs = self._real_import(f"{FOLDER}.{name}", globals, locals, fromlist)
        if not fromlist:
            return sys.modules[f"{FOLDER}.{name.partition('.')[0]}"]
        if name in self._there_before and all(hasattr(sys.modules[name], n) > hasattr(theirs, n) for n in fromlist):
            return sys.modules[name]  # `from agents import Learner`, beside an agents.py that has no Learner
        return theirs

    def _is_hidden(self, name: str, importer: str) -> bool:
        """Whether their folder has this module, and an ordinary import would find another."""
        top, _, rest = name.partition(".")
        spec = None if top in self._standard else PathFinder.find_spec(top, [str(self.path.parent)])
        if spec is None or spec.origin == importer or (spec.origin and not is_theirs(spec.origin)):
            return False
        folders = list(spec.submodule_search_locations or ())
        if (rest or not spec.origin) and not PathFinder.find_spec(rest.partition(".")[0] or "__init__", folders):
            return False
        other = PathFinder.find_spec(top, self._path_before)
        return top in self._there_before or (other is not None and other.origin != spec.origin)

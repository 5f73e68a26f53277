from support import program


def test_imports_point_down():
    """The contracts are in pyproject.toml."""
    result = program("-c", "from importlinter.cli import lint_imports as lint; raise SystemExit(lint(no_cache=True))")
    assert (result.returncode, "0 broken" in result.stdout) == (0, True), result.stdout

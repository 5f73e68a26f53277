import pytest
from driver import Driver
from support import make_run


@pytest.fixture
def open_window(display, capsys):
    """Opens the real window. A test fails if anything in it raised or printed."""
    drivers = []

    def opened(*arguments, run=None, **options):
        drivers.append(Driver(run or make_run(*arguments, **options)))
        return drivers[-1]

    yield opened
    for driver in drivers:
        driver.close()
        assert not driver.crashes
    assert capsys.readouterr().err == ""


@pytest.fixture
def ui(open_window):
    return open_window()

import os
from importlib.util import find_spec

import pytest

from petcore.standalone.export import DIALECTS
from tests.standalone import running


@pytest.fixture(scope="session")
def needs():
    """Skips a test whose module or program is absent. With PETLAB_SKIP_NONE set, as in .ci/run, the test fails."""

    def needs(module=None, program=True, name=""):
        absent = pytest.fail if os.environ.get("PETLAB_SKIP_NONE") else pytest.skip
        if module and not find_spec(module):
            absent(f"{module} is not installed")
        if not program:
            absent(f"{name} is not installed")

    return needs


@pytest.fixture(scope="package", params=DIALECTS)
def database(request, needs):
    if request.param == "postgres":
        needs("pg8000", running.POSTGRES and hasattr(os, "geteuid"), "PostgreSQL for Linux or macOS")
    elif request.param == "duckdb":
        needs("duckdb")
    with running.database(request.param) as connection:
        yield request.param, connection


@pytest.fixture(scope="module")
def _tab(needs):
    needs("playwright", running.CHROMIUM, "Chromium")
    with running.browser() as browser:
        yield browser.new_page(offline=True)


@pytest.fixture
def page(_tab):
    """A browser's tab. An error in a script fails the test, as does any request but for the page itself."""
    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "request": lambda request: request.is_navigation_request() or faults.append(request.url),
    }
    for event, listener in listeners.items():
        _tab.on(event, listener)
    yield _tab
    for event, listener in listeners.items():
        _tab.remove_listener(event, listener)
    assert not faults

from contextlib import ExitStack

import pytest

from atref.resources.pool import Pool
from resources.support import MOCK_SERVER, launch, mock_config, serving
from waiting import PATIENCE


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def changes():
    """Gains an item each time a pool reports a change."""
    return []


@pytest.fixture
def make_pool(cleanup, changes):
    """No timer fires during a test unless the test shortens it."""

    def make(on_change=lambda: changes.append(True), **seconds):
        calm = {"retry_seconds": 1000, "stale_seconds": 1000, "relist_seconds": 0}
        calm["first_retry_seconds"] = 0
        pool = Pool(on_change, **calm | {"read_seconds": PATIENCE} | seconds)
        cleanup.callback(pool.close)
        return pool

    return make


@pytest.fixture
def pool(make_pool):
    return make_pool()


@pytest.fixture
def log(tmp_path):
    return tmp_path / "started.log"


@pytest.fixture
def mock(cleanup, log):
    """A launch for a mock, over "stdio" or at a path of its HTTP server."""

    def start(behaviour="normal", route="stdio"):
        if route == "stdio":
            return launch(mock_config(behaviour, log=log))
        origin = cleanup.enter_context(serving(MOCK_SERVER, behaviour, "--http", "--log", str(log)))
        return launch({"type": "sse" if route == "sse" else "http", "url": f"{origin}/{route}"})

    return start

"""Waiting for what another thread or process does."""

import time

PATIENCE = 60
"""Seconds. Only a failing test waits this long."""


def wait_for(condition):
    """The condition's first true result, or its last false one."""
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()) and time.monotonic() < deadline:
        time.sleep(0.01)
    return result


def eventually(condition):
    result = wait_for(condition)
    assert result, "the condition never held"
    return result

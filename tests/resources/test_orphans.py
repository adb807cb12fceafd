"""The server here, and its own child, ignore both SIGTERM and the end of their input."""

import json
import subprocess
import sys

import psutil
import pytest

from resources.support import is_running, mock_config, started
from waiting import PATIENCE, eventually

HOST = """
import json, os, sys
from atref.claude.server_entry import ServerEntry
from atref.resources.launch import Launch
from atref.resources.pool import Pool

entry = ServerEntry("docs", "user", "config", json.loads(sys.argv[1]))
print(Pool().listing(Launch(entry, os.getcwd(), os.environ), 60).status.name, flush=True)
sys.stdin.read()
"""


@pytest.mark.parametrize("ending", ["kill", "terminate", "communicate"])
def test_nothing_outlives_the_host(log, project, ending):
    command = [sys.executable, "-c", HOST, json.dumps(mock_config("stubborn", log=log))]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=project, text=True, **pipes) as host:
        assert host.stdout.readline() == "READY\n"
        family = {child.pid for child in psutil.Process(host.pid).children(recursive=True)}
        assert len(family & set(started(log))) == 2
        getattr(host, ending)()
        host.wait(PATIENCE)
    eventually(lambda: not any(map(is_running, family)))


def test_closing_ends_the_whole_family(pool, mock, log):
    before = set(psutil.Process().children(recursive=True))
    pool.listing(mock("stubborn"), PATIENCE)
    family = {child.pid for child in set(psutil.Process().children(recursive=True)) - before}
    assert len(family & set(started(log))) == 2
    pool.close()
    eventually(lambda: not any(map(is_running, family)))

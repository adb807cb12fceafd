"""Output arrives whole if atref is suspended, as by Ctrl+Z, while it waits for a slow reader."""

import json
import os
import signal
import subprocess
import sys

import pytest

from workspaces import write

pytestmark = [pytest.mark.needs("signals"), pytest.mark.parametrize("unbuffered", ["", "1"])]


def output_of(words, given, project, unbuffered):
    """The output has to be far more than a pipe holds."""
    command = [sys.executable, "-m", "atref", *words]
    environ = os.environ | {"PYTHONUNBUFFERED": unbuffered}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=project, env=environ, **pipes) as process:
        process.stdin.write(given)
        process.stdin.close()
        start = process.stdout.read(1)
        process.send_signal(signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)
        process.send_signal(signal.SIGCONT)
        return start + process.stdout.read()


def test_a_report(project, unbuffered):
    write(project, {"CLAUDE.md": "".join(f"@docs/gone{n}.md\n" for n in range(1000))})
    report = output_of(["check", "--format", "json"], b"", project, unbuffered)
    assert len(json.loads(report)) == 1000


def test_a_reply_of_the_language_server(project, unbuffered):
    long_id = "a" * 2**20
    body = json.dumps({"jsonrpc": "2.0", "id": long_id, "method": "atref/context"}).encode()
    request = b"Content-Length: %d\r\n\r\n%b" % (len(body), body)
    reply = output_of(["server"], request, project, unbuffered)
    assert json.loads(reply.partition(b"\r\n\r\n")[2])["id"] == long_id

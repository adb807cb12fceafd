import io
import json

import pytest

from resources.support import mock_config, started
from workspaces import write

PROMPT = ["context", "--format", "json", "--prompt", "@docs:mock://text"]


@pytest.fixture
def log(project, tmp_path):
    entry = mock_config(log=tmp_path / "log") | {"env": {"KEY": "${SECRET}"}}
    write(project, {".mcp.json": {"mcpServers": {"docs": entry}}, "a.prompt": "@docs:mock://txet"})
    return tmp_path / "log"


def attached(run):
    return [each["uri"] for each in json.loads(run.out)["resources"]]


def test_connects_only_with_approval_and_the_flag(log, atref, check, monkeypatch):
    monkeypatch.setenv("SECRET", "sesame")
    assert (attached(atref(*PROMPT, "--mcp")), check("--mcp")) == ([], [])
    shown = atref("trust", "--yes").out
    assert 'env: {"KEY": "${SECRET}"}' in shown
    assert "sesame" not in shown
    assert (attached(atref(*PROMPT)), check(), started(log)) == ([], [], [])
    assert attached(atref(*PROMPT, "--mcp")) == ["mock://text"]
    assert "Did you mean `mock://text`?" in check("--mcp")[0]["message"]
    assert "approval of 1 server" in atref("trust", "--revoke").out
    assert attached(atref(*PROMPT, "--mcp")) == []


def test_approval_lapses_when_the_entry_changes(log, project, atref):
    atref("trust", "--yes")
    write(project, {".mcp.json": {"mcpServers": {"docs": mock_config("banner", log=log)}}})
    assert (attached(atref(*PROMPT, "--mcp")), started(log)) == ([], [])


@pytest.mark.parametrize(("answer", "status"), [("y\n", 0), ("\n", 1), ("", 2)])
def test_asks_first(log, atref, monkeypatch, answer, status):
    monkeypatch.setattr("sys.stdin", io.StringIO(answer))
    assert atref("trust").status == status
    assert bool(attached(atref(*PROMPT, "--mcp"))) == (status == 0)

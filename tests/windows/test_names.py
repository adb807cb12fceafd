"""Names of files and variables, as Windows takes them."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from workspaces import touch, write

STUB = Path(__file__).resolve().parents[1] / "conformance/stub_mcp.py"


def loaded(atref):
    context = json.loads(atref("context", "--format", "json").out)
    return [Path(each["path"]).name for each in context["memory"]]


def rules(findings):
    return [each["rule"] for each in findings]


def test_a_name_in_another_case_counts_once_and_is_reported(atref, check, project):
    touch(project, "docs/api.md")
    write(project, {"CLAUDE.md": "@docs/api.md\n@docs/API.md\n"})
    assert loaded(atref) == ["CLAUDE.md", "api.md"]
    [finding] = check()
    assert finding["rule"] == "unshared-target"
    assert "Linux" in finding["message"]


def test_a_folder_that_is_entered_in_another_case_is_the_same_project(check, project, monkeypatch):
    touch(project, "docs/api.md")
    write(project, {"CLAUDE.md": "@docs/api.md\n@docs/gone.md\n"})
    monkeypatch.chdir(str(project).swapcase())
    assert rules(check()) == ["missing-target"]


@pytest.mark.parametrize("name", ["docs./api.md", "docs\\ /api.md", "docs/nul", "docs/con.md"])
def test_a_name_is_taken_by_the_letter(atref, project, name):
    touch(project, "docs/api.md")
    write(project, {"CLAUDE.md": f"@{name}\n"})
    assert loaded(atref) == ["CLAUDE.md"]


def test_a_variable_is_found_in_any_case(atref, check, home, project, monkeypatch):
    monkeypatch.setenv("MYVAR", "page://a")
    server = {"command": sys.executable, "args": [str(STUB), "${MyVar}"]}
    write(home, {".claude.json": {"mcpServers": {"wiki": server}}})
    write(project, {"review.prompt": "@wiki:page://a @wiki:page://b\n"})
    atref("trust", "--yes")
    [finding] = check("--mcp")
    assert "page://b" in finding["message"]


@pytest.mark.parametrize("uri", ["page://a&mkdir", "page://a|b>mkdir"])
def test_an_argument_of_a_batch_file_is_not_run(atref, home, project, uri):
    write(home, {"wiki.cmd": f'@"{sys.executable}" "{STUB}" %*\r\n'})
    server = {"command": str(home / "wiki.cmd"), "args": [uri, "&", "mkdir", "ran"]}
    write(home, {".claude.json": {"mcpServers": {"wiki": server}}})
    run = atref("context", "--mcp", "--format", "json", "--prompt", f"@wiki:{uri}")
    assert [each["uri"] for each in json.loads(run.out)["resources"]] == [uri], run.err
    assert not any((home / name).exists() for name in ("ran", "mkdir"))


def test_the_program_writes_japanese_to_a_pipe(project):
    write(project, {"CLAUDE.md": "@docs/認証.md\n", "docs/": ""})
    done = subprocess.run(["atref", "check"], cwd=project, capture_output=True)
    assert (done.returncode, done.stderr) == (1, b"")
    assert "docs/認証.md" in done.stdout.decode()

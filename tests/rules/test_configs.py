import json
import subprocess

import pytest

from workspaces import write

SETTINGS = ".claude/settings.json"
SHAPES = ["", "null", "[]", "7", '"x"', "{", "[" * 50_000, '{"a":NaN}', "\0"]
VALUES = [None, 7, "x", [], [None, [], {}, "", "\0", "\ud800"], {}, {"a": {"b": 1}}, True]


def test_says_that_a_mistake_voids_the_deny_rules(project, check):
    write(project, {SETTINGS: '{\n  // keep out\n  "permissions": {"deny": ["Read(a.md)"]}\n}'})
    write(project, {"CLAUDE.md": "@a.md", "a.md": "text"})
    (finding,) = check()
    assert (finding["line"], finding["column"], finding["end_column"]) == (2, 3, 14)
    assert "ignore this whole file, deny rules included" in finding["message"]


def test_says_when_an_entry_breaks_only_in_a_worktree(project, tmp_path, check):
    write(project, {".mulmoterminal.json": {"addDirs": ["../shared"]}, "../shared/": ""})
    worktree = tmp_path / "trees" / "one"
    for command in ("init", "add .", "commit -m x", f"worktree add {worktree.as_posix()}"):
        identity = ["-c", "user.name=x", "-c", "user.email=x@example.com"]
        subprocess.run(["git", *identity, *command.split()], check=True, capture_output=True)
    assert check() == []
    assert "breaks only in this worktree" in check(worktree)[0]["message"]


@pytest.mark.parametrize("name", [SETTINGS, ".mulmoterminal.json", "repo.json", ".mcp.json"])
def test_any_shape_gives_findings_or_nothing(project, home, atref, name):
    keyed = [
        json.dumps(whole)
        for value in VALUES
        for whole in (
            dict.fromkeys(["addDirs", "permissions", "mcpServers", "projects", "env"], value),
            {"permissions": {"deny": value, "additionalDirectories": value}},
            {"extensions": {"mulmoterminal": {"addDirs": value}}, "claudeMdExcludes": value},
            {"mcpServers": {"s": value}, "projects": {project.as_posix(): value}},
        )
    ]
    write(project, {"CLAUDE.md": "@a.md", "a.md": "text", "a.prompt": "@a.md @s:x://y @nobody"})
    for text in SHAPES + keyed:
        write(project, {name: text})
        write(home, {".claude.json": text, ".claude/sessions/1.json": text})
        write(project, {".claude/agents/a.md": f"---\nname: {text[:99]}\ndescription: [\n---\n"})
        for command in (["check"], ["context", "--prompt-file", "a.prompt"]):
            status, _, errors = atref(*command)
            assert (status in (0, 1), errors) == (True, ""), text[:99]

import json
import os
import subprocess
import sys

import pytest

from lsp_client import CAPABILITIES, RequestError
from workspaces import touch, write


def labels(items):
    return [item["label"] for item in items]


def test_ranks_fuzzily_and_keeps_editors_from_ranking_again(project, start_editor):
    touch(project, "docs/api-guide.md", "docs/deep/api.md", "src/rapid.py")
    editor = start_editor(project)
    where = editor.show(project / "CLAUDE.md", "😀 設計 @api‸")
    found = editor.request("textDocument/completion", **where)
    first = found["items"][0]
    assert found["isIncomplete"]
    assert labels(found["items"]) == ["docs/deep/api.md", "docs/api-guide.md", "src/rapid.py"]
    assert [item["sortText"] for item in found["items"]] == ["0000", "0001", "0002"]
    assert first["filterText"] == "api docs/deep/api.md"
    assert first["textEdit"]["range"]["start"] == {"line": 0, "character": 7}


@pytest.mark.parametrize(
    ("buffer", "typed", "target", "expected"),
    [
        ("CLAUDE.md", "@design‸", "Design Docs/a b.md", "@Design\\ Docs/a\\ b.md"),
        ("CLAUDE.md", "@設計‸", "設計.md", "@./設計.md"),
        ("CLAUDE.md", "詳細は@api‸を参照。", "docs/api.md", "詳細は @docs/api.md を参照。"),
        ("CLAUDE.md", "＠api‸", "docs/api.md", "@docs/api.md"),
        ("CLAUDE.md", "See @pack‸, then", "package.json", "See @package.json , then"),
        ("CLAUDE.md", "See @api‸, then", "api.md", "See @api.md, then"),
        ("CLAUDE.md", "@docs/ap‸x.md now", "docs/api.md", "@docs/api.md now"),
        ("CLAUDE.md", "@docs/仕様‸メモ.md", "docs/仕様メモ.md", "@docs/仕様メモ.md"),
        ("CLAUDE.md", "@docs/仕様‸覚書.md now", "docs/仕様メモ.md", "@docs/仕様メモ.md now"),
        (
            "CLAUDE.md",
            "@docs/仕‸様のメモ.mdを参照",
            "docs/仕様のメモ.md",
            "@docs/仕様のメモ.md を参照",
        ),
        ("CLAUDE.md", "@api‸とREADME.mdを参照", "api.md", "@api.md とREADME.mdを参照"),
        ("CLAUDE.md", "@api‸又はメモ.md", "api.md", "@api.md 又はメモ.md"),
        ("CLAUDE.md", "@Design\\‸", "Design Docs.md", "@Design\\ Docs.md"),
        ("CLAUDE.md", "@Design\\ ‸", "Design Docs.md", "@Design\\ Docs.md"),
        ("a.prompt.md", "@Design\\ D‸", "Design Docs.md", '@"Design Docs.md"'),
        ("a.prompt.md", '@"Design Docs/"a‸', "Design Docs/a.md", '@"Design Docs/a.md"'),
        ("a.prompt.md", '@"a b‸ says "hi"', "a b.md", '@"a b.md" says "hi"'),
        ("CLAUDE.md", "@./api‸", "docs/api.md", "@./docs/api.md"),
        ("CLAUDE.md", "- @init‸", "pkg/__init__.py", "- @pkg/__init__.py"),
        (".claude/CLAUDE.md", "@api‸", "docs/api.md", "@../docs/api.md"),
        (".claude/CLAUDE.md", "@../api‸", "docs/api.md", "@../docs/api.md"),
        ("a.prompt.md", "@api‸", "Design Docs/api.md", '@"Design Docs/api.md"'),
        ("a.prompt.md", '@"Design D‸" x', "Design Docs/a.md", '@"Design Docs/" x'),
        ("a.prompt.md", "@設計‸", "docs/設計", '@"docs/設計"'),
        (".claude/commands/go.md", "@api‸", "docs/api.md", "@docs/api.md"),
        (
            ".claude/skills/go/SKILL.md",
            "@notes‸",
            ".claude/skills/go/notes.md",
            "@${CLAUDE_SKILL_DIR}/notes.md",
        ),
    ],
)
def test_what_is_inserted_loads(project, start_editor, buffer, typed, target, expected):
    touch(project, buffer, target)
    editor, path = start_editor(project), project / buffer
    first = editor.complete(path, typed)[0]
    accepted = editor.accepted(path, first)
    assert first["detail"] == "project"
    assert accepted == expected
    editor.show(path, accepted)
    assert editor.findings(path) == []
    assert editor.request("textDocument/documentLink", textDocument={"uri": path.as_uri()})


def test_what_cannot_load_says_why_and_comes_last(project, start_editor):
    touch(project, "style.mdc", "docs/old/style-guide.md", "pkg/__style__.py")
    write(project, {"style.md": "", "styles/": ""})
    items = start_editor(project).complete(project / "CLAUDE.md", "@style‸")
    details = {item["label"]: item["detail"] for item in items}
    assert labels(items)[:2] == ["docs/old/style-guide.md", "styles/"]
    assert "does not import `.mdc`" in details["style.mdc"]
    assert "is empty" in details["style.md"]
    assert "list item" in details["pkg/__style__.py"]


def test_search_honours_gitignore_but_browsing_does_not(project, start_editor):
    touch(project, "build/notes.md", ".hidden/notes.md", "inner/notes.md", "inner/.git/HEAD")
    write(project, {".gitignore": "build/\n", ".git/": ""})
    (project / "notes-link.md").symlink_to("inner/notes.md")
    editor, path = start_editor(project), project / "CLAUDE.md"
    found = set(labels(editor.complete(path, "@notes‸")))
    assert found == {".hidden/notes.md", "inner/notes.md", "notes-link.md"}
    assert labels(editor.complete(path, "@build/‸")) == ["build/notes.md"]
    assert "./build/" in labels(editor.complete(path, "@./‸"))


def test_respect_gitignore_can_be_turned_off(project, start_editor):
    touch(project, "build/notes.md")
    settings = {"respectGitignore": False}
    write(project, {".gitignore": "build/\n", ".git/": "", ".claude/settings.json": settings})
    items = start_editor(project).complete(project / "CLAUDE.md", "@notes‸")
    assert labels(items)[0] == "build/notes.md"


def test_browses_home_parent_and_root(project, home, editor):
    touch(home, "notes/mine.md")
    path = project / "a.prompt.md"
    assert labels(editor.complete(path, "@~/notes/‸")) == ["~/notes/mine.md"]
    assert labels(editor.complete(path, "@../ho‸")) == ["../home/"]
    assert labels(editor.complete(path, f"@{home.as_posix()}/no‸")) == [f"{home.as_posix()}/notes/"]


@pytest.mark.parametrize(
    "text", ["plain.‸", "me@exa‸", "`@a‸`", "```\n@a‸\n```", "@a.md ‸", "@a.md#L‸", "<!-- @a‸ -->"]
)
def test_nothing_outside_a_reference(project, editor, text):
    touch(project, "a.md")
    assert editor.complete(project / "CLAUDE.md", text) is None


def test_silent_in_a_file_that_nothing_imports(project, start_editor):
    touch(project, "notes.md", "a.md")
    editor = start_editor(project)
    assert editor.complete(project / "notes.md", "@a‸") is None
    editor.show(project / "CLAUDE.md", "@notes.md")
    assert labels(editor.complete(project / "notes.md", "@a.m‸"))[0] == "a.md"


def test_everything_is_marked_where_nothing_loads(project, start_editor):
    touch(project, "a.md")
    editor = start_editor(project)
    assert "HTML block" in editor.complete(project / "CLAUDE.md", "<rules>\n@a‸")[0]["detail"]
    assert "starts with `>`" in editor.complete(project / "b.prompt", "> @a‸")[0]["detail"]


def test_a_draft_completes_from_every_added_folder(project, tmp_path, start_editor):
    touch(tmp_path, "one/api.md", "two/api.md", "three/api.md", "other/api.md", "project/api.md")
    permissions = {"permissions": {"additionalDirectories": ["../two", ".."]}}
    write(project, {".mulmoterminal.json": {"addDirs": ["../one"]}})
    write(project, {".claude/settings.local.json": permissions})
    editor = start_editor(cwd=project, options={"settings": {"addDirs": ["../three"]}})
    draft = tmp_path / "temp" / "claude-prompt-1.md"
    editor.show(draft, "")
    editor.wait(lambda: editor.indexed_folders() == 4)
    items = editor.complete(draft, "@api.md‸")
    assert {item["label"]: item["detail"] for item in items} == {
        "api.md": "project",
        "../one/api.md": "../one (.mulmoterminal.json)",
        "../two/api.md": "../two (.claude/settings.local.json)",
        "../three/api.md": "../three (--add-dir)",
    }


def test_offers_subagents_and_live_sessions(project, home, start_editor):
    for name in ("reviewer", "校閲"):
        write(project, {f".claude/agents/{name}.md": f"---\nname: {name}\ndescription: d\n---\n"})
    with subprocess.Popen([sys.executable, "-c", ""]) as ended:
        pass
    sessions = {
        f"{os.getpid()}.json": {"pid": os.getpid(), "name": "review two", "cwd": "/x"},
        f"{ended.pid}.json": {"pid": ended.pid, "name": "review gone"},
        "7.json": "[{",
    }
    write(home / ".claude/sessions", sessions)
    editor, path = start_editor(project), project / "a.prompt"
    everything = labels(editor.complete(path, "@‸"))
    assert {"agent-reviewer", '"校閲 (agent)"', "agent-Explore"} <= set(everything)
    assert '"review two"' not in everything
    typed = labels(editor.complete(path, "@rev‸"))
    assert {"agent-reviewer", '"review two"'} <= set(typed)
    assert '"review gone"' not in typed
    assert labels(editor.complete(path, "@agent-r‸"))[0] == "agent-reviewer"


@pytest.mark.parametrize(
    ("name", "typed", "expected"),
    [
        (".mulmoterminal.json", '{"addDirs": ["../sh‸', '{"addDirs": ["../shared 共有'),
        (".mulmoterminal.json", '{"addDirs": ["sha‸"]}', '{"addDirs": ["../shared 共有"]}'),
        (
            ".claude/settings.json",
            '{"permissions": {"additionalDirectories": ["x", "../sh‸ed"',
            '{"permissions": {"additionalDirectories": ["x", "../shared 共有"',
        ),
    ],
)
def test_completes_folders_in_half_typed_json(project, tmp_path, editor, name, typed, expected):
    write(tmp_path, {"shared 共有/": "", "shared.txt": ""})
    (item,) = editor.complete(project / name, typed)
    assert editor.accepted(project / name, item) == expected


def test_writes_home_out_for_mulmoterminal(project, home, editor):
    write(home, {"notes/": ""})
    path = project / ".mulmoterminal.json"
    (item,) = editor.complete(path, '{"addDirs": ["~/no‸"]}')
    assert json.loads(editor.accepted(path, item)) == {"addDirs": [(home / "notes").as_posix()]}
    assert editor.complete(path, '{"name": "../‸", "addDirs": []}') is None


def test_requests_that_are_cancelled_while_they_wait_are_dropped(project, start_editor):
    touch(project, "guide.md")
    editor = start_editor(project)
    at = editor.show(project / "CLAUDE.md", "@gu‸")
    stale = [editor.start_request("textDocument/completion", **at) for _ in range(1000)]
    for number in stale:
        editor.notify("$/cancelRequest", id=number)
    assert editor.complete(project / "CLAUDE.md", "@gui‸")[0]["label"] == "guide.md"
    with pytest.raises(RequestError, match="canceled"):
        editor.reply_to(stale[-1])


@pytest.mark.parametrize("buffer", ["CLAUDE.md", "a.prompt"])
@pytest.mark.parametrize("typed", ["@‸", "@env‸", "@./‸"])
def test_secrets_come_last_and_are_marked(project, start_editor, buffer, typed):
    touch(project, ".env", "docs/deep/environment.md", "env.mdc")
    (project / "env.md").symlink_to(".env")
    items = start_editor(project).complete(project / buffer, typed)
    marked = [each for each in items if each["labelDetails"]["description"] == "may hold secrets"]
    assert {label.removeprefix("./") for label in labels(marked)} == {".env", "env.md"}
    assert items[-2:] == marked != items
    assert not any(each.get("preselect") for each in items)


@pytest.mark.parametrize(
    ("typed", "folder", "snippet"),
    [
        ("@Des‸", "Design Docs", '"Design Docs/$0"'),
        ("@co‸", "co$t {s}", '"co\\$t {s\\}/$0"'),
    ],
)
def test_the_cursor_stays_behind_a_folders_slash(project, start_editor, typed, folder, snippet):
    touch(project, f"{folder}/a.md")
    completion = {"completion": {"completionItem": {"snippetSupport": True}}}
    editor = start_editor(project, capabilities=CAPABILITIES | {"textDocument": completion})
    first, file, *_ = editor.complete(project / "a.prompt", typed)
    assert (first["textEdit"]["newText"], first["insertTextFormat"]) == (snippet, 2)
    assert "insertTextFormat" not in file
    assert {"\\", " "} < set(editor.capabilities["completionProvider"]["triggerCharacters"])

"""With several workspace folders, a copied reference names the same file in a prompt."""

import subprocess
import sys

import pytest

from lsp_client import path_of
from workspaces import touch, write

CLAUDE_CODE_WITH_AN_EDITOR = """
import os, subprocess, sys
editor = "import sys; print(flush=True); sys.stdin.read()"
subprocess.run([sys.executable, "-c", editor, os.environ["DRAFT"]])
"""


@pytest.fixture
def folders(tmp_path):
    root = tmp_path.resolve()
    touch(root, "app/src/index.ts", "other/src/index.ts", "shared/money.ts")
    write(root, {"app/.mulmoterminal.json": {"addDirs": ["../shared"]}})
    return root / "app", root / "other", root / "shared"


@pytest.fixture
def draft(tmp_path):
    return tmp_path.resolve() / "temp/claude-prompt-1.md"


def pasted(editor, draft, file):
    """What was copied, the file that it names in the prompt, and the prompt's findings."""
    copied = editor.request("atref/reference", uri=file.as_uri())
    where = editor.show(draft, f"{copied['text']}‸")
    target = path_of(editor.request("textDocument/definition", **where)["uri"])
    messages = [each["message"] for each in editor.findings(draft)]
    assert messages == ([copied["problem"]] if "problem" in copied else [])
    return copied["text"], target, editor.rules(draft)


def test_copy_and_the_prompt_agree_on_the_folder_that_the_user_chose(folders, draft, start_editor):
    app, other, shared = folders
    editor, file, added = start_editor(*folders), other / "src/index.ts", shared / "money.ts"
    assert editor.request("atref/startFolder")["startDir"] == str(app)
    assert pasted(editor, draft, file) == ("@../other/src/index.ts", file, ["out-of-scope"])
    assert pasted(editor, draft, added) == ("@../shared/money.ts", added, [])

    assert editor.request("atref/startFolder", uri=other.as_uri())["startDir"] == str(other)
    editor.expect(draft, "out-of-scope")
    assert pasted(editor, draft, file) == ("@src/index.ts", file, [])


def test_a_prompt_resolves_as_the_claude_code_that_opened_it(
    folders, draft, tmp_path, start_editor, monkeypatch
):
    app, other, shared = folders
    write(tmp_path, {"bin/claude": CLAUDE_CODE_WITH_AN_EDITOR, "temp/claude-prompt-1.md": ""})
    monkeypatch.setenv("DRAFT", str(draft))
    editor, file, added = start_editor(app, other), other / "src/index.ts", shared / "money.ts"
    command = [sys.executable, tmp_path / "bin/claude", "--add-dir", "../shared"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=other, **pipes) as claude_code:
        claude_code.stdout.readline()
        editor.show(draft)
        assert editor.request("atref/startFolder")["isFromClaudeCode"]
        assert pasted(editor, draft, file) == ("@src/index.ts", file, [])
        assert pasted(editor, draft, added) == ("@../shared/money.ts", added, [])
    editor.hide(draft)
    after = editor.request("atref/startFolder")
    assert (after["startDir"], after["isFromClaudeCode"]) == (str(other), False)


def test_the_editor_can_restore_the_choice(folders, start_editor):
    editor = start_editor(*folders, options={"startFolder": folders[1].as_uri()})
    assert path_of(editor.request("atref/startFolder")["uri"]) == folders[1]
    gone = [{"uri": folders[1].as_uri(), "name": "other"}]
    editor.notify("workspace/didChangeWorkspaceFolders", event={"added": [], "removed": gone})
    assert path_of(editor.request("atref/startFolder")["uri"]) == folders[0]


def test_a_start_folder_that_is_refused_is_told_once(folders, start_editor):
    editor = start_editor(folders[0], settings={"startDir": "../other"})
    (told,) = editor.wait(editor.told)
    assert f"`startDir` is ignored: `{folders[1]}` is outside" in told
    editor.settings = {"startDir": "scr"}
    editor.notify("workspace/didChangeConfiguration", settings=None)
    editor.wait(lambda: "is no folder" in editor.told()[-1])
    assert len(editor.told()) == 2

"""Renames and fixes in VS Code, with auto save off: what ends up in the buffers and on disk."""

import json

from editors.support import until, until_equal, until_shown
from editors.vscode import EXPLORER_ROWS
from workspaces import write

KEPT = "Keep this sentence exactly\n"
PREVIEW = ".bulk-edit-panel"


def until_holds(file, text):
    until_equal(lambda: file.exists() and file.read_text(encoding="utf-8"), text)


def test_a_linked_file_and_a_background_tab_keep_their_unsaved_text(vscode, project):
    write(project, {"AGENTS.md": "@a.md\n@notes.txt\n", "a.md": "text\n", "notes.txt": "text\n"})
    (project / "CLAUDE.md").unlink()
    (project / "CLAUDE.md").symlink_to("AGENTS.md")
    code = vscode("CLAUDE.md")
    code.go_to_end()
    code.press("ControlOrMeta+Home")
    code.call("keyboard", "insertText", KEPT)
    code.rename_in_explorer("a.md", "b.md")
    code.answer("OK")
    until_equal(code.buffer, f"{KEPT}@b.md\n@notes.txt\n")
    until_shown(code.notifications, "until you save CLAUDE.md")
    assert code.unsaved() == ["CLAUDE.md"]
    code.answer("Save")
    until_holds(project / "AGENTS.md", f"{KEPT}@b.md\n@notes.txt\n")

    # Now both names are open, each with a text of its own.
    code.go_to_end()
    code.call("keyboard", "insertText", "And @b.md again")
    code.open("AGENTS.md")
    code.go_to_end()
    code.press("ControlOrMeta+Home")
    code.call("keyboard", "insertText", "First\n")
    code.rename_in_explorer("b.md", "c.md")
    code.answer("OK")
    until_equal(code.buffer, f"First\n{KEPT}@c.md\n@notes.txt\n")
    code.click(".tab", "CLAUDE.md")
    until_equal(code.buffer, f"{KEPT}@c.md\n@notes.txt\nAnd @c.md again")


def test_renames_end_on_disk_also_after_a_discarded_preview(vscode, project):
    texts = {"CLAUDE.md": "@a.md\n@notes.txt\n", "notes.txt": "See @a.md now\n", "a.md": "text\n"}
    write(project, texts)
    code = vscode("CLAUDE.md")
    code.go_to_end()
    code.press("ControlOrMeta+Home", "ArrowRight", "ArrowRight")
    code.rename_at_cursor("big picture.md", "ControlOrMeta+Enter")
    code.click(f"{PREVIEW} .monaco-button", "Discard")
    code.rename_in_explorer("a.md", "big picture.md")
    code.answer("OK")
    until_holds(project / "CLAUDE.md", "@big\\ picture.md\n@notes.txt\n")
    until_holds(project / "notes.txt", "See @big\\ picture.md now\n")
    until_equal(code.unsaved, [])

    # The file that moves has an import of its own to rewrite.
    code.open("CLAUDE.md")
    code.go_to_end()
    code.press("ArrowUp", "ArrowRight", "ArrowRight")
    code.rename_at_cursor("docs/notes.txt")
    until_holds(project / "CLAUDE.md", "@big\\ picture.md\n@docs/notes.txt\n")
    until_holds(project / "docs/notes.txt", "See @../big\\ picture.md now\n")
    until_equal(code.unsaved, [])

    code.open("docs/notes.txt")
    code.rename_in_explorer("notes.txt", "more/notes.txt")
    code.answer("OK")
    until_holds(project / "docs/more/notes.txt", "See @../../big\\ picture.md now\n")
    until_equal(code.unsaved, [])
    assert code.notifications() == ""


def test_it_warns_before_a_rename_to_a_name_that_cannot_load(vscode, project):
    write(project, {"CLAUDE.md": "@a.md\n", "a.md": "text\n"})
    code = vscode("CLAUDE.md")
    code.go_to_end()
    code.press("ArrowUp", "ArrowRight", "ArrowRight")
    code.rename_at_cursor("C# notes.md")
    until_shown(code.notifications, "1 reference would no longer load")
    code.answer("Cancel")
    until_shown(code.notifications, "Not renamed")
    assert (project / "a.md").exists()

    code.run("Clear All Notifications")
    code.rename_in_explorer("a.md", "C# notes.md")
    until_shown(code.notifications, "Choose another name")
    code.answer("Skip Changes")
    until(lambda: code.text(EXPLORER_ROWS), lambda rows: "C# notes.md" in rows)
    assert code.buffer() == "@a.md\n"


def test_fixes_tell_what_they_did_and_save_the_other_file(vscode, project):
    config = project / ".mulmoterminal.json"
    texts = {"CLAUDE.md": '@"Design Docs/checkout.md"\n', "a.prompt.md": "@../lib/a.md"}
    write(project, texts | {config.name: '{"addDirs": []}', "../lib/a.md": "text"})
    on_save = {"editor.codeActionsOnSave": {"source.fixAll.atref": "explicit"}}
    code = vscode("CLAUDE.md", settings=on_save)
    until_equal(code.squiggles, 1)
    code.go_to_end()
    code.press("ControlOrMeta+S")
    until_holds(project / "CLAUDE.md", "@Design\\ Docs/checkout.md\n")
    until_shown(code.notifications, "atref made 1 fix in `CLAUDE.md`, adding ~11 tokens")

    code.open("a.prompt.md")
    until_equal(code.squiggles, 1)
    code.go_to_end()
    code.press("ArrowLeft")
    code.quick_fix("addDirs")
    until_holds(config, json.dumps({"addDirs": ["../lib"]}))
    until_equal(code.unsaved, [])

"""Whatever the text, the parsers do not raise, and each encoding marks the same characters."""

import random
import re

import pytest

from workspaces import touch, write

PIECES = [
    *"@ @ ＠ @a.md @gone.md @./ @設計.md a.md #L2 :3 \\ \\\\ \" ' ` ``` * ** _ __ ~/ .. /".split(),
    *"[ ] ( ) ]( ![ < > <!-- --> <div> </div> --- === # - 1. | { } , : ${HOME} $1".split(),
    *'"permissions" "deny" "addDirs" "additionalDirectories" "Read(/x)" "hooks" null //'.split(),
    *[" ", " ", " ", "    ", "\t", "\n", "\n", "\n\n", "\r\n", "\r", "- ", "> ", "。", "\u3000"],
    *["😀", "日本語", "e\u0301", "\u2028", "\x0c", "\x85", "\x1b", "\u202e"],
]
BUFFERS = [
    "CLAUDE.md",
    "a.prompt.md",
    ".claude/commands/go.md",
    ".claude/settings.json",
    ".mulmoterminal.json",
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_ranges_agree_with_the_command_line(project, start_editor, check, encoding):
    rng, compared = random.Random(encoding), 0
    touch(project, "a.md", "設計.md")
    editor = start_editor(project, encoding=encoding)
    for name in BUFFERS * 12:
        path, text = project / name, "".join(rng.choices(PIECES, k=rng.randint(1, 120)))
        write(project, {name: text})
        editor.show(path)
        spans = [editor.offsets(text, each["range"]) for each in editor.findings(path)]
        starts = [0, 0, *(end.end() for end in re.finditer(r"\r\n|\r|\n", text))]
        assert spans == [
            [starts[f["line"]] + f["column"] - 1, starts[f["end_line"]] + f["end_column"] - 1]
            for f in check(name)
        ], repr(text)
        compared += len(spans)
        for offset in rng.choices(range(len(text) + 1), k=4):
            at = {"textDocument": {"uri": path.as_uri()}, "position": editor.position(text, offset)}
            for method in ("completion", "hover", "definition"):
                editor.request(f"textDocument/{method}", **at)
        for finding in editor.findings(path):
            editor.actions(path, finding["range"])
        editor.hide(path)
        path.unlink()
    assert compared > 40

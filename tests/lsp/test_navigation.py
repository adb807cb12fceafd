import pytest

from lsp_client import RequestError, path_of
from workspaces import touch, write

WHOLE = {"start": {"line": 0, "character": 0}, "end": {"line": 99, "character": 0}}


def move(editor, old, new):
    files = [{"oldUri": old.as_uri(), "newUri": new.as_uri()}]
    if edit := editor.request("workspace/willRenameFiles", files=files):
        editor.apply(edit)
    new.parent.mkdir(parents=True, exist_ok=True)
    old.rename(new)


def test_goes_to_the_line_and_links_there(project, editor):
    touch(project, "src/a.py")
    where = editor.show(project / "a.prompt.md", "@src/‸a.py#L3-4 @gone.md")
    found = editor.request("textDocument/definition", **where)
    assert (path_of(found["uri"]), found["range"]["start"]["line"]) == (project / "src/a.py", 2)
    (link,) = editor.request("textDocument/documentLink", textDocument=where["textDocument"])
    assert link["target"] == (project / "src/a.py").as_uri() + "#L3"


def test_finds_who_refers_to_a_file(project, editor):
    files = {"pkg/CLAUDE.md": "@../a.md", ".claude/commands/go.md": "x @a.md#L1", "b.md": "@a.md"}
    write(project, {**files, "a.md": "text"})
    from_reference = editor.show(project / "CLAUDE.md", "@‸a.md")
    for where in (from_reference, editor.show(project / "a.md")):
        found = editor.request(
            "textDocument/references", **where, context={"includeDeclaration": False}
        )
        marked = {editor.marked(path_of(each["uri"]), each["range"]) for each in found}
        assert (len(found), marked) == (3, {"@a.md", "@../a.md", "@a.md#L1"})


def test_moving_a_file_rewrites_each_grammar_and_its_own_imports(project, editor, check):
    write(
        project,
        {
            "CLAUDE.md": "See @./docs/a.md, and `@docs/a.md`.\r\n",
            ".claude/commands/go.md": "@docs/a.md#L1を見て",
            "docs/a.md": "@b.md @../c.md",
        },
    )
    touch(project, "docs/b.md", "c.md")
    move(editor, project / "docs/a.md", project / "設計 書/new/a.txt")
    expected = "See @./設計\\ 書/new/a.txt , and `@docs/a.md`.\r\n"
    assert (project / "CLAUDE.md").read_bytes().decode() == expected
    assert (project / ".claude/commands/go.md").read_text() == '@"設計 書/new/a.txt#L1"を見て'
    assert (project / "設計 書/new/a.txt").read_text() == "@../../docs/b.md @../../c.md"
    assert check() == []


def test_moving_a_folder_leaves_what_moves_together(project, editor):
    skill = "@${CLAUDE_SKILL_DIR}/n.md @docs/"
    write(project, {"CLAUDE.md": "@docs/a.md", "docs/a.md": "@b.md", "docs/b.md": "@../c.md"})
    write(project, {".claude/skills/x/SKILL.md": skill, ".claude/skills/x/n.md": "n", "c.md": "c"})
    write(project, {".mulmoterminal.json": '{"addDirs": ["../lib"]}', "../lib/": ""})
    move(editor, project / "docs", project / "x/guide")
    move(editor, project / ".claude/skills/x", project / ".claude/skills/y")
    move(editor, project.parent / "lib", project.parent / "library")
    expected = {
        "CLAUDE.md": "@x/guide/a.md",
        "x/guide/a.md": "@b.md",
        "x/guide/b.md": "@../../c.md",
        ".claude/skills/y/SKILL.md": "@${CLAUDE_SKILL_DIR}/n.md @x/guide/",
        ".mulmoterminal.json": '{"addDirs": ["../library"]}',
    }
    assert {name: (project / name).read_text() for name in expected} == expected


def test_renames_from_a_reference(project, editor):
    write(project, {"a.prompt": "@docs/a.md", "docs/a.md": "@b.md", "docs/b.md": "b"})
    where = editor.show(project / "CLAUDE.md", "@docs/‸a.md")
    assert editor.request("textDocument/prepareRename", **where)["placeholder"] == "docs/a.md"
    with pytest.raises(RequestError, match="exists already"):
        editor.request("textDocument/rename", **where, newName="docs/b.md")
    editor.apply(editor.request("textDocument/rename", **where, newName="my a.md"))
    assert editor.texts[project / "CLAUDE.md"] == "@my\\ a.md"
    assert (project / "a.prompt").read_text() == '@"my a.md"'
    assert (project / "my a.md").read_text() == "@docs/b.md"


def test_hints_and_lens_count_imports_too(project, editor):
    write(project, {"a.md": "@b.md  \n", "b.md": "x" * 400})
    document = editor.show(project / "CLAUDE.md", "@a.md\n@b.md\n@gone.md")["textDocument"]
    hints = editor.request("textDocument/inlayHint", textDocument=document, range=WHOLE)
    assert [(each["position"]["line"], each["label"]) for each in hints] == [
        (0, "~102 tokens"),
        (1, "already loaded"),
    ]
    (lens,) = editor.request("textDocument/codeLens", textDocument=document)
    assert lens["command"]["title"] == "~107 tokens at launch in 3 files"


def test_the_tree_and_a_reference_to_copy(project, editor):
    write(project, {"CLAUDE.md": "@a\\ b.md\n@gone.md", "a b.md": "text"})
    tree = editor.request("atref/context")
    (root,) = tree["nodes"][0]["children"]
    below = [(each["label"], each["state"], each["line"]) for each in root["children"]]
    assert below == [("a b.md", "loaded", None), ("@gone.md", "skipped", 1)]
    assert (tree["tokens"], tree["skipped"]) == (6, 1)
    uri = (project / "a b.md").as_uri()
    assert editor.request("atref/reference", uri=uri, lines=[2, 5]) == {"text": '@"a b.md#L2-5"'}
    assert editor.request("atref/isBuffer", uri=uri) is True
    assert editor.request("atref/isBuffer", uri=(project / "x.md").as_uri()) is False

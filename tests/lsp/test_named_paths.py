from lsp_client import path_of
from workspaces import touch


def test_a_plain_path_leads_to_its_file_and_follows_a_rename(project, editor):
    touch(project, "src/a.py")
    path = project / "CLAUDE.md"
    assert editor.request("textDocument/definition", **editor.show(path, "`src/‸b.py`")) is None
    where = editor.show(path, "😀 `src/‸a.py` と src/a.pyを見る")
    assert (
        path_of(editor.request("textDocument/definition", **where)["uri"]) == project / "src/a.py"
    )
    files = [{"oldUri": (project / "src").as_uri(), "newUri": (project / "lib").as_uri()}]
    editor.apply(editor.request("workspace/willRenameFiles", files=files))
    assert editor.texts[path] == "😀 `lib/a.py` と lib/a.pyを見る"

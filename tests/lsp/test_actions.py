import json

import pytest

from workspaces import touch, write


def offered(editor, path, text):
    editor.show(path, text)
    actions = editor.actions(path, editor.findings(path)[0]["range"])
    return {action["title"]: action["edit"] for action in actions}


def test_offers_a_file_that_has_moved(project, start_editor):
    touch(project, "guides/old/api.md")
    editor, path = start_editor(project), project / "CLAUDE.md"
    assert "Write `@guides/old/api.md`" in offered(editor, path, "@docs/api.md")


def test_fixes_all_that_is_safe(project, editor):
    touch(project, "a.md", "b c.md", ".env")
    path = project / "CLAUDE.md"
    editor.show(path, '@"a.md"\n@b c.md\n@".env"\n')
    start = {"line": 3, "character": 0}
    (action,) = editor.actions(path, {"start": start, "end": start}, only=["source.fixAll"])
    editor.apply(action["edit"])
    assert editor.texts[path] == '@a.md\n@b\\ c.md\n@".env"\n'
    command = {key: action["command"][key] for key in ("command", "arguments")}
    editor.request("workspace/executeCommand", **command)
    assert editor.told() == [
        "atref made 2 fixes in `CLAUDE.md`, adding ~10 tokens:"
        ' `@"a.md"` → `@a.md`, `@b c.md` → `@b\\ c.md`.'
    ]


@pytest.mark.parametrize(
    "title",
    [
        "Ignore `missing-target` on this line",
        "Ignore `missing-target` in this file",
        "Turn `missing-target` off in `.atref.toml`",
    ],
)
def test_silences_a_rule(project, editor, title):
    path = project / "CLAUDE.md"
    editor.apply(offered(editor, path, "# Title\r\n\r\n- @gone.md\r\n")[title])
    editor.expect(path)


def test_offers_no_comment_where_the_model_would_see_it(project, editor):
    titles = offered(editor, project / "a.prompt.md", "@gone.md")
    assert list(titles) == ["Turn `missing-target` off in `.atref.toml`"]


def test_adds_a_folder_to_the_config_in_use_and_keeps_its_format(project, tmp_path, editor):
    touch(tmp_path, "lib/x", "shared/docs/a.md")
    write(project, {".mulmoterminal.json": '{\r\n\t"addDirs": [\r\n\t\t"../lib"\r\n\t]\r\n}\r\n'})
    path = project / "a.prompt.md"
    fixes = offered(editor, path, "@../shared/docs/a.md")
    editor.apply(fixes["Add `../shared/docs` to `addDirs` in `.mulmoterminal.json`"])
    expected = b'{\r\n\t"addDirs": [\r\n\t\t"../lib",\r\n\t\t"../shared/docs"\r\n\t]\r\n}\r\n'
    assert (project / ".mulmoterminal.json").read_bytes() == expected
    editor.expect(path)


def test_makes_local_settings_if_there_is_no_config(project, tmp_path, editor):
    touch(tmp_path, "shared/a.md")
    editor.apply(next(iter(offered(editor, project / "a.prompt.md", "@../shared/a.md").values())))
    saved = json.loads((project / ".claude/settings.local.json").read_text())
    assert saved == {"permissions": {"additionalDirectories": ["../shared"]}}
    editor.expect(project / "a.prompt.md")

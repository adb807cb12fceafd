import pytest

from workspaces import touch, write


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('{\n  "addDirs": [\n  ]\n}', '{\n  "addDirs": [\n    "../outside"\n  ]\n}'),
        (
            '{\r\n\t"addDirs": [\r\n\r\n\t]\r\n}',
            '{\r\n\t"addDirs": [\r\n\t\t"../outside"\r\n\t]\r\n}',
        ),
        ('{"addDirs": [ ]}', '{"addDirs": ["../outside"]}'),
        ("{\n}\n", '{\n  "addDirs": ["../outside"]\n}\n'),
    ],
)
def test_an_empty_list_is_filled_in_the_files_own_layout(project, editor, before, after):
    touch(project.parent, "outside/a.md")
    write(project, {".mulmoterminal.json": before})
    path = project / "a.prompt.md"
    editor.show(path, "@../outside/a.md")
    editor.apply(editor.actions(path, editor.findings(path)[0]["range"])[0]["edit"])
    assert (project / ".mulmoterminal.json").read_bytes().decode() == after

import pytest
from markdown_it import MarkdownIt

from workspaces import touch, write


def test_an_import_shows_its_cost_imports_and_text(project, editor):
    write(project, {"docs/a.md": "# API\n@b.py\n<!-- cut -->\n", "docs/b.py": "x = 1\n" * 100})
    shown = editor.hover(project / "CLAUDE.md", "See @docs/‸a.md.")
    assert shown.split("\n\n") == [
        f"`{project / 'docs/a.md'}`",
        "**Loads** at launch · 25 bytes · about 4 tokens, or 154 with its imports",
        "It imports:",
        "- `docs/b.py`, about 150 tokens",
        "```markdown\n# API\n@b.py\n```",
        f"Start folder: `{project}`",
    ]


def test_says_why_something_does_not_load(project, editor):
    touch(project, "a.mdc", "b c.md")
    path = project / "CLAUDE.md"
    assert "**Not loaded:** Claude Code does not import `.mdc`" in editor.hover(path, "@a‸.mdc")
    assert "ignores quoted import paths" in editor.hover(path, '@"b ‸c.md"')
    assert editor.hover(path, "Ask @ali‸ce") is None


def test_a_mention_shows_its_lines_and_what_comes_along(project, editor):
    rule = '---\npaths: ["src/**"]\n---\nRule'
    write(project, {"src/a.py": "1\n2\n3\n4\n", "src/CLAUDE.md": "x", ".claude/rules/r.md": rule})
    shown = editor.hover(project / "a.prompt.md", "@src/a‸.py#L2-3")
    assert "**Loads** lines 2–3" in shown
    assert "```python\n2\n3\n```" in shown
    assert "- `src/CLAUDE.md`" in shown
    assert "- `.claude/rules/r.md`" in shown


def test_a_folder_shows_its_listing(project, editor):
    touch(project, "src/a.py")
    assert "```text\na.py\n```" in editor.hover(project / "a.prompt.md", "@sr‸c/")
    assert "```text\na.py\n```" in editor.hover(project / "CLAUDE.md", "@sr‸c/")


@pytest.mark.parametrize("buffer", ["CLAUDE.md", "a.prompt.md", "claude.md"])
@pytest.mark.parametrize("target", [".env", "link.md", "private/a.md", "../outside/a.md"])
def test_never_shows_what_is_secret_denied_or_outside(project, editor, buffer, target):
    settings = {"permissions": {"deny": ["Read(private/**)"], "additionalDirectories": [".."]}}
    write(project, dict.fromkeys([".env", "private/a.md", "../outside/a.md"], "hush"))
    write(project, {".claude/settings.local.json": settings})
    (project / "link.md").symlink_to(".env")
    assert "hush" not in editor.hover(project / buffer, f"@‸{target}")


def test_previewed_text_stays_text(project, editor):
    name = "[a](b)`<i>.md"
    write(project, {name: "```\n````\n[x](command:evil) <img src=x>\r```````\n![y](z)"})
    html = MarkdownIt().render(editor.hover(project / "a.prompt.md", f'@"‸{name}"'))
    assert "command:evil" in html
    assert not any(tag in html for tag in ("<a ", "<img", "<i>"))


def test_a_config_entry_shows_its_folder(project, tmp_path, editor):
    touch(tmp_path, "shared/a.md")
    path = project / ".mulmoterminal.json"
    shown = editor.hover(path, '{"addDirs": ["../sh‸ared"]}')
    assert f"`{project.parent / 'shared'}`\n\n**Added**" in shown
    assert "```text\na.md\n```" in shown
    assert "Not added: no folder" in editor.hover(path, '{"addDirs": ["../go‸ne"]}')
    assert "shared" not in editor.hover(path, '{"addDirs": [".‸."]}')
    write(project, {".mulmoterminal.local.json": {"addDirs": []}})
    assert "`.mulmoterminal.local.json` wins" in editor.hover(path, '{"addDirs": ["../sh‸ared"]}')


def test_a_listing_is_sorted_and_a_range_has_its_own_size(project, editor):
    names = [f"{letter}.py" for letter in "aBcDeFgHij"]
    write(project, {f"src/{name}": "1234\n" * 1000 for name in reversed(names)})
    assert "\n".join(names) in editor.hover(project / "a.prompt.md", "@sr‸c/")
    assert "lines 2–3 · 9 bytes" in editor.hover(project / "a.prompt.md", "@src/a‸.py#L2-3")

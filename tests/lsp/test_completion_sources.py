"""Where completion looks, and what it leaves out."""

import os
import shutil

import psutil
import pytest

from repositories import commit, git
from waiting import eventually
from workspaces import touch, write


def offered(editor, path, query):
    return {item["label"]: item["detail"] for item in editor.complete(path, f"@{query}‸")}


@pytest.fixture
def search(project, start_editor):
    """Starts the server, once the test has written its files."""

    def start(roots=1, buffer="a.prompt"):
        editor = start_editor(project)
        editor.show(project / buffer, "")
        editor.wait(lambda: editor.indexed_folders() >= roots)
        return lambda query: offered(editor, project / buffer, query)

    return start


def test_an_added_folder_is_found_by_its_name(project, tmp_path, search):
    touch(tmp_path, "shared/lib/money.ts", "project/money.ts")
    write(project, {".mulmoterminal.json": {"addDirs": ["../shared"]}})
    find = search(roots=2)
    assert list(find("shared/money")) == list(find("sha/lib/mo")) == ["../shared/lib/money.ts"]
    assert next(iter(find("shared"))) == "../shared/"
    assert list(find("other/money")) == []


def test_files_that_git_tracks_are_offered_whatever_it_ignores(project, search):
    commit(project, {"dist/deep/note.md": "x", "note.log": "x", "gone.note": "x", "hid.note": "x"})
    write(project, {".gitignore": "dist\n*.log\n*.note\n", ".ignore": "hid.note\n"})
    touch(project, "dist/deep/note.new", "note.md")
    (project / "gone.note").unlink()
    find = search()
    assert set(find("note")) == {"note.md", "note.log", "dist/deep/note.md"}
    git(project, "add", "--force", "dist/deep/note.new")
    assert eventually(lambda: "dist/deep/note.new" in find("note"))


def test_files_in_a_linked_folder(project, tmp_path, search):
    touch(tmp_path, "library/deep/money.ts", "project/own/money.md")
    (project / "linked").symlink_to(tmp_path / "library")
    (project / "alias").symlink_to(project / "own")
    (project / "up").symlink_to(tmp_path)
    (tmp_path / "library/circle").symlink_to(tmp_path / "library")
    find = search()
    assert set(find("money")) == {"linked/deep/money.ts", "own/money.md"}
    assert list(find("alias/mon")) == ["alias/money.md"]
    touch(tmp_path, "library/deep/purse.ts")
    assert eventually(lambda: "linked/deep/purse.ts" in find("purse"))


@pytest.mark.parametrize(
    "files",
    [
        {"project/.ignore": "hidden\n"},
        {"project/.gitignore": "hidden\nnote.md\n", "project/.ignore": "!/note.md\n"},
        {"home/.config/git/ignore": "hidden\n"},
        {"home/.gitconfig": "[core]\nexcludesFile = ~/mine\n", "home/mine": "hidden\n"},
        {"project/.git/config": "[core]\nignorecase = true\n", "project/.gitignore": "HIDDEN/\n"},
    ],
    ids=["ignore", "ignore overrides git", "default excludes", "excludesFile", "ignorecase"],
)
def test_every_source_of_ignore_rules(project, tmp_path, search, files):
    touch(project, ".git/HEAD", "note.md", "hidden/note.md")
    write(tmp_path, files)
    assert list(search()("note")) == ["note.md"]


def test_a_change_to_gits_settings_is_followed(project, home, search):
    touch(project, ".git/HEAD", "note.md", "hidden/note.md")
    find = search()
    assert len(find("note")) == 2
    write(home, {".config/git/ignore": "hidden\n"})
    assert eventually(lambda: list(find("note")) == ["note.md"])


def test_ignored_files_are_offered_when_nothing_else_matches(project, search):
    write(project, {".gitignore": "build\n*.log\n"})
    touch(project, "build/deep/report.md", "build/plan.md", "run.log", "plan.md")
    find = search()
    assert eventually(lambda: find("report") == {"build/deep/report.md": "project, ignored"})
    assert list(find("run.l")) == ["run.log"]
    assert list(find("plan.md")) == ["plan.md"]


def test_a_plugins_own_folder(project, search):
    write(project, {"kit/.claude-plugin/plugin.json": {"name": "kit"}})
    touch(project, "kit/commands/go.md", "kit/docs/deep/guide.md", "other/guide.md")
    find, root = search(buffer="kit/commands/go.md"), "${CLAUDE_PLUGIN_ROOT}/"
    assert next(iter(find("${CLAUDE_PL"))) == root
    assert f"{root}docs/" in find(root)
    assert list(find(f"{root}guide")) == [f"{root}docs/deep/guide.md"]


def test_the_indexes_of_folders_outside_the_workspace_are_dropped(editor, tmp_path):
    def visit(numbers):
        for number in numbers:
            touch(tmp_path / str(number), ".git/HEAD", "CLAUDE.md", "guide.md")
            path = tmp_path / str(number) / "CLAUDE.md"
            assert eventually(lambda path=path: "guide.md" in offered(editor, path, "guide"))
            editor.hide(path)

    server = psutil.Process(editor.process.pid)
    visit(range(3))
    threads = server.num_threads()
    visit(range(3, 15))
    assert eventually(lambda: server.num_threads() < threads + 12)
    visit([0])


def test_a_workspace_folder_that_is_made_again(project, tmp_path, start_editor):
    touch(project, "old.md")
    editor = start_editor(project, cwd=tmp_path)
    shutil.rmtree(project)
    assert eventually(lambda: "old.md" not in offered(editor, project / "a.prompt", "old"))
    os.mkdir(project)
    touch(project, "docs/new.md")
    assert eventually(lambda: "docs/new.md" in offered(editor, project / "a.prompt", "new"))

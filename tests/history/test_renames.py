import pytest

from atref.files.disk import Disk
from atref.history.renames import renamed_to, was_tracked
from repositories import commit, git
from workspaces import write


def text(name):
    return "".join(f"Line {number} of {name}.\n" for number in range(20))


@pytest.fixture
def now(project):
    commit(project, {f"docs/{name}.md": text(name * 9) for name in "abc"})

    def where(name):
        found = renamed_to(Disk(), str(project / name))
        return found and found[len(str(project)) + 1 :]

    return where


def test_follows_a_chain_of_committed_edited_and_staged_renames(project, now):
    git(project, "mv", "docs/a.md", "設計 1.md")
    assert now("docs/a.md") == "設計 1.md"
    commit(project, {"設計 1.md": text("a" * 9) + "One more.\n"})
    commit(project, ["other.md"])
    git(project, "mv", "設計 1.md", "last.md")
    assert now("docs/a.md") == now("設計 1.md") == "last.md"
    (project / "last.md").unlink()
    assert now("docs/a.md") is None


def test_follows_a_folder_unless_it_was_split(project, now):
    git(project, "mv", "docs", "guide")
    commit(project)
    assert (now("docs"), now("docs/b.md")) == ("guide", "guide/b.md")
    write(project, ["x/", "y/"])
    git(project, "mv", "guide/a.md", "guide/b.md", "x")
    git(project, "mv", "guide/c.md", "y")
    assert (now("docs"), now("docs/c.md")) == (None, "y/c.md")


def test_follows_a_rename_on_a_merged_branch(project, now):
    git(project, "switch", "--create", "topic")
    git(project, "mv", "docs/a.md", "new.md")
    commit(project)
    git(project, "switch", "main")
    commit(project, ["other.md"])
    git(project, "merge", "--no-edit", "topic")
    assert now("docs/a.md") == "new.md"


def test_does_not_guess(project, now):
    commit(project, ["empty.md"])
    git(project, "rm", "docs/a.md", "docs/b.md", "docs/c.md", "empty.md")
    copies = dict.fromkeys(["one.md", "two.md"], text("a" * 9))
    named = dict.fromkeys(["x/b.md", "three.md"], text("b" * 9))
    commit(project, copies | named | {"unlike.md": "Something else.\n", "blank.md": ""})
    names = ("docs/a.md", "docs/b.md", "docs/c.md", "empty.md", "never.md")
    assert list(map(now, names)) == [None, "x/b.md", None, None, None]
    assert [was_tracked(Disk(), str(project / name)) for name in names[3:]] == [True, False]


@pytest.mark.parametrize("files", [[], [".git/"], {".git": "gitdir: gone"}, {".git/HEAD": "x"}])
def test_without_a_usable_repository_nothing_is_known(project, files):
    write(project, files)
    assert renamed_to(Disk(), str(project / "a.md")) is None

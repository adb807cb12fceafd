"""Git's own files, read as git reads them."""

import random

import pytest

from atref.files.disk import Disk
from atref.files.git_absence import why_absent
from atref.files.git_config import excludes_file, git_config
from atref.files.git_index import git_index
from repositories import commit, git
from workspaces import write


@pytest.mark.parametrize(
    "form", ["--index-version=2", "--index-version=4", "--split-index", "sha256"]
)
def test_lists_what_git_lists(project, form):
    rng, parts = random.Random(1), ["a", "a-b", "a0", "設計 書", "x" * 150, "😀"]
    names = {"/".join(rng.choices(parts, k=rng.randint(1, 4))) + ".md" for _ in range(80)}
    git(project, "init", f"--object-format={'sha256' if form == 'sha256' else 'sha1'}")
    commit(project, [*names, "a/b.md"])
    if form != "sha256":
        git(project, "update-index", form)
    write(project, ["later.md"])
    git(project, "add", "--intent-to-add", "later.md")
    index = git_index(Disk(), str(project))
    assert index.paths == sorted(git(project, "ls-files", "-z").split("\0")[:-1])
    assert [index.has(each) for each in ("a", "a/b.md", "a/b", "later")] == [1, 1, 0, 0]


def test_a_damaged_index_is_empty(project):
    commit(project, ["a.md", "b.md"])
    file = project / ".git/index"
    whole = file.read_bytes()
    for data in (b"", whole[:7], whole[:90], whole[:8] + b"\xff" * 4 + whole[12:]):
        file.write_bytes(data)
        assert not git_index(Disk(), str(project)).paths


def test_config_is_what_git_reads(project, home):
    git(project, "init")
    write(
        home,
        {
            ".gitconfig": '[Core] ignoreCase\r\n\texcludesFile = "~/my #1"\\\n.txt ; note\r\n'
            '[a "B.\\"c"]\n k = x\\ty # z\n[include]\npath = more\n'
            '[includeIf "gitdir:project/"]\npath = ~/here\n'
            '[includeIf "gitdir:~/work/"]\npath = ~/elsewhere\n',
            "more": "[b]\nk = more\nempty =",
            "here": "[b]\nk = here",
            "elsewhere": "[b]\nk = elsewhere",
        },
    )
    config = git_config(Disk(), str(project))
    for key in ("core.excludesfile", 'a.B."c.k', "b.k", "b.empty"):
        assert config[key] + "\n" == git(project, "config", key)
    assert config["b.k"] == "here" and config.flag("core.ignorecase")
    assert excludes_file(Disk(), str(project)) == str(home / "my #1.txt")


def test_a_config_that_includes_itself_ends(project):
    write(project, {".git/config": "[include]\npath = config\npath = config\n[a]\nb = c"})
    assert git_config(Disk(), str(project))["a.b"] == "c"


def test_a_submodule_is_absent_until_it_is_checked_out(project, tmp_path):
    commit(tmp_path / "library", ["a.md"])
    commit(tmp_path / "origin")
    git(tmp_path / "origin", "submodule", "add", tmp_path / "library", "vendor/lib")
    commit(tmp_path / "origin")
    git(project, "clone", tmp_path / "origin", ".")
    assert "submodule `vendor/lib`" in why_absent(Disk(), str(project / "vendor/lib/x/gone.md"))
    assert why_absent(Disk(), str(project / "vendor/library.md")) is None
    git(project, "submodule", "update", "--init")
    assert why_absent(Disk(), str(project / "vendor/lib/x/gone.md")) is None


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_a_sparse_checkout_hides_only_what_it_leaves_out(project, index):
    commit(project, ["docs/deep/a.md", "src/a.py"])
    git(project, "sparse-checkout", "set", "--cone", index, "src")
    names = ("docs/deep/a.md", "docs", "src/gone.py", "gone/a.md")
    assert [bool(why_absent(Disk(), str(project / name))) for name in names] == [1, 1, 0, 0]

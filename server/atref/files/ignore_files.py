"""Which ignore files govern a path, and what they say."""

import os
from collections.abc import Iterable

from atref.files.disk import Disk
from atref.files.git import git_root
from atref.files.git_folders import git_folders
from atref.files.ignore import Scope
from atref.files.paths import ancestors, is_within

GITIGNORE = ".gitignore"
MAX_IGNORE_FILE_BYTES = 1 << 20


def is_git_ignored(disk: Disk, path: str) -> bool:
    """Whether the nearest repository's ignore files exclude `path`, which need not exist."""
    is_dir = disk.is_folder(path) and not disk.is_link(path)
    return inherited_scope(disk, path, is_dir) is None


def inherited_scope(disk: Disk, path: str, is_dir: bool = True) -> Scope | None:
    """The scope that `path` gets from the repository above it; None when that excludes it."""
    known, parent = disk.ignore_scopes, os.path.dirname(path)
    if parent not in known:
        folders = folders_from_git_root(disk, path)
        if not folders:
            return Scope()
        for above, folder in zip([None, *folders], folders, strict=False):
            if folder not in known:
                scope = _entered(known[above], folder, is_dir=True) if above else Scope()
                files = ignore_files(disk, folder, is_git_root=not above)
                known[folder] = scope and scope.extended(read_patterns(disk, files))
    return _entered(known[parent], path, is_dir) if parent != path else Scope()


def _entered(around: Scope | None, path: str, is_dir: bool) -> Scope | None:
    name = os.path.basename(path)
    return None if not around or around.excluded((name,), is_dir) else around.enter(name)


def folders_from_git_root(disk: Disk, path: str) -> list[str]:
    """The folders above `path`, from the nearest git root down. Empty outside a repository."""
    parent = os.path.dirname(path)
    root = git_root(disk, parent) if parent != path else None
    return [up for up in ancestors(parent) if is_within(up, root)][::-1] if root else []


def ignore_files(disk: Disk, folder: str, is_git_root: bool) -> list[str]:
    """Where `folder` may keep patterns, weakest first."""
    own = os.path.join(folder, GITIGNORE)
    if not is_git_root:
        return [own]
    return [os.path.join(git_folders(disk, folder).common, "info", "exclude"), own]


def read_patterns(disk: Disk, files: Iterable[str]) -> list[str]:
    """The saved lines of those `files` that can be read."""
    return [line for file in files for line in _text(disk, file).split("\n") if line]


def _text(disk: Disk, file: str) -> str:
    # Git does not follow a linked .gitignore either.
    is_refused = os.path.basename(file) == GITIGNORE and disk.is_link(file)
    if is_refused or disk.entry(file).size > MAX_IGNORE_FILE_BYTES:
        return ""
    return disk.saved_text(file) or ""

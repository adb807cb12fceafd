"""Listing folders as git sees them."""

import os
from collections.abc import Callable, Iterator

from atref.files.ignore import Scope, ignore_files, inherited_scope, read_patterns
from atref.files.system import LOCAL

_WORKTREES = "worktrees"


def list_folder(folder: str) -> tuple[list[str], list[str], list[str]]:
    """The names of the files, folders and links to folders in `folder`; none if it is unreadable.

    Whatever is not a folder counts as a file.
    """
    try:
        return LOCAL.listing(folder)
    except OSError:
        return [], [], []


def take_ignore_files(
    folder: str, files: list[str], folders: list[str], links: list[str]
) -> tuple[list[str], bool]:
    """Remove `.git` from a listing; give the folder's ignore files, and if it is a git root."""
    for names in (files, folders, links):
        if ".git" in names:
            names.remove(".git")
            return ignore_files(folder, is_git_root=True), True
    return ignore_files(folder, is_git_root=False) if ".gitignore" in files else [], False


def starting_scope(root: str) -> Scope:
    """The scope that `root` inherits. Whoever opens an ignored folder means to see inside it."""
    return inherited_scope(root) or Scope()


def is_broad(folder: str) -> bool:
    """Whether `folder` is a file system's root, the home folder or above it."""
    real = os.path.normcase(os.path.join(os.path.realpath(folder), ""))
    home = os.path.normcase(os.path.join(os.path.realpath(os.path.expanduser("~")), ""))
    return home.startswith(real) or os.path.dirname(real) == real


def find_files(root: str, wanted: Callable[[str], object]) -> Iterator[str]:
    """The files under `root` whose base name is `wanted`, ignored or not.

    Ignored folders and `node_modules` are not entered, but everything in a `.claude` folder is,
    save that `.claude/worktrees` holds whole checkouts and is walked like any project.
    """
    _, claude, below = os.path.join(root, "").rpartition(f"{os.sep}.claude{os.sep}")
    if claude and not below.startswith(_WORKTREES + os.sep):
        yield from _find_everywhere(root, wanted)
        return
    pending = [(os.path.join(root, ""), starting_scope(root))]
    while pending:
        folder, scope = pending.pop()
        files, folders, links = list_folder(folder)
        for name in filter(wanted, files):
            yield folder + name
        if ".claude" in folders or ".claude" in links:
            yield from _find_everywhere(folder + ".claude", wanted)
        if folders:
            sources, is_git_root = take_ignore_files(folder, files, folders, links)
            if sources:
                scope = (Scope() if is_git_root else scope).extended(read_patterns(sources))
            ignored = scope.excluded(folders, is_dir=True)
            for name in folders:
                if name not in ignored and name not in (".claude", "node_modules"):
                    pending.append((folder + name + os.sep, scope.enter(name)))


def _find_everywhere(root: str, wanted: Callable[[str], object]) -> Iterator[str]:
    """Follow links too, but visit each folder once, and by a real path where there is one."""
    above = os.path.realpath(os.path.dirname(root))
    seen = {above}
    # A link to a folder that holds the project would bring in the project again, or the whole disk.
    while (above := os.path.dirname(above)) not in seen:
        seen.add(above)
    pending = [root]
    linked: list[str] = []
    while pending or linked:
        folder = (pending or linked).pop()
        if (real := os.path.realpath(folder)) in seen:
            continue
        seen.add(real)
        files, folders, links = list_folder(folder)
        for name in filter(wanted, files):
            yield os.path.join(folder, name)
        is_real_claude = os.path.basename(folder) == ".claude" and not os.path.islink(folder)
        if folder == root and is_real_claude and _WORKTREES in folders:
            folders.remove(_WORKTREES)
            yield from find_files(os.path.join(folder, _WORKTREES), wanted)
        pending += [os.path.join(folder, name) for name in folders if name != ".git"]
        linked += [os.path.join(folder, name) for name in sorted(links, reverse=True)]

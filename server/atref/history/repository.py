"""Opening a repository, and finding a revision in it."""

import pygit2
from pygit2.enums import Option, RepositoryOpenFlag

from atref.files.disk import Disk
from atref.files.git_folders import git_folders

# Git refuses another user's repository because it would run what the config names. Reading
# objects runs nothing, and in a container the checkout is often another user's.
pygit2.option(Option.SET_OWNER_VALIDATION, False)

GIT_ERRORS = (pygit2.GitError, KeyError, ValueError, OSError)
"""What pygit2 makes of libgit2's errors."""


class NoHistory(Exception):
    """The message is one line for the user."""


def open_repository(disk: Disk, root: str) -> pygit2.Repository:
    folders = git_folders(disk, root)
    if not all(map(disk.is_folder, folders)):
        raise NoHistory(f"the git folder of {root} is gone")
    try:
        return pygit2.Repository(folders.private, RepositoryOpenFlag.NO_SEARCH)
    except GIT_ERRORS as error:
        raise NoHistory(f"the repository at {root} cannot be read ({error})") from error


def find_tree(repository: pygit2.Repository, revision: str) -> pygit2.Tree | None:
    """None for the HEAD of a branch with no commit yet. `A...B` is where the two parted."""
    try:
        if revision in ("HEAD", "@") and repository.head_is_unborn:
            return None
        if "..." not in revision:
            return _commit(repository, revision).tree
        ours, _, theirs = revision.partition("...")
        ends = (_commit(repository, each or "HEAD").id for each in (ours, theirs))
        if base := repository.merge_base(*ends):
            return repository[base].peel(pygit2.Tree)
        raise NoHistory(_lacks(repository, "commit that both have"))
    except GIT_ERRORS as error:
        raise NoHistory(_lacks(repository, "such revision")) from error


def _commit(repository: pygit2.Repository, revision: str) -> pygit2.Commit:
    return repository.revparse_single(revision).peel(pygit2.Commit)


def _lacks(repository: pygit2.Repository, what: str) -> str:
    if repository.is_shallow:
        return f"this shallow clone has no {what}. Fetch it, as with `git fetch --unshallow`"
    return f"this repository has no {what}"

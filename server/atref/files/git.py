"""Where a git checkout starts. Git itself is never run, as a repository's config can run code."""

import os

from atref.files.disk import Disk
from atref.files.paths import ancestors


def git_root(disk: Disk, folder: str) -> str | None:
    return next((up for up in ancestors(folder) if disk.exists(os.path.join(up, ".git"))), None)


def main_checkout(disk: Disk, root: str) -> str:
    """The checkout that a worktree belongs to; for any other git root, itself."""
    marker = os.path.join(root, ".git")
    private = _pointer(disk, marker, "gitdir:")
    common = private and _pointer(disk, os.path.join(private, "commondir"))
    # The main checkout must point back, or any folder could claim its approvals.
    if private and common and os.path.dirname(private) == os.path.join(common, "worktrees"):
        is_acknowledged = _pointer(disk, os.path.join(private, "gitdir")) == disk.real(marker)
        if is_acknowledged and os.path.basename(common) == ".git":
            return os.path.dirname(common)
    return root


def _pointer(disk: Disk, file: str, prefix: str = "") -> str | None:
    target = (disk.text(file, 4096) or "").removeprefix(prefix).strip()
    return disk.real(os.path.join(os.path.dirname(file), target)) if target else None

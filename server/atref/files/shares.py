"""Network shares. Merely looking at a path on one makes Windows send credentials to its host.

So only a share that the user has chosen is read, never one that a file or a link names.
"""

import os

from atref.files.paths import is_network

_chosen: dict[str, str] = {}
r"""Such as `\\NAS\Team`, by their names in lower case."""


def admit(path: str) -> None:
    """Allow the share, if any, of a path that the user opened."""
    if is_network(path) and (share := _share(path)):
        _chosen.setdefault(share.lower(), share)


def is_foreign(path: str) -> bool:
    """Whether a path is on a share that must be left alone."""
    return is_network(path) and _share(path).lower() not in _chosen


def root_name(root: str) -> str:
    """One spelling for each drive and each share."""
    drive = _share(root)
    return _chosen.get(drive.lower(), drive.upper()) + os.sep if drive else root


def _share(path: str) -> str:
    return os.path.splitdrive(os.path.normpath(path))[0]

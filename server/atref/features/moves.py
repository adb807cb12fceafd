"""Files and folders that are about to move."""

from collections.abc import Mapping

from atref.files.paths import ancestors

Moves = Mapping[str, str]
"""New paths by old ones."""


def moved(path: str, moves: Moves) -> str:
    old = next((up for up in ancestors(path) if up in moves), None)
    return path if old is None else moves[old] + path[len(old) :]

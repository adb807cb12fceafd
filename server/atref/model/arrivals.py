"""The memory that joins a conversation when files come into play."""

from collections.abc import Iterable
from typing import NamedTuple

from atref.claude.memory_files import matching_pattern
from atref.model.memory import Memory, MemoryFile


class Arrival(NamedTuple):
    file: MemoryFile
    """If it has a `parent`, that file imports it."""
    path: str
    """The file that was read or mentioned."""
    pattern: str | None
    """The entry of `paths` that matches. None if `path` only lies in the memory's `folder`."""

    @property
    def folder(self) -> str:
        """The folder whose memory this is. A `pattern` is relative to it."""
        return self.file.root.owner


def arrivals(
    launch: Memory, mentioned: Iterable[str] = (), read: Iterable[str] = ()
) -> list[Arrival]:
    """What a prompt's files bring along, and then those that Claude reads. Each comes once."""
    project = launch.project
    readable = [path for path in read if not project.deny.denial(path, project.disk.real(path))]
    found: dict[str, Arrival] = {}
    for path in (*mentioned, *readable):
        for file in launch.along_with(path):
            pattern = matching_pattern(file.patterns, file.root.owner, path)
            found.setdefault(file.real, Arrival(file, path, pattern))
    return list(found.values())

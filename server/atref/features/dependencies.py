"""What a set of findings depends on, so that only a change to that makes them stale."""

import os
from collections.abc import Iterable

from atref.files.disk import Disk
from atref.files.paths import caseless
from atref.files.system import Kind


class Dependencies:
    def __init__(self, disk: Disk | None = None) -> None:
        consulted = disk.consulted if disk else {}
        self.folders = {f for f in disk.listed if disk.is_folder(f)} if disk else set()
        """The ones to watch."""
        self._listed = set(map(caseless, self.folders))
        self._paths: set[str] = set()
        for path in consulted:
            folder, name = os.path.split(path)
            parent = consulted.get(folder)
            if parent and parent.kind is Kind.FOLDER:
                self.folders.add(parent.real)
                self._paths.add(caseless(os.path.join(parent.real, name) if name else parent.real))

    def are_touched_by(self, changed: Iterable[str]) -> bool:
        return any(
            path in self._paths
            or os.path.dirname(path) in self._listed
            or path.endswith(".gitignore")
            for path in map(caseless, changed)
        )

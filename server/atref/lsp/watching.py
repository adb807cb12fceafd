"""Watches what the findings depend on, as some editors report no change of a file."""

from atref.features.dependencies import Dependencies
from atref.files.watch import Watcher
from atref.lsp.server import Server
from atref.model.snapshot import Snapshot


class Watching:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._dependencies: dict[str, Dependencies] = {}
        self._watcher: Watcher | None = None

    def follow(self, key: str, snapshot: Snapshot) -> None:
        """All that the snapshot has looked at, instead of what `key` stood for before."""
        self._dependencies[key] = Dependencies(snapshot)
        server = self._server
        self._watcher = self._watcher or Watcher(
            server.files_changed, trees=lambda: server.setup.folders
        )
        self._watcher.watch(key, self._dependencies[key].folders)

    def is_touched_by(self, path: str) -> bool:
        return any(each.are_touched_by(path) for each in self._dependencies.values())

    def close(self) -> None:
        if self._watcher:
            self._watcher.close()

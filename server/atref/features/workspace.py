"""What an editor has open, and the index of its folders."""

import os
import time
from collections.abc import Iterator

from atref.claude.project import Project
from atref.features.buffers import Buffer as Buffer
from atref.features.buffers import Buffers
from atref.files.disk import Disk
from atref.files.paths import is_within
from atref.files.walk import is_broad
from atref.index.index import Index
from atref.model.documents import Document
from atref.model.setup import Setup
from atref.model.snapshot import Snapshot
from atref.model.survey import discover, survey

# A first search waits this long after indexing starts, so that a small project is complete.
_HEAD_START_SECONDS = 0.3


class Workspace:
    def __init__(self, setup: Setup, index: Index) -> None:
        self.index = index
        self.buffers = Buffers()
        self.setup = setup._replace(open_files=self.buffers)
        self._indexing_since: dict[str, float] = {}

    def overlay(self) -> dict[str, str]:
        return self.buffers.overlay()

    def snapshot(self, seen_from: str | None = None) -> Snapshot:
        return Snapshot(self.setup, Disk(self.buffers.overlay(seen_from)))

    def start_indexing(self, root: str, project: Project) -> None:
        self.index.ensure(root, project.settings.respects_gitignore)
        self._indexing_since.setdefault(root, time.monotonic())

    def stop_indexing(self, root: str) -> None:
        self.index.drop(root)
        self._indexing_since.pop(root, None)

    def search(self, root: str, query: str, limit: int) -> Iterator[tuple[str, float]]:
        """Absolute paths and their scores."""
        self._give_head_start(root)
        for match in self.index.search(root, query, limit):
            yield os.path.normpath(os.path.join(root, match.path)), match.score

    def find(self, folder: str, name: str) -> list[str]:
        """The indexed files of one name below a folder."""
        root = next((each for each in self._indexing_since if is_within(folder, each)), None)
        if root is None:
            return []
        self._give_head_start(root)
        paths = (os.path.normpath(os.path.join(root, p)) for p in self.index.named(root, name))
        return [path for path in paths if is_within(path, folder)]

    def documents(self, snapshot: Snapshot) -> Iterator[Document]:
        """Every document there is, each file once."""
        seen: set[str] = set()
        opened = filter(None, map(snapshot.document, list(self.buffers)))
        others = (
            document
            for folder in self.folders_to_survey()
            for document in survey(snapshot, folder, discover(snapshot, folder))
        )
        for document in (*others, *opened):
            if (real := snapshot.disk.real(document.path)) not in seen:
                seen.add(real)
                yield document

    def folders_to_survey(self) -> list[str]:
        """A home folder or a disk holds too much that is none of this workspace's business."""
        return [folder for folder in self.setup.folders if not is_broad(folder)]

    def _give_head_start(self, root: str) -> None:
        left = self._indexing_since[root] + _HEAD_START_SECONDS - time.monotonic()
        self.index.wait(root, max(left, 0))

"""The documents that `atref check` was asked about."""

import os
from collections.abc import Iterator, Sequence
from functools import cache, partial

from atref.files.paths import is_within
from atref.model.documents import Document
from atref.model.import_graph import import_graph
from atref.model.setup import Setup
from atref.model.snapshot import Snapshot
from atref.model.survey import discover, personal_documents, survey


class Selection:
    def __init__(
        self, setup: Setup, folders: Sequence[str], files: Sequence[str], with_personal: bool
    ) -> None:
        self.setup = setup
        self.passed_over: set[str] = set()
        """Named files that mean nothing to Claude Code."""
        self._folders = folders
        self._files = files
        self._with_personal = with_personal
        first = Snapshot(setup)
        self._discover = cache(partial(discover, first))
        self._importers = cache(
            lambda root: import_graph(survey(first, root, self._discover(root)))
        )

    def documents(self, snapshot: Snapshot) -> list[Document]:
        by_real: dict[str, Document] = {}
        for document in self._all(snapshot):
            by_real.setdefault(snapshot.disk.real(document.path), document)
        return sorted(by_real.values(), key=lambda document: document.path)

    def may_write(self, real: str) -> bool:
        bounds = [*self._folders, *map(os.path.dirname, self._files)]
        if any(is_within(file, self.setup.working_folder) for file in self._files):
            bounds.append(self.setup.working_folder)
        return any(is_within(real, folder) for folder in bounds)

    def _all(self, snapshot: Snapshot) -> Iterator[Document]:
        for folder in self._folders:
            yield from survey(snapshot, folder, self._discover(folder))
        if self._with_personal:
            yield from personal_documents(snapshot, self.setup.folders[0])
        for path in self._files:
            document = snapshot.document(path)
            if document is None:
                # Only a survey shows whether some nested memory file imports it.
                importers = self._importers(snapshot.projects.root_of(path))
                informed = Snapshot(snapshot.setup._replace(importers=importers), snapshot.disk)
                document = informed.document(path)
            if document:
                yield document
            else:
                self.passed_over.add(path)

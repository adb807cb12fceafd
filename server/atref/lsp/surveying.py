"""Finds and checks the files of the workspace folders that are not open."""

import asyncio
import os

from atref.files.paths import is_within
from atref.lsp.checking import GuardedSnapshot, in_slices
from atref.lsp.log import guard, log
from atref.lsp.publisher import Publisher
from atref.lsp.server import Server
from atref.model.import_graph import import_graph
from atref.model.snapshot import Snapshot
from atref.model.survey import discover, may_be_document, survey

# Sifting more would keep requests waiting, while looking at everything again is done in a thread.
_MAX_SIFTED_CHANGES = 500
_INDEXING_SECONDS = 5


class Surveyor:
    def __init__(self, server: Server, publisher: Publisher) -> None:
        self._server = server
        self._publisher = publisher
        self._discovered: dict[str, set[str]] = {}

    def forget(self, folder: str | None = None) -> None:
        """Have a folder, or every one, searched again."""
        self._discovered = {k: v for k, v in self._discovered.items() if folder not in (k, None)}

    def note_changes(self, paths: set[str]) -> bool:
        """Whether there may be new files to check."""
        if len(paths) > _MAX_SIFTED_CHANGES:
            self.forget()
            return True
        snapshot, is_touched = Snapshot(self._server.setup), False
        for folder, known in list(self._discovered.items()):
            inside = (path for path in paths if path not in known and is_within(path, folder))
            if any(_may_bring_documents(snapshot, folder, path) for path in inside):
                self.forget(folder)
                is_touched = True
        return is_touched

    async def check(self, snapshot: GuardedSnapshot) -> dict[str, str]:
        """Publishes the findings, and returns the import graph."""
        files, seen, importers = self._server.files, set[str](), dict[str, str]()
        for folder in files.folders_to_survey():
            with guard(folder):
                files.start_indexing(folder, snapshot.projects.of_folder(folder))
                found = await self._documents_in(folder)
                async for each in in_slices(survey(snapshot, folder, sorted(found))):
                    importers |= import_graph([each])
                    is_due = each.path not in seen and each.path not in files.buffers
                    if is_due and not self._goes_with_inner_folder(each.path, folder):
                        seen.add(each.path)
                        self._publisher.publish(each.path, each.text, snapshot.findings(each))
        self._publisher.keep_only(seen | files.buffers.keys())
        return importers

    async def _documents_in(self, folder: str) -> set[str]:
        if folder not in self._discovered:
            if not self._server.files.index.wait(folder, 0):
                # The end of indexing cuts this short, and has the folder searched anew anyway.
                await asyncio.sleep(_INDEXING_SECONDS)
            found = await asyncio.to_thread(discover, Snapshot(self._server.setup), folder)
            log.debug("Found %d files to check in %s", len(found), folder)
            self._discovered[folder] = set(found)
        return self._discovered[folder]

    def _goes_with_inner_folder(self, path: str, folder: str) -> bool:
        others = self._server.setup.folders
        return any(is_within(path, other) and len(other) > len(folder) for other in others)


def _may_bring_documents(snapshot: Snapshot, folder: str, path: str) -> bool:
    is_steering = os.path.basename(path) in (".gitignore", ".claude", ".claude-plugin")
    return is_steering or (may_be_document(snapshot, folder, path) and os.path.lexists(path))

"""Keeps the findings of open and unopened files current."""

import asyncio
import os
import time
from collections.abc import AsyncIterator, Iterable
from contextlib import suppress
from typing import TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from atref.features.dependencies import Dependencies
from atref.features.path_suggestions import search_roots
from atref.files.paths import is_within
from atref.files.watch import Watcher
from atref.lsp.addresses import Positions
from atref.lsp.server import Server, log
from atref.model.documents import Document, TextDocument
from atref.model.import_graph import import_graph
from atref.model.snapshot import Snapshot
from atref.model.survey import discover, may_be_document, survey
from atref.rules.check import check
from atref.rules.finding import Finding

T = TypeVar("T")
DEBOUNCE_SECONDS = 0.075
_HOLD_SECONDS = 1.2
_SURVEY_DELAY_SECONDS = 0.3
_SLICE_SECONDS = 0.005
# Sifting more would keep requests waiting, while looking at everything again is done in a thread.
_MAX_SIFTED_CHANGES = 500
_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "info": types.DiagnosticSeverity.Information,
}


def as_diagnostic(finding: Finding, positions: Positions) -> types.Diagnostic:
    return types.Diagnostic(
        range=positions.range(finding.start, finding.end),
        message=finding.message,
        severity=_SEVERITIES[finding.severity],
        code=finding.rule.name,
        source="atref",
    )


class Publisher:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._published: dict[str, list[types.Diagnostic]] = {}
        self._edited: dict[str, None] = {}
        """Buffers that are owed an answer even if it is the same as the last."""
        self._cursor: tuple[str, int] | None = None
        self._discovered: dict[str, set[str]] = {}
        self._dependencies: dict[str, Dependencies] = {}
        self._watcher: Watcher | None = None
        self._pass: asyncio.Task[None] | None = None
        self._is_surveying = False
        self._is_stale = False

    def edited(self, path: str, delay: float, typing_at: int | None = None) -> None:
        self._edited[path] = None
        self._cursor = None if typing_at is None else (path, typing_at)
        self._restart(delay)

    def refresh(self) -> None:
        """Unlike an edit this never cuts a pass short, so a stream of changes starves nothing."""
        if self._pass and not self._pass.done() and not self._is_surveying:
            self._is_stale = True
        else:
            self._restart(0)

    def start_over(self) -> None:
        self._discovered.clear()
        self.refresh()

    def note_changes(self, paths: set[str]) -> None:
        if len(paths) > _MAX_SIFTED_CHANGES:
            self.start_over()
            return
        snapshot, is_touched = Snapshot(self._server.setup), False
        for folder, known in list(self._discovered.items()):
            inside = (path for path in paths if path not in known and is_within(path, folder))
            if any(_may_bring_documents(snapshot, folder, path) for path in inside):
                del self._discovered[folder]
                is_touched = True
        if is_touched or any(each.are_touched_by(paths) for each in self._dependencies.values()):
            self.refresh()

    def note_indexing(self, root: str, _paths: int, is_done: bool) -> None:
        """A file that was created while indexing ran is never reported as a change."""
        if is_done and root in self._server.files.folders_to_survey():
            self._discovered.pop(root, None)
            self.refresh()

    def close(self) -> None:
        if self._watcher:
            self._watcher.close()

    def _restart(self, delay: float) -> None:
        if self._pass:
            self._pass.cancel()
        self._is_surveying = False
        self._pass = self._server.spawn(self._run(delay))

    async def _run(self, delay: float) -> None:
        await asyncio.sleep(delay)
        is_held, self._is_stale = False, True
        while self._is_stale:
            self._is_stale = False
            is_held = await self._check_open_files()
        self._is_surveying = True
        await asyncio.sleep(_SURVEY_DELAY_SECONDS)
        self._server.spawn(self._announce())
        await self._check_other_files()
        if is_held:
            await asyncio.sleep(_HOLD_SECONDS - _SURVEY_DELAY_SECONDS)
            self._cursor = None
            self._restart(0)

    async def _check_open_files(self) -> bool:
        """Whether a finding was held back, as its reference is still being typed."""
        editor, is_held = self._server.files, False
        snapshot = editor.snapshot()
        editor.setup.servers.review(snapshot.projects.at)
        documents = []
        async for path in _in_slices([*dict.fromkeys([*self._edited, *editor.buffers])]):
            document, findings = _checked(snapshot, path)
            cursor = self._cursor[1] if self._cursor and self._cursor[0] == path else -1
            shown = [each for each in findings if not _is_being_typed(document, each, cursor)]
            is_held |= len(shown) < len(findings)
            self._publish(path, document, shown, is_owed=path in self._edited)
            self._edited.pop(path, None)
            documents.append(document)
        for document in documents:
            if isinstance(document, TextDocument):
                for root in search_roots(snapshot, document):
                    editor.start_indexing(root, document.project)
        self._depend_on("open", snapshot)
        return is_held

    async def _check_other_files(self) -> None:
        editor, seen = self._server.files, set[str]()
        snapshot, importers = editor.snapshot(), dict[str, str]()
        for folder in editor.folders_to_survey():
            editor.start_indexing(folder, snapshot.projects.of_folder(folder))
            if folder not in self._discovered:
                found = await asyncio.to_thread(discover, Snapshot(editor.setup), folder)
                self._discovered[folder] = set(found)
            async for each in _in_slices(
                survey(snapshot, folder, sorted(self._discovered[folder]))
            ):
                importers |= import_graph([each])
                # With nested workspace folders, a file goes with the innermost.
                is_ours = not any(
                    is_within(each.path, other) and len(other) > len(folder)
                    for other in editor.setup.folders
                )
                if is_ours and each.path not in seen and each.path not in editor.buffers:
                    seen.add(each.path)
                    self._publish(each.path, *_checked(snapshot, each.path, each))
        for path in self._published.keys() - seen - editor.buffers.keys():
            self._publish(path, None, [])
        self._depend_on("other", snapshot)
        before, editor.setup = editor.setup.importers, editor.setup._replace(importers=importers)
        if any(importers.get(p) != before.get(p) for p in editor.overlay()):
            self.refresh()

    def _publish(
        self, path: str, document: Document | None, findings: list[Finding], is_owed: bool = False
    ) -> None:
        server = self._server
        positions = server.positions(document.text if document and findings else "")
        diagnostics = [as_diagnostic(finding, positions) for finding in findings]
        if diagnostics == self._published.get(path, []) and not (is_owed and document):
            return
        self._published[path] = diagnostics
        if not diagnostics:
            del self._published[path]
        uri = server.addresses.uri(path)
        is_open = path in server.files.buffers
        version = server.workspace.get_text_document(uri).version if is_open else None
        params = types.PublishDiagnosticsParams(uri, diagnostics, version)
        server.text_document_publish_diagnostics(params)

    def _depend_on(self, key: str, snapshot: Snapshot) -> None:
        self._dependencies[key] = Dependencies(snapshot.disk)
        self._watcher = self._watcher or Watcher(self._server.files_changed)
        self._watcher.watch(key, self._dependencies[key].folders)

    async def _announce(self) -> None:
        server = self._server
        server.protocol.notify("atref/contextChanged", {})
        with suppress(JsonRpcException):
            if server.supports("workspace.inlay_hint.refresh_support"):
                await server.workspace_inlay_hint_refresh_async(None)
            if server.supports("workspace.code_lens.refresh_support"):
                await server.workspace_code_lens_refresh_async(None)


def _checked(
    snapshot: Snapshot, path: str, document: Document | None = None
) -> tuple[Document | None, list[Finding]]:
    """A fault of atref's own in one file must not cost the others their findings."""
    try:
        document = document or snapshot.document(path)
        return document, check(snapshot, document) if document else []
    except Exception:
        log.exception("Checking %s failed", path)
        return None, []


def _is_being_typed(document: Document | None, finding: Finding, cursor: int) -> bool:
    if not document or not finding.start < cursor:
        return False
    between = document.text[finding.end : cursor]
    return len(between) < 3 and between == between.strip()


def _may_bring_documents(snapshot: Snapshot, folder: str, path: str) -> bool:
    is_steering = os.path.basename(path) in (".gitignore", ".claude", ".claude-plugin")
    return is_steering or (may_be_document(snapshot, folder, path) and os.path.lexists(path))


async def _in_slices(items: Iterable[T]) -> AsyncIterator[T]:
    """Pauses now and then, so that requests are answered in between."""
    due = time.monotonic() + _SLICE_SECONDS
    for item in items:
        yield item
        if time.monotonic() > due:
            await asyncio.sleep(0.002)
            due = time.monotonic() + _SLICE_SECONDS

"""The model's view of a running session, and its findings as they are told."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import chain, islice
from typing import NamedTuple

from atref.claude.project import Project
from atref.claude.user import current_user
from atref.files.disk import chosen
from atref.files.shares import admit
from atref.hooks.folders import Folders
from atref.model.documents import Document
from atref.model.server_access import ServerAccess
from atref.model.setup import Setup
from atref.model.snapshot import Snapshot
from atref.rules.check import check
from atref.rules.finding import FileFinder, Finding
from atref.syntax.lines import LineIndex

_MAX_FIXES = 3


class Found(NamedTuple):
    document: Document
    finding: Finding
    find: FileFinder

    @property
    def text(self) -> str:
        return self.document.text[self.finding.start : self.finding.end]

    @property
    def key(self) -> tuple[str, str, str]:
        """The same after lines above it come or go."""
        return self.document.path, self.finding.rule.name, self.text

    @property
    def place(self) -> str:
        line = LineIndex(self.document.text).position(self.finding.start)[0] + 1
        return f"{self.document.project.shorten(self.document.path)}:{line}"

    def fix_titles(self) -> list[str]:
        return [fix.title for fix in islice(self.finding.fixes(self.find), _MAX_FIXES)]


class Session:
    def __init__(self, folders: Folders, list_files: Callable[[str], Iterable[str]]) -> None:
        """`list_files` gives the paths that may have a base name, for fixes to guess from."""
        start = chosen(folders.start)
        for folder in chain(folders.add_dirs, folders.plugin_dirs):
            admit(folder)
        servers = ServerAccess(is_enabled=False)
        self.snapshot = Snapshot(
            Setup(
                current_user(),
                servers,
                start,
                [start],
                start,
                folders.add_dirs,
                folders.plugin_dirs,
            )
        )
        self.project: Project = self.snapshot.projects.of_folder(start)
        self._unsound_rules = folders.unsound_rules
        self._list_files = cache(lambda name: list(dict.fromkeys(list_files(name))))

    def findings(self, document: Document) -> Iterator[Found]:
        for finding in check(self.snapshot, document):
            if finding.rule.name not in self._unsound_rules:
                yield Found(document, finding, self._find)

    def _find(self, _folder: str, name: str) -> list[str]:
        return [path for path in self._list_files(name) if os.path.basename(path) == name]

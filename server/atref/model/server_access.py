"""Which MCP servers may be reached, and from which folder they start."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from atref.claude.project import Project
from atref.claude.server_entry import ServerEntry
from atref.resources.approvals import Approvals
from atref.resources.pool import Launch, Pool
from atref.resources.types import Content, Listing, Status

if TYPE_CHECKING:
    from concurrent.futures import Future

_OFF = Listing(Status.NOT_CONNECTED, "atref is not connected to MCP servers.")
_UNAPPROVED = Listing(
    Status.NOT_APPROVED, "This project's server is not approved yet. Run `atref trust`."
)


class ServerAccess:
    def __init__(
        self, is_enabled: bool, wait: float = 0, on_change: Callable[[], None] = lambda: None
    ) -> None:
        self.is_enabled = is_enabled
        self.approvals = Approvals()
        self._wait = wait
        self._pool = Pool(on_change)
        self._launched: dict[tuple[str, str], Launch] = {}

    def awaits_approval(self, project: Project, entry: ServerEntry) -> bool:
        # Through the disk, so that whoever watches it learns of a new or lost approval.
        project.disk.exists(self.approvals.path)
        return (
            self.is_enabled
            and entry.scope == "project"
            and not self.approvals.is_approved(project.start, entry)
        )

    def listing(self, project: Project, entry: ServerEntry, may_start: bool = True) -> Listing:
        if self.awaits_approval(project, entry):
            return _UNAPPROVED
        key = (project.start, entry.name)
        if not self.is_enabled or not (may_start or key in self._launched):
            return _OFF
        self._launched[key] = launch = self._launch(project, entry)
        return self._pool.listing(launch, self._wait)

    def read(self, project: Project, entry: ServerEntry, uri: str) -> Future[Content]:
        """Only for a server whose listing had the URI."""
        return self._pool.read(self._launched[project.start, entry.name], uri)

    def review(self, project_at: Callable[[str], Project]) -> None:
        """Close the servers whose entry has changed or gone, or has lost its approval."""
        for (start, name), launch in list(self._launched.items()):
            project = project_at(start)
            entry = project.servers.enabled.get(name)
            is_allowed = self.is_enabled and entry and not self.awaits_approval(project, entry)
            if not (entry and is_allowed and self._launch(project, entry) == launch):
                del self._launched[start, name]
        self._pool.keep_only(self._launched.values())

    def close(self) -> None:
        self._pool.close()

    def _launch(self, project: Project, entry: ServerEntry) -> Launch:
        # `npx` and `python -m` would run a repository's code if they started inside it.
        is_trusted = project.state.is_trusted or self.approvals.is_trusted(project.start)
        folder = project.start if is_trusted else project.user.home
        return Launch(entry, folder, project.user.environ)

"""Approving an MCP server, signing in to it, and waiting for it to answer."""

import asyncio
import json
import math
import subprocess
import sys
import time
from collections.abc import Callable, Coroutine, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from atref.claude.project import Project
from atref.claude.server_entry import ServerEntry
from atref.features.navigation import link_at
from atref.features.server_steps import (
    APPROVE_COMMAND,
    RECONNECT_COMMAND,
    SIGN_IN_COMMAND,
    next_step,
)
from atref.lsp.server import Server
from atref.model.documents import Document, TextDocument
from atref.model.outcome import Unlisted
from atref.resources.approvals import ApprovalsError, Subject
from atref.resources.describe import describe
from atref.resources.types import Failure, ResourceList, ServerStatus
from atref.syntax.quoting import code

if TYPE_CHECKING:
    from atref.resources.sign_in import SignInPage

_CHANGED = "atref/serverChanged"
_APPROVAL_REQUEST = "atref/approve"
_SIGN_IN_NOTICE = "atref/signIn"
_FINISH_SIGN_IN_COMMAND = "atref.finishSignIn"
_APPROVE = "Approve"
# VS Code cuts a notification here, and nobody should approve what they cannot see.
_MAX_SHOWN = 1000
_POLL_SECONDS = 0.06
_Key = tuple[str, str]
"""A start folder and a server's name."""


class McpServers:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._access = server.mcp
        self._asked: dict[_Key, ServerEntry] = {}
        """The unapproved entries that the user has been asked about, so as to ask only once."""
        self._tasks: dict[tuple[str, _Key], asyncio.Task[None]] = {}
        self._pages: dict[_Key, SignInPage] = {}
        """The sign-ins that wait for their redirect."""

        @server.command(APPROVE_COMMAND)
        async def approve(start: str, name: str) -> None:
            if found := self._find(start, name):
                await self._ask(*found)

        @server.command(SIGN_IN_COMMAND)
        async def sign_in(start: str, name: str) -> None:
            if found := self._find(start, name):
                self._start(self._sign_in, *found)

        @server.command(_FINISH_SIGN_IN_COMMAND)
        async def finish_sign_in(redirect: str) -> None:
            await self._finish_sign_in(redirect)

        @server.command(RECONNECT_COMMAND)
        async def reconnect(start: str, name: str) -> None:
            if found := self._find(start, name):
                self._reconnect(*found)

    async def reach(self, document: TextDocument, name: str, seconds: float) -> None:
        """Ask once for approval, or wait a while for the list.

        Read the server's state again afterwards: it may have answered just before this call.
        """
        project = document.project
        listing = document.listing(name)
        if listing is None:
            return
        key = (project.start, name)
        entry = project.servers.enabled[name]
        if listing.status is not ServerStatus.NOT_APPROVED:
            self._asked.pop(key, None)
        elif self._asked.get(key) != entry:
            self._asked[key] = entry
            self._server.spawn(self._ask(project, entry, is_requested=False))
        if listing.status is not ServerStatus.CONNECTING:
            return
        if (await self._settled(project, entry, seconds)).status is ServerStatus.CONNECTING:
            self._start(self._announce, project, entry)

    def hover_link(self, document: Document, offset: int) -> str:
        """Return a link to a server's next step, for a client that runs commands in links."""
        command = _command_at(document, offset)
        if not (command and self._server.has_extension("commandLinks")):
            return ""
        arguments = quote(json.dumps(command.arguments), safe="")
        return f"\n\n[{command.title}](command:{command.command}?{arguments})"

    def _find(self, start: str, name: str) -> tuple[Project, ServerEntry] | None:
        project = self._server.snapshot().projects.at(start)
        entry = project.servers.enabled.get(name)
        if self._access.why_closed:
            self._server.tell(self._access.why_closed)
        elif entry is None:
            self._server.tell(f"No MCP server is named {code(name)} any more.")
        else:
            return project, entry
        return None

    def _start(
        self,
        work: Callable[[Project, ServerEntry], Coroutine[Any, Any, None]],
        project: Project,
        entry: ServerEntry,
    ) -> None:
        """Start work on a server, and cancel the same work, as a sign-in whose tab was closed."""
        key = (work.__name__, (project.start, entry.name))

        async def after(earlier: asyncio.Task[None] | None) -> None:
            if earlier and earlier.cancel():
                await asyncio.wait([earlier])
            await work(project, entry)

        self._tasks[key] = self._server.spawn(after(self._tasks.get(key)))

    async def _settled(self, project: Project, entry: ServerEntry, seconds: float) -> ResourceList:
        deadline = time.monotonic() + seconds
        while (listing := self._access.listing(project, entry)).status is ServerStatus.CONNECTING:
            await asyncio.sleep(_POLL_SECONDS)
            # The entry may change or go while the server starts.
            project = self._server.snapshot().projects.at(project.start)
            if time.monotonic() > deadline or entry.name not in project.servers.enabled:
                break
            entry = project.servers.enabled[entry.name]
        return listing

    async def _announce(self, project: Project, entry: ServerEntry) -> None:
        """Tell the client when the server has answered, as that outdates an open list."""
        await self._settled(project, entry, math.inf)
        self._server.protocol.notify(_CHANGED, {"name": entry.name})

    def _reconnect(self, project: Project, entry: ServerEntry) -> None:
        self._access.reconnect(project, entry)
        self._server.setup_changed()
        self._start(self._announce, project, entry)

    async def _ask(self, project: Project, entry: ServerEntry, is_requested: bool = True) -> None:
        subjects = self._access.unapproved(project, entry)
        if subjects or not self._access.is_trusted(project):
            if not await self._is_granted(entry, subjects, is_requested):
                return
            try:
                await asyncio.to_thread(self._access.approvals.approve, project.start, subjects)
            except ApprovalsError as error:
                self._server.tell(str(error))
                return
        self._asked.pop((project.start, entry.name), None)
        self._reconnect(project, entry)

    async def _is_granted(
        self, entry: ServerEntry, subjects: list[Subject], is_requested: bool
    ) -> bool:
        question = "Let atref start this project's MCP server? That also trusts the project."
        if entry not in subjects:
            question = f"Trust this project, and let {code(entry.name)} run its code?"
        details = "\n".join(line for subject in subjects for line in describe(subject))
        if len(question + details) >= _MAX_SHOWN:
            self._server.tell("This is too long to approve here. Run `atref trust`.")
            return False
        if not self._server.has_extension("approvalDialog"):
            return await self._server.ask(f"{question}\n{details}", _APPROVE, "Not now") == _APPROVE
        params = {
            "name": entry.name,
            "question": question,
            "details": details,
            "uris": [self._server.addresses.uri(subject.source) for subject in subjects],
            "isRequested": is_requested,
        }
        try:
            return await self._server.protocol.send_request_async(_APPROVAL_REQUEST, params) is True
        except JsonRpcException:
            return False

    async def _sign_in(self, project: Project, entry: ServerEntry) -> None:
        listing = await self._settled(project, entry, math.inf)
        if listing.status is ServerStatus.NOT_APPROVED:
            await self._ask(project, entry)
            return
        # Connecting has imported the SDK, in the background.
        from atref.resources.sign_in import NOT_REVOKED, sign_in

        key = (project.start, entry.name)
        launch = self._access.launch(project, entry)
        try:
            revoked = await sign_in(launch, listing.challenge, partial(self._show_page, key))
        except Failure as failure:
            self._server.tell(f"Not signed in to {code(entry.name)}. {failure.detail}")
            return
        finally:
            if self._pages.pop(key, None) and self._server.has_extension("signInPrompt"):
                self._server.protocol.notify(_SIGN_IN_NOTICE, {"name": entry.name, "page": None})
        report = f"Signed in to {code(entry.name)}. {'' if all(revoked) else NOT_REVOKED}"
        self._server.tell(report.strip(), types.MessageType.Info)
        self._reconnect(project, entry)

    async def _show_page(self, key: _Key, page: "SignInPage") -> None:
        server = self._server
        self._pages[key] = page
        if self._server.has_extension("signInPrompt"):
            server.protocol.notify(_SIGN_IN_NOTICE, {"name": key[1], "page": page.url})
            return
        elsewhere = "If your browser is on another machine, use `atref login` instead."
        server.tell(f"Sign in at {page.url} {elsewhere}", types.MessageType.Info)
        if server.supports("window.show_document.support"):
            params = types.ShowDocumentParams(page.url, external=True)
            if (await server.window_show_document_async(params)).success:
                return
        # In a process of its own, as a browser would inherit the streams that carry LSP.
        opener = [sys.executable, "-I", "-m", "webbrowser", page.url]
        nowhere = subprocess.DEVNULL
        subprocess.Popen(opener, stdin=nowhere, stdout=nowhere, stderr=nowhere)

    async def _finish_sign_in(self, redirect: str) -> None:
        if not self._pages:
            self._server.tell("No sign-in is waiting. It ends after five minutes; start it again.")
            return
        from atref.resources.sign_in import NOT_THE_REDIRECT

        if page := next((page for page in self._pages.values() if page.awaits(redirect)), None):
            await page.finish_with(redirect)
        else:
            self._server.tell(NOT_THE_REDIRECT)


def server_actions(document: Document, offset: int) -> Iterator[types.CodeAction]:
    if command := _command_at(document, offset):
        yield types.CodeAction(command.title, types.CodeActionKind.QuickFix, command=command)


def _command_at(document: Document, offset: int) -> types.Command | None:
    link = link_at(document, offset) if isinstance(document, TextDocument) else None
    if not (link and isinstance(link.outcome, Unlisted)):
        return None
    name = link.outcome.server.name
    step = next_step(link.outcome.listing)
    return step and types.Command(
        title=f"{step.verb} the MCP server {code(name)}",
        command=step.command,
        arguments=[document.project.start, name],
    )

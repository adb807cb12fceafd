"""Asks the user to approve an MCP server, and waits for one to answer."""

import asyncio
import time

from lsprotocol import types

from atref.claude.server_entry import ServerEntry
from atref.lsp.server import Server
from atref.model.documents import PromptDocument
from atref.resources.approvals import ApprovalsError
from atref.resources.describe import describe
from atref.resources.types import Status
from atref.syntax.quoting import without_links

APPROVE_COMMAND = "atref.approveServer"
_APPROVE = "Approve"
# VS Code cuts a notification here, and nobody should approve what they cannot see.
_MAX_SHOWN = 1000
_POLL_SECONDS = 0.03


class McpServers:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._asked: set[tuple[str, ...]] = set()

        @server.command(APPROVE_COMMAND)
        async def approve(start: str, name: str) -> None:
            project = server.editor.snapshot().projects.at(start)
            entry = project.servers.enabled.get(name)
            if entry and server.setup.servers.awaits_approval(project, entry):
                await self._ask(project.start, entry)

    async def reach(self, document: PromptDocument, name: str, seconds: float) -> bool:
        """Ask for approval once, or wait a while for the list. Whether there was any waiting."""
        project, entry = document.project, document.project.servers.enabled[name]
        question = (project.start, *describe(entry))
        if document.servers.awaits_approval(project, entry) and question not in self._asked:
            self._asked.add(question)
            self._server.spawn(self._ask(project.start, entry))
        deadline, has_waited = time.monotonic() + seconds, False
        while (listing := document.listing(name)) and listing.status is Status.CONNECTING:
            if time.monotonic() > deadline:
                break
            has_waited = True
            await asyncio.sleep(_POLL_SECONDS)
        return has_waited

    async def _ask(self, start: str, entry: ServerEntry) -> None:
        server = self._server
        heading = "Let atref start this project's MCP server? That also trusts the project."
        message = without_links("\n".join([heading, *describe(entry)]))
        if len(message) > _MAX_SHOWN:
            self._tell("This MCP server's entry is too long to show here. Run `atref trust`.")
            return
        actions = [types.MessageActionItem(_APPROVE), types.MessageActionItem("Not now")]
        params = types.ShowMessageRequestParams(types.MessageType.Warning, message, actions)
        answer = await server.window_show_message_request_async(params)
        if answer and answer.title == _APPROVE:
            try:
                await asyncio.to_thread(server.setup.servers.approvals.approve, start, [entry])
            except ApprovalsError as error:
                self._tell(str(error))
            server.setup_changed()

    def _tell(self, message: str) -> None:
        params = types.ShowMessageParams(types.MessageType.Warning, message)
        self._server.window_show_message(params)

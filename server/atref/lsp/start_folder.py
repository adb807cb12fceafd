"""The one start folder that Ctrl+G prompts and copied references share."""

from typing import Any

import attrs

from atref.claude.file_kinds import FileKind, Role, kind_of
from atref.claude.project import Project
from atref.files.disk import Disk
from atref.files.paths import is_within, shorten
from atref.lsp.log import log
from atref.lsp.server import Server
from atref.model.setup import Launch
from atref.model.snapshot import Snapshot
from atref.rules.references import reference_findings
from atref.syntax.mentions import spell_mention


@attrs.define
class _Choice:
    uri: str | None = None


@attrs.define
class _Target:
    uri: str
    lines: list[int] | None = None


class StartFolder:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._refusals: set[str] = set()

        @server.own_request("atref/startFolder", _Choice)
        async def start_folder(params: _Choice) -> dict[str, Any]:
            if params.uri:
                server.change_setup(chosen_folder=server.addresses.path(params.uri))
                server.setup_changed()
            snapshot = server.files.snapshot()
            folder = snapshot.projects.folder_in_use()
            return {
                "uri": server.addresses.uri(folder),
                "startDir": self._project(snapshot).start,
                "isFromClaudeCode": bool(server.setup.launches),
                "refusal": snapshot.projects.refused_start(folder),
            }

        @server.own_request("atref/reference", _Target)
        async def reference(params: _Target) -> dict[str, str] | None:
            path, snapshot = server.addresses.path(params.uri), server.files.snapshot()
            return (
                _reference(snapshot, self._project(snapshot), path, params.lines) if path else None
            )

    def note_opened(self, path: str) -> None:
        """A Ctrl+G prompt resolves as the Claude Code that waits for it will resolve it."""
        setup = self._server.setup
        kind = kind_of(Disk(), setup.user, path)
        if kind and kind.role is Role.DRAFT:
            from atref.hooks.folders import of_prompt

            if found := of_prompt(path):
                log.debug("%s is a prompt of the Claude Code in %s", path, found.start)
                launch = Launch(found.start, found.add_dirs, found.plugin_dirs)
                # What is copied from now on is most likely meant for the same Claude Code.
                around = (each for each in setup.folders if is_within(found.start, each))
                self._server.change_setup(
                    launches={**setup.launches, path: launch},
                    chosen_folder=max(around, key=len, default=setup.chosen_folder),
                )

    def note_closed(self, path: str) -> None:
        launches = self._server.setup.launches
        self._server.change_setup(launches={k: v for k, v in launches.items() if k != path})

    def tell_refusals(self) -> None:
        """Once for each, and only of saved settings: a path that is being typed is no mistake."""
        setup = self._server.setup
        reasons = set(filter(None, map(Snapshot(setup).projects.refused_start, setup.folders)))
        for reason in sorted(reasons - self._refusals):
            self._server.tell(f"atref settings: {reason}")
        self._refusals = reasons

    def _project(self, snapshot: Snapshot) -> Project:
        """That of the prompt that was touched last, or of one that opened now."""
        documents = map(snapshot.document, reversed(self._server.files.buffers))
        drafts = (each.project for each in documents if each and each.kind.role is Role.DRAFT)
        projects = snapshot.projects
        return next(drafts, None) or projects.of_folder(projects.folder_in_use())


def _reference(
    snapshot: Snapshot, project: Project, path: str, lines: list[int] | None
) -> dict[str, str]:
    name = shorten(path, project.start, project.user.home)
    if lines:
        name += "#L" + "-".join(map(str, dict.fromkeys(lines)))
    text = "@" + spell_mention(name + ("/" if project.disk.is_folder(path) else ""))
    prompt = snapshot.prompt("", text, project, FileKind(Role.DRAFT))
    problem = next((each for each in reference_findings(prompt) if each.effect), None)
    return {"text": text} | ({"problem": problem.message} if problem else {})

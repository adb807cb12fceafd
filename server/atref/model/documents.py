"""The kinds of file that atref works on, each with the resolver for its dialect."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from functools import cached_property

from atref.claude import facts
from atref.claude.config_file import ConfigFile
from atref.claude.file_kinds import FileKind, Role
from atref.claude.folders import SETTINGS_KEYS, FolderList
from atref.claude.names import MULMOTERMINAL_KEYS
from atref.claude.project import Project
from atref.files.paths import fill_folders, is_within, relative, slashed
from atref.model.attachments import attach, selected_lines
from atref.model.installation import installation_of
from atref.model.memory import Memory, MemoryFile
from atref.model.outcome import Link, Loaded, Outcome, Reason, Skipped
from atref.model.parsed import parsed
from atref.model.server_access import ServerAccess
from atref.resources.types import Listing
from atref.syntax import front_matter
from atref.syntax.dialect import Dialect
from atref.syntax.imports import IMPORTS
from atref.syntax.mentions import (
    MENTIONS,
    mentions_in,
    spell_mention,
    surplus,
    without_quoted_mentions,
)
from atref.syntax.reference import Form, Reference, Scan


class Document:
    def __init__(self, path: str, text: str, project: Project, kind: FileKind) -> None:
        self.path = path
        self.text = text
        self.project = project
        self.kind = kind


class OptionsDocument(Document):
    """`.atref.toml`."""


class DeadLink(Document):
    """It has no text."""


class ConfigDocument(Document):
    def __init__(self, file: ConfigFile, project: Project, kind: FileKind) -> None:
        super().__init__(file.path, file.text, project, kind)
        self.file = file
        name = os.path.basename(file.path)
        keys = SETTINGS_KEYS if kind.role is Role.SETTINGS else MULMOTERMINAL_KEYS.get(name)
        self.folders = FolderList(file, keys) if keys else None


class TextDocument(Document, ABC):
    """Text that holds references."""

    dialect: Dialect
    scan: Scan
    base: str
    """The folder that relative paths start from."""
    body = 0
    """No reference counts before this offset."""
    is_template = False
    """A command, skill or subagent, which is used later and perhaps elsewhere."""
    variables: Mapping[str, str] = {}
    """Folders by the `${NAME}` that stands for each."""

    @property
    @abstractmethod
    def links(self) -> list[Link]: ...

    @abstractmethod
    def judge(self, path: str) -> Loaded | Skipped:
        """What would come of referring to `path` here."""

    @cached_property
    def links_at(self) -> dict[int, list[Link]]:
        """By the offset of the `@`, those that load first."""
        by_offset: dict[int, list[Link]] = {}
        for link in sorted(self.links, key=lambda link: (not link.loads, not link.target)):
            by_offset.setdefault(link.reference.start, []).append(link)
        return by_offset

    def locate(self, name: str) -> str:
        return self.project.locate(name, self.base)

    def spell(self, name: str) -> str:
        return self.dialect.spell(name)

    def is_anchored(self, name: str) -> bool:
        """Whether a path means the same wherever the file is used."""
        installation = installation_of(self.project)
        is_elsewhere = installation.pairs and name.startswith("~/")
        return not is_elsewhere or installation.installed(self.locate(name)) is not None

    def name_for(self, path: str, like: str = "", base: str | None = None) -> str:
        """How to refer to `path`, starting as the name `like` does."""
        home, installation = self.project.user.home, installation_of(self.project)
        if there := installation.installed(path):
            base = base or self.base
            way = relative(path, base)
            is_kept = way == relative(there, installation.installed(base) or base)
            if (
                os.path.isabs(like)
                or like.startswith("~/")
                or not (is_kept and self.is_anchored(way))
            ):
                path, like = there, "" if is_within(there, self.project.start) else "~/"
        if like.startswith("~/") and is_within(path, home):
            return f"~/{relative(path, home)}"
        if os.path.isabs(like) or like.startswith("~/"):
            return slashed(path)
        name = relative(path, base or self.base)
        needs_dot = like.startswith("./") or name.startswith("~/")
        return f"./{name}" if needs_dot and not name.startswith("../") else name


class MemoryDocument(TextDocument):
    """A memory file, or a file that one imports."""

    dialect = IMPORTS

    def __init__(
        self, path: str, kind: FileKind, memory: Memory, file: MemoryFile, is_read: bool = True
    ) -> None:
        super().__init__(path, file.parsed.text, memory.project, kind)
        self.memory = memory
        self.file = file
        self.is_read = is_read
        """False if Claude Code passes the file over, so that nothing comes of its imports."""
        self.scan = file.parsed.imports
        self.base = os.path.dirname(file.real)

    @property
    def links(self) -> list[Link]:
        return self.file.links

    def judge(self, path: str) -> Loaded | Skipped:
        return self.memory.judge(self.file, path)


class PromptDocument(TextDocument):
    """A prompt, a command, a skill, or a file like them in which nothing expands."""

    dialect = MENTIONS
    unknown_command: str | None = None
    """The name behind a leading `/`, if nothing answers to it."""

    def __init__(
        self,
        path: str,
        text: str,
        project: Project,
        kind: FileKind,
        servers: ServerAccess,
        may_connect: bool = True,
    ) -> None:
        super().__init__(path, text, project, kind)
        self.servers = servers
        self._may_connect = may_connect
        self.scan = parsed(path, text).mentions
        self.base = project.start
        self.is_template = kind.is_template
        self.is_typed = not self.is_template
        self.has_start_folder = not self.is_template or kind.owner is not None
        self.variables: dict[str, str] = {}
        if self.is_template:
            self.body = front_matter.split(text)[1]
            self.variables["${CLAUDE_PROJECT_DIR}"] = project.start
        elif text.startswith("#") and (marker := text.find(facts.REPLY_MARKER)) >= 0:
            self.body = marker + len(facts.REPLY_MARKER)
        if kind.plugin:
            self.variables["${CLAUDE_PLUGIN_ROOT}"] = kind.plugin
        if kind.role is Role.SKILL:
            self.variables["${CLAUDE_SKILL_DIR}"] = os.path.dirname(path)

    @cached_property
    def links(self) -> list[Link]:
        links = []
        for reference in self._references:
            passed_over = self.why_passed_over(reference.start, reference.form)
            for outcome in self._outcomes(reference):
                link = Link(reference, outcome)
                if passed_over and link.loads:
                    link = Link(reference, Skipped(passed_over, link.target or reference.name))
                links.append(link)
        return links

    def why_passed_over(self, at: int, form: Form = Form.PATH) -> Reason | None:
        """Why nothing loads from this `@`, whatever it names."""
        if self.project.attachments_switch:
            return Reason.ATTACHMENTS_OFF
        if self._is_on_quoted_line(at):
            return Reason.QUOTED_LINE
        return Reason.TOO_MANY_MENTIONS if form is Form.PATH and at in self._surplus else None

    @cached_property
    def _references(self) -> list[Reference]:
        return [each for each in self.scan.references if each.start >= self.body]

    @cached_property
    def _surplus(self) -> set[int]:
        counted = (each for each in self._references if not self._is_on_quoted_line(each.start))
        return surplus(self.text, counted, facts.MAX_MENTIONS)

    def _is_on_quoted_line(self, at: int) -> bool:
        return self.is_typed and self._without_quoted_mentions[at] != self.text[at]

    @cached_property
    def _without_quoted_mentions(self) -> str:
        return without_quoted_mentions(self.text)

    def judge(self, path: str) -> Loaded | Skipped:
        return attach(self.project, path)

    def locate(self, name: str) -> str:
        return super().locate(fill_folders(name, self.variables))

    def spell(self, name: str) -> str:
        is_quoted = spell_mention(fill_folders(name, self.variables)).startswith('"')
        return f'"{name}"' if is_quoted else name

    def name_for(self, path: str, like: str = "", base: str | None = None) -> str:
        for variable, folder in self.variables.items():
            if like.startswith(variable):
                return f"{variable}/{relative(path, base or folder)}"
        return super().name_for(path, like, base)

    def is_anchored(self, name: str) -> bool:
        anchors = ("~/", "${CLAUDE_SKILL_DIR}", "${CLAUDE_PLUGIN_ROOT}")
        is_fixed = self.has_start_folder or name.startswith(anchors) or os.path.isabs(name)
        return is_fixed and super().is_anchored(name)

    def listing(self, server: str) -> Listing | None:
        """None if no such server is enabled."""
        entry = self.project.servers.enabled.get(server)
        return self.servers.listing(self.project, entry, self._may_connect) if entry else None

    def _outcomes(self, reference: Reference) -> Iterator[Outcome]:
        project, name = self.project, reference.name
        if reference.form is Form.AGENT:
            yield project.agents.get(name) or Skipped(Reason.NO_AGENT, name)
        elif reference.form is Form.RESOURCE:
            from atref.model.resources import resource_outcomes

            yield from resource_outcomes(project, name, self.listing)
        else:
            path = self.locate(self._as_expanded(reference))
            outcome = attach(project, path, selected_lines(project.disk, path, reference))
            is_word = isinstance(outcome, Skipped) and outcome.reason is Reason.MISSING
            yield (is_word and "/" not in name and project.sessions.get(name)) or outcome

    def _as_expanded(self, reference: Reference) -> str:
        """Variables are filled in before the scan, so a space in one ends a bare mention."""
        written = self.text[reference.start : reference.end]
        filled = fill_folders(written, self.variables)
        again = mentions_in(filled) if filled != written else ()
        return again[0].name if again else reference.name

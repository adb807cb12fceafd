"""Everything that follows from starting Claude Code in one folder."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from atref.claude.agents import Agent, find_agents
from atref.claude.deny import DenyRules
from atref.claude.folders import (
    SETTINGS_KEYS,
    AddedFolder,
    FolderList,
    Verdict,
    breadth,
    mulmoterminal_lists,
    winning_list,
)
from atref.claude.servers import Servers, find_servers
from atref.claude.sessions import RunningSession, running_sessions
from atref.claude.settings import Level, Setting, Settings
from atref.claude.sources import FINDERS, Source
from atref.claude.state import State, read_state
from atref.claude.user import User
from atref.files.disk import Disk
from atref.files.git import git_root, main_checkout
from atref.files.paths import from_home, is_within, resolve, shorten

_ADDED_MEMORY_SWITCH = "CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD"


class Project:
    """Each part is read when first asked for, from one look at the disk."""

    def __init__(
        self,
        disk: Disk,
        user: User,
        start: str,
        add_dirs: Sequence[str] = (),
        plugin_dirs: Sequence[str] = (),
    ) -> None:
        self.disk = disk
        self.user = user
        self.start = disk.real(start)
        self._add_dirs = add_dirs
        self.plugin_dirs = plugin_dirs

    def locate(self, written: str, folder: str | None = None) -> str:
        return resolve(written, folder or self.start, self.user.home)

    def shorten(self, path: str) -> str:
        return shorten(path, self.start, self.user.home)

    def in_full(self, path: str) -> str:
        return from_home(path, self.user.home)

    def breadth(self, folder: str) -> str | None:
        return breadth(self.disk, folder, self.start, self.user.home)

    @cached_property
    def git_root(self) -> str | None:
        return git_root(self.disk, self.start)

    @cached_property
    def main_checkout(self) -> str | None:
        return self.git_root and main_checkout(self.disk, self.git_root)

    @cached_property
    def state(self) -> State:
        return read_state(self.disk, self.user, self.main_checkout or self.start)

    @cached_property
    def settings(self) -> Settings:
        checkouts = [folder for folder in (self.main_checkout, self.git_root) if folder]
        return Settings(self.disk, self.user, self.start, checkouts)

    @cached_property
    def deny(self) -> DenyRules:
        added = [folder.path for folder in self.added_folders if not folder.awaits_trust]
        return DenyRules(self.settings, self.user, self.start, added)

    @cached_property
    def added_folders(self) -> list[AddedFolder]:
        """Every declared folder once, also those that wait for the project to be trusted."""
        by_path: dict[str, AddedFolder] = {}
        for folder in sorted(self._declared_folders(), key=lambda folder: folder.awaits_trust):
            by_path.setdefault(folder.path, folder)
        return list(by_path.values())

    def _declared_folders(self) -> Iterator[AddedFolder]:
        for path in self._add_dirs:
            if self.disk.is_folder(path) and not is_within(self.disk.real(path), self.start):
                yield AddedFolder(path, "--add-dir", is_flag=True)
        lists = [(FolderList(file, SETTINGS_KEYS), level) for file, level in self.settings.files]
        if winner := winning_list(mulmoterminal_lists(self.disk, self.start)):
            lists.insert(0, (winner, Level.LOCAL))
        for folders, level in lists:
            for entry in folders.entries(self.disk, self.start, self.user.home):
                if entry.verdict is Verdict.ADDED:
                    waits = level is Level.PROJECT and not self.state.is_trusted
                    source = self.shorten(folders.file.path)
                    yield AddedFolder(entry.path, source, folders.is_mulmoterminal, waits)

    def is_in_scope(self, real: str) -> bool:
        """Whether a mention points into a folder that was declared for Claude's use."""
        if is_within(real, self.start):
            return True
        folders = [self.user.config_folder, *(folder.path for folder in self.added_folders)]
        return any(is_within(real, self.disk.real(folder)) for folder in folders)

    @cached_property
    def environ(self) -> Mapping[str, str]:
        """The shell's variables, with `env` from the settings laid over them."""
        set_here = {name: setting.word for name, setting in self.settings.members("env").items()}
        return {**self.user.environ, **set_here}

    @cached_property
    def repository_variables(self) -> Mapping[str, Setting]:
        """Those of `environ` whose value a file of the repository chose."""
        env = self.settings.members("env")
        return {name: setting for name, setting in env.items() if setting.level.is_repositorys}

    def is_on(self, variable: str) -> bool:
        return self.environ.get(variable, "").strip().lower() in ("1", "true", "yes", "on")

    @property
    def reads_added_memory(self) -> bool:
        return self.is_on(_ADDED_MEMORY_SWITCH)

    @cached_property
    def sources(self) -> list[Source]:
        return [source for find in FINDERS for source in find(self)]

    @cached_property
    def agents(self) -> dict[str, Agent]:
        return find_agents(self.disk, self.sources)

    @cached_property
    def sessions(self) -> dict[str, RunningSession]:
        return {session.name: session for session in running_sessions(self.disk, self.user)}

    @cached_property
    def servers(self) -> Servers:
        return find_servers(self.disk, self.user, self.start, self.settings, self.state)

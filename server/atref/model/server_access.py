"""Which MCP servers may be reached, and what they are given."""

from collections.abc import Callable
from concurrent.futures import Future

from atref.claude.credentials import only_withholds
from atref.claude.project import Project
from atref.claude.server_entry import EnvBlock, ServerEntry, env_blocks, variable_name, variables_in
from atref.claude.source import Trust
from atref.files.stamp import Stamp
from atref.model.outcome import LoadedResource
from atref.model.resources import with_next_step
from atref.resources.approvals import Approvals, Subject
from atref.resources.launch import Launch, why_unread
from atref.resources.pool import Pool
from atref.resources.stored_sign_ins import sign_ins_file, when_issued
from atref.resources.types import NOT_CONNECTED, Content, ResourceList, ServerStatus
from atref.syntax.quoting import code

_UNAPPROVED = ResourceList(
    ServerStatus.NOT_APPROVED, "The server is not approved yet.", awaits_approval=True
)
_Key = tuple[str, str]
"""A start folder and a server's name."""


class ServerAccess:
    """Holds the live connections, which outlast the snapshots that ask about them."""

    def __init__(
        self,
        waits: bool = False,
        on_change: Callable[[], None] = lambda: None,
        on_failure: Callable[[str], None] = lambda report: None,
    ) -> None:
        self.approvals = Approvals()
        self.why_closed = ""
        self._wait = float("inf") if waits else 0
        """A command waits without a limit here, as each step of a connection has its own."""
        self._pool = Pool(on_change)
        self._on_failure = on_failure
        self._launched: dict[_Key, Launch] = {}
        self._sign_ins: dict[_Key, tuple[Stamp, float | None]] = {}
        """For each remote server, the store's last stamp and when its tokens were issued."""
        self._latest: dict[_Key, ResourceList] = {}

    def is_trusted(self, project: Project) -> bool:
        # Asking the disk makes the language server watch the file for a new or lost approval.
        project.disk.exists(self.approvals.path)
        return project.state.is_trusted or self.approvals.is_trusted(project.start)

    def is_approved(self, project: Project, subject: Subject) -> bool:
        project.disk.exists(self.approvals.path)
        if subject.trust is not Trust.OWN:
            return self.approvals.is_approved(project.start, subject)
        # The user's own `headersHelper` would run inside the project.
        if isinstance(subject, ServerEntry) and subject.scope == "local" and subject.is_remote:
            return not subject.runs_code or self.is_trusted(project)
        return True

    def _withheld(self, project: Project, entry: ServerEntry) -> list[EnvBlock]:
        """Return the unapproved variables that would make a difference to a server."""
        named = variables_in(str(entry.config))
        return [
            block
            for block in env_blocks(project.settings)
            if (entry.runs_code or named & block.values.keys())
            and not self.is_approved(project, block)
        ]

    def unapproved(self, project: Project, entry: ServerEntry) -> list[Subject]:
        """Return what needs approval before a server gets all that Claude Code gives it."""
        return [
            *([] if self.is_approved(project, entry) else [entry]),
            *self._withheld(project, entry),
        ]

    def listing(self, project: Project, entry: ServerEntry, may_start: bool = True) -> ResourceList:
        key = (project.start, entry.name)
        if self.why_closed:
            return NOT_CONNECTED._replace(detail=self.why_closed)
        if not self.is_approved(project, entry):
            listing = _UNAPPROVED
        elif not (may_start or key in self._launched):
            return NOT_CONNECTED
        else:
            self._launched[key] = launch = self.launch(project, entry)
            if entry.is_remote:
                self._follow_sign_in(project, launch)
            listing = self._with_caveats(project, launch, self._pool.listing(launch, self._wait))
        if listing.status is ServerStatus.FAILED and listing != self._latest.get(key):
            report = f"MCP server {code(entry.name)}: {listing.detail}\n{listing.error_output}"
            self._on_failure(report.strip())
        self._latest[key] = listing
        return listing

    def _follow_sign_in(self, project: Project, launch: Launch) -> None:
        """Try a server again once its own tokens have changed. The store holds much else."""
        key = (project.start, launch.entry.name)
        stamp = project.disk.entry(sign_ins_file()).stamp
        known_stamp, known_issue = self._sign_ins.get(key, (None, None))
        if stamp != known_stamp:
            issue = when_issued(launch)
            self._sign_ins[key] = stamp, issue
            if issue != known_issue:
                self._pool.expire(launch)

    def read(self, project: Project, loaded: LoadedResource) -> Future[Content]:
        launch = self._launched[project.start, loaded.server.name]
        return self._pool.read(launch, loaded.resource.uri)

    def content(self, project: Project, loaded: LoadedResource) -> Content | None:
        return self.read(project, loaded).result() if self._wait else None

    def reconnect(self, project: Project, entry: ServerEntry) -> None:
        """Close a server's connection, so that the next question opens a new one."""
        self._launched.pop((project.start, entry.name), None)
        self._latest.pop((project.start, entry.name), None)
        self._pool.keep_only(self._launched.values())

    def unchecked(self) -> list[str]:
        """Return a sentence for each server that was asked about and gave no complete list."""
        lines = []
        for (_, name), listing in self._latest.items():
            if not listing.is_complete:
                advice = with_next_step(name, listing)
                lines.append(f"Not checked: the MCP server {code(name)}. {advice}")
                lines += (f"  {name}: {line}" for line in listing.error_output.splitlines())
        return lines

    def review(self, project_at: Callable[[str], Project]) -> None:
        """Close the servers whose entry has changed or gone, or has lost its approval."""
        for (start, name), launch in list(self._launched.items()):
            project = project_at(start)
            entry = project.servers.enabled.get(name)
            is_allowed = entry and self.is_approved(project, entry)
            if not (entry and is_allowed and self.launch(project, entry) == launch):
                del self._launched[start, name]
        self._pool.keep_only(self._launched.values())

    def close(self, reason: str = "") -> None:
        """End all connections and make no more. `reason` is what the user is then told."""
        self.why_closed = reason or NOT_CONNECTED.detail
        self._pool.close()

    def launch(self, project: Project, entry: ServerEntry) -> Launch:
        from_settings = self.approved_env(project)
        environ = {**project.user.environ, **from_settings}
        added = [folder.path for folder in project.added_folders if not folder.awaits_trust]
        folder: str = project.start
        roots: tuple[str, ...] = (project.start, *added)
        if entry.is_remote and entry.scope not in ("project", "local"):
            folder = entry.plugin_variables.get("CLAUDE_PLUGIN_ROOT", project.user.config_folder)
            folder = folder if project.disk.is_folder(folder) else project.user.home
        if entry.runs_code and not self.is_trusted(project):
            # `npx` and `python -m` would run a repository's code if they started inside it.
            folder, roots = folder if entry.is_remote else project.user.home, ()
        address = entry.address(environ)
        entries = project.servers.enabled.values()
        first = next((other for other in entries if other.address(environ) == address), entry)
        is_first = first.name == entry.name
        return Launch(entry, folder, environ, roots, frozenset(from_settings), is_first)

    def approved_env(self, project: Project) -> dict[str, str]:
        """Return the variables that the settings give every server, as far as they are approved."""
        variables = {}
        for block in env_blocks(project.settings):
            is_approved = self.is_approved(project, block)
            for name, value in block.values.items():
                if is_approved or only_withholds(name, value):
                    variables[variable_name(name)] = value
        return variables

    def _with_caveats(
        self, project: Project, launch: Launch, listing: ResourceList
    ) -> ResourceList:
        """Mark a list as incomplete if the server was given less than Claude Code gives it."""
        if listing.status in (ServerStatus.CONNECTING, ServerStatus.UNSUPPORTED):
            return listing
        options = launch.entry.secret_options
        unread = [name for name, option in options.items() if option.value is None]
        awaits_approval = True
        if withheld := self._withheld(project, launch.entry):
            caveat = f"The env in {project.shorten(withheld[0].source)} is not approved"
        elif not (launch.roots or launch.entry.is_remote or launch.folder == project.start):
            caveat = "It runs in your home folder until the project is trusted"
        elif unread:
            caveat = why_unread(unread[0])
            awaits_approval = False
        else:
            return listing
        if listing.status is ServerStatus.READY:
            caveat += ", so Claude Code may get another list"
        detail = f"{listing.detail} {caveat}.".strip()
        return listing._replace(detail=detail, is_complete=False, awaits_approval=awaits_approval)

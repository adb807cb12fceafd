"""Which projects, and which of their MCP servers and variables, the user has approved."""

import hashlib
import json
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property

from atref.claude.server_entry import EnvBlock, ServerEntry
from atref.resources.state_folder import approvals_file

FORMAT_VERSION = 1
LOCK_SECONDS = 10

Subject = ServerEntry | EnvBlock
_Record = dict[str, str]
_Projects = dict[str, list[_Record]]


class ApprovalsError(Exception):
    """The approvals cannot be changed. The message is one line for the user."""


class Approvals:
    def __init__(self, path: str | None = None) -> None:
        self._chosen_path = path
        self._cached: tuple[object, _Projects] = (None, {})

    @cached_property
    def path(self) -> str:
        return self._chosen_path or approvals_file()

    def is_trusted(self, project: str) -> bool:
        return _canonical(project) in self._granted()

    def is_approved(self, project: str, subject: Subject) -> bool:
        return _record(subject) in self._granted().get(_canonical(project), ())

    def approve(self, project: str, subjects: Iterable[Subject]) -> None:
        """Trust the project and approve these, in place of their earlier forms."""
        added = [_record(subject) for subject in subjects]
        with self._editing() as projects:
            records = [*projects.get(_canonical(project), ()), *added]
            latest = {(record["source"], record["name"]): record for record in records}
            projects[_canonical(project)] = list(latest.values())

    def revoke(self, project: str) -> int:
        """Stop trusting the project. Returns how many servers were approved in it."""
        with self._editing() as projects:
            return sum("kind" not in record for record in projects.pop(_canonical(project), ()))

    def _granted(self) -> _Projects:
        try:
            status = os.stat(self.path)
            stamp = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
            if stamp != self._cached[0]:
                self._cached = (stamp, self._load())
        except (OSError, ApprovalsError):
            return {}
        return self._cached[1]

    def _load(self) -> _Projects:
        damaged = ApprovalsError(f"{self.path} is damaged. Delete it, then approve again.")
        try:
            if not stat.S_ISREG(os.stat(self.path).st_mode):
                raise damaged
            with open(self.path, "rb") as file:
                document = json.load(file)
        except FileNotFoundError:
            return {}
        except (ValueError, RecursionError):
            raise damaged from None
        match document:
            case {"version": int(version)} if version > FORMAT_VERSION:
                raise ApprovalsError(f"{self.path} was written by a newer atref. Upgrade atref.")
            case {"version": 1, "projects": dict(projects)} if all(
                map(_are_records, projects.values())
            ):
                return projects
        raise damaged

    @contextmanager
    def _editing(self) -> Iterator[_Projects]:
        from filelock import FileLock

        try:
            os.makedirs(os.path.dirname(os.path.abspath(self.path)), mode=0o700, exist_ok=True)
            with FileLock(f"{self.path}.lock", timeout=LOCK_SECONDS, mode=0o600):
                projects = self._load()
                yield projects
                self._save(projects)
        except OSError as error:
            reason = error.strerror or "another process holds its lock"
            raise ApprovalsError(f"Cannot write {self.path}: {reason}.") from error

    def _save(self, projects: _Projects) -> None:
        # The lock makes one draft name enough, and the next write replaces a leftover.
        draft = f"{self.path}.new"
        with open(draft, "w", encoding="ascii", opener=_open_private) as file:
            json.dump({"version": FORMAT_VERSION, "projects": projects}, file, indent=2)
            file.write("\n")
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, self.path)


def _open_private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _canonical(folder: str) -> str:
    return os.path.normcase(os.path.realpath(folder))


def _record(subject: Subject) -> _Record:
    if isinstance(subject, EnvBlock):
        named, content = {"kind": "env", "name": "env"}, subject.values
    else:
        named, content = {"name": subject.name}, subject.config
    folder, file_name = os.path.split(subject.source)
    text = json.dumps(content, sort_keys=True, separators=(",", ":"))
    return named | {
        "source": os.path.join(_canonical(folder), file_name),
        "sha256": hashlib.sha256(text.encode()).hexdigest(),
    }


def _are_records(records: object) -> bool:
    return isinstance(records, list) and all(
        isinstance(record, dict)
        and all(isinstance(record.get(key), str) for key in ("name", "source", "sha256"))
        for record in records
    )

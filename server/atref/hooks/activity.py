"""What happened on disk up to one event, and what of it the event's tool call can have done."""

from __future__ import annotations

import os
import re
import time

from atref.claude.roles import endings
from atref.files.stamp import is_written_since, stamp_of
from atref.hooks import transcript
from atref.hooks.baseline import Baseline
from atref.hooks.event import paths_among, words_in
from atref.hooks.recent_files import recent_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from atref.hooks.event import Event
    from atref.hooks.folders import Folders
    from atref.hooks.store import SessionStore

EDITING_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_LAST_EVENT = "last-event"
# From the end of a tool call until its hook runs, on a busy machine.
_DELAY_SECONDS = 3
_SCRIPTS = (".py", ".sh", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".ps1")
_MAX_SCRIPTS = 5
_MAX_SCRIPT_BYTES = 20_000


def note_event(event: Event, conversation: SessionStore) -> None:
    """Note the time, as what was written before now is not the next tool call's doing."""
    size = transcript.size(event)
    noted = {"at": time.time_ns(), "turn": event.text("prompt_id"), "transcript_size": size}
    try:
        conversation.write(_LAST_EVENT, noted)
    except OSError:
        return  # The tool's duration stands in for it.


class Activity:
    def __init__(self, event: Event, store: SessionStore, folders: Folders) -> None:
        self.event = event
        self._session_store = store
        self.folders = folders
        self.store = store.part(folders.start) if folders.is_own_worktree else store
        """Where the baseline is. A worktree that Claude works in beside the project has its own."""
        self.conversation = store.of_agent(event.agent_id)
        """What is kept for one conversation: the main one, or a subagent's."""
        self.baseline = baseline = Baseline.load(self.store)
        self.named = event.named_paths()
        last_event = self.conversation.read(_LAST_EVENT)
        turn = event.text("prompt_id")
        self.is_same_turn = bool(turn) and turn == last_event.get("turn")
        """True for a prompt that was typed in the turn of the last event."""
        self.transcript_size: int = last_event.get("transcript_size", 0)
        """How much of the conversation had been saved at the last event."""
        self.since = self._started_at(last_event.get("at"))
        """When the tool call began, or a little earlier."""
        is_waiting = bool(baseline and baseline.waiting and "command" in event.tool_input)
        self._named_by_scripts = self._paths_in_scripts() if is_waiting else []
        # Any file counts where a setting names documents, or where instructions wait for an edit.
        counts_any = is_waiting or (baseline and baseline.patterns)
        self.recent = recent_files(
            folders.start,
            self.named + self._named_by_scripts,
            min(self.since, baseline.taken_at) if baseline else self.since,
            ("",) if counts_any else endings(),
            event.deadline,
        )

    def again(self) -> Activity:
        """Look again after waiting for the lock, as another hook may have moved the baseline."""
        baseline = Baseline.load(self.store)
        if baseline and self.baseline and baseline.taken_at == self.baseline.taken_at:
            return self
        return Activity(self.event, self._session_store, self.folders)

    @property
    def needs_review(self) -> bool:
        if self.baseline is None or self.baseline.scope != self.folders.scope:
            return True
        has_news = self.baseline.has_untold and not self.event.agent_id
        return has_news or any(self.baseline.changed(self.recent))

    def is_during_call(self, path: str) -> bool:
        """Tell whether a path can have been written, made or removed while the tool ran."""
        while not (stamp := stamp_of(path)) and (folder := os.path.dirname(path)) != path:
            path = folder
        return is_written_since(stamp, self.since)

    def spells_out(self, path: str) -> bool:
        """Tell whether a path, or a glob for it, is in the call or in a script that it runs."""
        from fnmatch import fnmatch

        globs = (word for word in self.named if "*" in word or "?" in word)
        is_word = path in self.named or path in self._named_by_scripts
        return is_word or any(fnmatch(path, glob) for glob in globs)

    def is_named(self, path: str) -> bool:
        """Tell whether the call spells out a path, or a folder of the project that holds it."""
        top = os.path.join(self.folders.start, "")
        if self.folders.is_own_worktree:
            return path.startswith(top)
        folders = tuple(os.path.join(word, "") for word in self.named if word.startswith(top))
        return self.spells_out(path) or path.startswith(folders)

    def written_files(self) -> list[str]:
        """Return the files that the call wrote, as far as that can be told."""
        event = self.event
        if event.tool in EDITING_TOOLS:
            return list(filter(os.path.isfile, self.named))
        paths = [path for path, stamp in self.recent.items() if is_written_since(stamp, self.since)]
        return paths if self.may_edit_unnamed else list(filter(self.is_named, paths))

    @property
    def may_edit_unnamed(self) -> bool:
        """Git rewrites many files that nobody edits, and others work beside a subagent."""
        command = self.event.tool_input.get("command", "")
        return bool(command) and not self.event.agent_id and not re.search(r"\bgit\s", command)

    def _started_at(self, last_event: object) -> int:
        moments = [last_event]
        if self.event.seconds is not None:
            moments.append(time.time_ns() - int((self.event.seconds + _DELAY_SECONDS) * 1e9))
        unknown = self.baseline.taken_at if self.baseline else time.time_ns()
        return max((moment for moment in moments if isinstance(moment, int)), default=unknown)

    def _paths_in_scripts(self) -> list[str]:
        """Return what the scripts that a command names could mean as paths."""
        scripts = [path for path in self.named if path.endswith(_SCRIPTS) and os.path.isfile(path)]
        words = []
        for script in scripts[:_MAX_SCRIPTS]:
            try:
                with open(script, encoding="utf-8", errors="replace") as file:
                    words += [w for w in words_in(file.read(_MAX_SCRIPT_BYTES)) if "/" in w[1:]]
            except OSError:
                continue
        return paths_among(iter(words), self.event.cwd)

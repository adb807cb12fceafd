from collections.abc import Iterator

from atref.model.documents import Document
from atref.model.snapshot import Snapshot
from atref.rules import whole_files
from atref.rules.catalog import Rule
from atref.rules.finding import Finding

RULE = Rule(
    "unread-file",
    "warning",
    "The file's name, place or encoding keeps Claude Code from reading it.",
    "Names are exact, `CLAUDE.local.md` does not go inside `.claude`, rules end in `.md`, and"
    " text must be UTF-8. An AGENTS.md that Claude Code passes over is not reported, as other"
    " tools read it.",
    {".claude/CLAUDE.local.md": "Some text.\n"},
    rank=18,
)


def check_usable(_snapshot: Snapshot, document: Document) -> Finding | None:
    return whole_files.unusable(document)


def check_file(_snapshot: Snapshot, document: Document) -> Iterator[Finding]:
    if finding := whole_files.wrong_encoding(document):
        yield finding

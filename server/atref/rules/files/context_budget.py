from collections.abc import Iterator

from atref.model.documents import Document, MemoryDocument
from atref.model.options import budget_of
from atref.model.snapshot import Snapshot
from atref.rules import whole_files
from atref.rules.catalog import Repeated, Rule
from atref.rules.finding import Finding

RULE = Rule(
    "context-budget",
    "info",
    "More than the budget loads at launch.",
    "Launch memory goes with every request. The `budget` setting is in characters, 40,000 by"
    " default. The finding is on the memory file that brings in the most.",
    {"CLAUDE.md": "@manual.md\n", "manual.md": Repeated("one line of a manual\n", 2500)},
    rank=21,
)


def check_file(snapshot: Snapshot, document: Document) -> Iterator[Finding]:
    if isinstance(document, MemoryDocument):
        options = snapshot.projects.options(document.path, document.kind)
        yield from whole_files.over_budget(document, budget_of(options))

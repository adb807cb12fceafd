from collections.abc import Iterator

from atref.model.memory import MemoryFile
from atref.rules.catalog import Rule
from atref.rules.finding import Finding
from atref.rules.subjects import Use

RULE = Rule(
    "import-cycle",
    "info",
    "The import leads back to a file that led here.",
    "Each file loads once, so the import does nothing.",
    {"CLAUDE.md": "@a.md\n", "a.md": "@CLAUDE.md\n"},
    rank=19,
)


def check_import(use: Use, file: MemoryFile) -> Iterator[Finding]:
    if any(each.real == use.real for each in file.chain):
        yield Finding(RULE, *use.span, f"{use.shown} leads here, so this import does nothing.")

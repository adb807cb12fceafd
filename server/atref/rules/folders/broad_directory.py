from collections.abc import Iterator

from atref.claude.folders import Verdict
from atref.files.paths import is_within
from atref.model.documents import ConfigDocument
from atref.model.snapshot import Snapshot
from atref.rules.catalog import Rule
from atref.rules.finding import Finding
from atref.rules.folder_entries import entries

RULE = Rule(
    "broad-directory",
    "warning",
    "The entry opens a parent of the project, the home folder or the root.",
    "Claude's tools may then work on all of it. atref does not index such a folder.",
    {".mulmoterminal.json": '{"addDirs": [".."]}\n'},
    rank=27,
)


def check_folders(_snapshot: Snapshot, document: ConfigDocument) -> Iterator[Finding]:
    project = document.project
    for _, entry in entries(document, Verdict.ADDED):
        # A folder in the user's settings is a parent of some projects only.
        counts = document.kind.owner or is_within(project.user.home, project.disk.real(entry.path))
        if counts and (breadth := project.breadth(entry.path)):
            message = f"This opens {breadth} to Claude's tools. Name the folders that are needed."
            yield Finding(RULE, entry.node.start, entry.node.end, message)

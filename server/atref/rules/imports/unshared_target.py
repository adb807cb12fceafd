from collections.abc import Iterator

from atref.claude.memory_files import Origin
from atref.files.ignore_files import is_git_ignored
from atref.model.memory import MemoryFile
from atref.rules.catalog import Rule
from atref.rules.finding import Finding
from atref.rules.subjects import Use
from atref.syntax.quoting import code

RULE = Rule(
    "unshared-target",
    "info",
    "A shared file imports one that git ignores.",
    "It loads here and not in a fresh clone. Commit the target, or import it from"
    " `CLAUDE.local.md`.",
    {
        "CLAUDE.md": "@notes.md\n",
        ".gitignore": "notes.md\n",
        "notes.md": "Some text.\n",
        ".git/HEAD": "ref: refs/heads/main\n",
    },
    rank=20,
)


def check_import(use: Use, file: MemoryFile) -> Iterator[Finding]:
    project = use.document.project
    is_shared = file.root.origin is Origin.PROJECT and project.git_root
    if (
        is_shared
        and is_git_ignored(project.disk, use.real)
        and not is_git_ignored(project.disk, file.real)
    ):
        message = f"Git ignores {code(project.shorten(use.real))}, so it will not load for others."
        yield Finding(RULE, *use.span, message)

import os

from atref.claude.file_kinds import FileKind, Role
from atref.model.documents import Document
from atref.model.outcome import Reason
from atref.model.snapshot import Snapshot
from atref.rules.catalog import Rule
from atref.rules.finding import Effect, Finding
from atref.rules.silencing import levels_for, silence
from atref.rules.subjects import Refusal

RULE = Rule(
    "not-checked",
    "warning",
    "atref could not look.",
    "A folder cannot be read, so what is in it is unknown. A target in a submodule that is not"
    " checked out, or outside a sparse checkout, is only an info: it loads in a full checkout.",
    {
        "CLAUDE.md": "@shared/style.md\n",
        ".gitmodules": '[submodule "shared"]\npath = shared\n',
        "shared/": "",
        ".git/HEAD": "ref: refs/heads/main\n",
    },
    reasons=(Reason.HIDDEN, Reason.NOT_CHECKED_OUT),
)


def check_refusal(refusal: Refusal) -> Finding:
    is_usual = refusal.skipped.reason is Reason.NOT_CHECKED_OUT
    finding = refusal.finding(RULE)._replace(effect=Effect.NOT_CHECKED, target=None)
    return finding._replace(severity_override="info") if is_usual else finding


def unreadable_folder(snapshot: Snapshot, folder: str) -> tuple[Document, list[Finding]]:
    """The folder as a document with no text, and its finding unless the settings silence it."""
    document = Document(folder, "", snapshot.projects.of_file(folder), FileKind(Role.IMPORTED))
    sources = snapshot.projects.options(folder)
    inside = Document(os.path.join(folder, "-"), "", document.project, document.kind)
    if any(source.lists("exclude", inside.path) for source in sources):
        return document, []
    reason = "this folder cannot be read, and may hold files that Claude Code reads."
    finding = Finding(RULE, 0, 0, f"{reason} Check its permissions.", effect=Effect.NOT_CHECKED)
    return document, silence(document, levels_for(inside, sources), [finding])

"""What a mention of a path attaches."""

from atref.claude import facts
from atref.claude.project import Project
from atref.files.disk import Disk
from atref.files.paths import extension
from atref.files.system import Kind
from atref.model.outcome import Loaded, Outcome, Reason, Skipped
from atref.syntax.reference import Reference

_SIGNATURE_BYTES = 8


def attach(project: Project, path: str, lines: tuple[int, int] | None = None) -> Loaded | Skipped:
    disk, suffix = project.disk, extension(path)
    entry = disk.entry(path)
    if entry.kind is Kind.MISSING:
        return Skipped(Reason.MISSING, path)
    if setting := project.deny.denial(path, entry.real, entry.kind is Kind.FOLDER):
        return Skipped(Reason.DENIED, path, setting)
    if entry.kind is Kind.FOLDER:
        return Loaded(path, is_folder=True)
    if entry.kind is Kind.SPECIAL:
        return Skipped(Reason.SPECIAL, path)
    if suffix in facts.BINARY_EXTENSIONS:
        return Skipped(Reason.BINARY_TYPE, path)
    if disk.text(path, _SIGNATURE_BYTES) is None:
        return Skipped(Reason.UNREADABLE, path)
    if not _fits_its_name(disk, path):
        return Skipped(Reason.MISNAMED, path)
    if suffix in facts.MEDIA_EXTENSIONS:
        return Loaded(path)
    if entry.size > facts.MAX_MENTION_BYTES:
        return Skipped(Reason.TOO_LARGE_MENTION, path)
    per_token = 2 if suffix in facts.DENSE_EXTENSIONS else 4
    most = facts.MAX_MENTION_TOKENS * per_token + per_token // 2 - 1  # Tokens are rounded.
    kept = lines and (lines[0], lines[0] + facts.LINES_KEPT_OF_LONG_FILE - 1)
    for attempt in (Loaded(path, lines=lines), Loaded(path, lines=kept, is_cut=True)):
        if entry.size <= most or _length(attached_text(disk, attempt)) <= most:
            return attempt
    return Skipped(Reason.TOO_MANY_TOKENS, path)


def selected_lines(disk: Disk, path: str, reference: Reference) -> tuple[int, int] | None:
    """Without its `L`, a range counts only if the file has its first line."""
    if reference.lines is None or reference.fragment.startswith("#L"):
        return reference.lines
    return reference.lines if reference.lines[0] <= line_count(disk, path) else None


def line_count(disk: Disk, path: str) -> int:
    return (disk.text(path, facts.MAX_MENTION_BYTES) or "").removesuffix("\n").count("\n") + 1


def _fits_its_name(disk: Disk, path: str) -> bool:
    """A picture, PDF or notebook must be what its name says, and not a Git LFS pointer."""
    suffix = extension(path)
    if suffix == ".ipynb":
        return '"cells"' in (disk.text(path) or "")
    if suffix not in facts.MEDIA_EXTENSIONS:
        return True
    head = (disk.text(path, _SIGNATURE_BYTES) or "").encode(errors="surrogateescape")
    return head.startswith(facts.PDF_SIGNATURE if suffix == ".pdf" else facts.PICTURE_SIGNATURES)


def _length(text: str) -> int:
    """As Claude Code counts: in UTF-16, and one for each line end."""
    return len(text.replace("\r\n", "\n").encode("utf-16-le", "replace")) // 2


def path_in_play(project: Project, outcome: Outcome) -> str | None:
    """The path whose nested memory and rules a mention brings along, even if nothing is there."""
    match outcome:
        case Loaded(path, False) | Skipped(Reason.TOO_MANY_TOKENS | Reason.MISNAMED, path):
            return path
        case Skipped(Reason.MISSING, path) if extension(path) not in facts.BINARY_EXTENSIONS:
            return None if project.deny.denial(path, project.disk.real(path)) else path
    return None


def attached_text(disk: Disk, loaded: Loaded) -> str:
    """The lines or the listing as Claude gets them. Nothing for a picture."""
    if loaded.is_folder:
        return "\n".join(disk.names(loaded.path)[: facts.MAX_LISTED_NAMES])
    if extension(loaded.path) in facts.MEDIA_EXTENSIONS:
        return ""
    text = disk.text(loaded.path) or ""
    lines = loaded.lines or ((1, facts.LINES_KEPT_OF_LONG_FILE) if loaded.is_cut else None)
    return "\n".join(text.split("\n")[lines[0] - 1 : lines[1]]) if lines else text

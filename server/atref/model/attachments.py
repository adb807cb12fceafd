"""What a mention of a path attaches."""

from atref.claude import facts
from atref.claude.project import Project
from atref.files.disk import Disk, Kind
from atref.files.paths import extension
from atref.model.outcome import Loaded, Reason, Skipped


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
    if disk.text(path, 0) is None:
        return Skipped(Reason.UNREADABLE, path)
    if suffix in facts.MEDIA_EXTENSIONS:
        return Loaded(path)
    if entry.size > facts.MAX_MENTION_BYTES:
        return Skipped(Reason.TOO_LARGE_MENTION, path)
    most = facts.MAX_MENTION_TOKENS * (2 if suffix in facts.DENSE_EXTENSIONS else 4)
    for attempt in (Loaded(path, lines=lines), Loaded(path, is_cut=True)):
        if entry.size <= most or len(attached_text(disk, attempt)) <= most:
            return attempt
    return Skipped(Reason.TOO_MANY_TOKENS, path)


def attached_text(disk: Disk, loaded: Loaded) -> str:
    """The lines or the listing as Claude gets them. Nothing for a picture."""
    if loaded.is_folder:
        return "\n".join(disk.names(loaded.path)[: facts.MAX_LISTED_NAMES])
    if extension(loaded.path) in facts.MEDIA_EXTENSIONS:
        return ""
    text = disk.text(loaded.path) or ""
    lines = (1, facts.LINES_KEPT_OF_LONG_FILE) if loaded.is_cut else loaded.lines
    return "\n".join(text.split("\n")[lines[0] - 1 : lines[1]]) if lines else text

"""Fixes that make a reference load the file that was meant."""

from collections.abc import Iterator

from atref.claude.sensitive import is_sensitive
from atref.files.paths import is_within
from atref.model.documents import MemoryDocument, TextDocument
from atref.model.outcome import Loaded
from atref.rules.finding import Fix
from atref.syntax.edits import Edit
from atref.syntax.intended_paths import IntendedPath, stands_alone
from atref.syntax.lines import line_around
from atref.syntax.quoting import code
from atref.syntax.rewrite import write_reference

_SKILL_FOLDER = "${CLAUDE_SKILL_DIR}"
_PLUGIN_FOLDER = "${CLAUDE_PLUGIN_ROOT}"


def best_name(document: TextDocument, intended: IntendedPath, target: str) -> str:
    """The reading's own path if that is right, else the plainest way to the target."""
    if document.locate(intended.path) == target:
        return intended.path
    for variable in (_SKILL_FOLDER, _PLUGIN_FOLDER):
        if variable in document.variables and is_within(target, document.variables[variable]):
            return document.name_for(target, like=variable)
    is_root_relative = intended.path.startswith("/") and is_within(target, document.project.start)
    return document.name_for(target, like="" if is_root_relative else intended.path)


def written(document: TextDocument, intended: IntendedPath, name: str) -> str:
    keeps_range = document.dialect.takes_ranges or not intended.fragment.startswith("#L")
    return "@" + document.spell(name + intended.fragment if keeps_range else name)


def rewrite(
    document: TextDocument, intended: IntendedPath, target: str, is_sure: bool
) -> Iterator[Fix]:
    name = best_name(document, intended, target)
    text, new = document.text, written(document, intended, name)
    is_safe = is_sure and is_harmless(document, target, is_redirected=name != intended.path)
    if edit := write_reference(document.dialect, text, intended.start, intended.end, new, name):
        is_padding = new == text[intended.start : intended.end]
        title = f"Put spaces around {code(new)}" if is_padding else f"Write {code(new)}"
        yield Fix(title, (edit,), is_safe)
        return
    # Emphasis splits the path, but a list item is also searched raw.
    start, end = line_around(text, intended.start)
    item = f"- {text[start : intended.start].lstrip()}"
    if item[2:3] not in ("#", ">", "|"):
        line = item + new + text[intended.end : end]
        if edit := write_reference(document.dialect, line, len(item), len(item + new), new, name):
            new_line = line[: edit.start] + edit.text + line[edit.end :]
            is_alone = stands_alone(text, intended.start, intended.end)
            yield Fix("Make it a list item", (Edit(start, end, new_line),), is_safe and is_alone)


def is_harmless(document: TextDocument, target: str, is_redirected: bool) -> bool:
    project = document.project
    real = project.disk.real(target)
    if is_sensitive(target, real) or not isinstance(document.judge(target), Loaded):
        return False
    # A nested project's path that exists only further up is more likely a coincidence.
    home = document.file.root.owner if isinstance(document, MemoryDocument) else project.start
    return not is_redirected or is_within(real, project.disk.real(home))

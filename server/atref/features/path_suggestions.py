"""Files and folders for a reference: found by fuzzy search, or by browsing a typed folder."""

import os
import re
from collections.abc import Callable, Iterator

from atref.claude.sensitive import is_sensitive
from atref.features.completion_context import CompletionContext
from atref.features.suggestion import Suggestion, SuggestionKind
from atref.features.workspace import Workspace
from atref.files.disk import Disk
from atref.files.paths import is_within, relative
from atref.index.rank import rank_texts
from atref.model.documents import MemoryDocument, TextDocument
from atref.model.explain import explain
from atref.model.outcome import Skipped
from atref.model.snapshot import Snapshot
from atref.syntax.edits import Edit
from atref.syntax.quoting import visible

LIMIT = 50
_MAX_BROWSED = 200
_BROWSED_BONUS = 1000
_TOP_SCORE = 1e6
_LEADING_STEPS = re.compile(r"(?:\.\.?/)*")
_OWN_FOLDERS = {"${CLAUDE_SKILL_DIR}": "this skill", "${CLAUDE_PLUGIN_ROOT}": "this plugin"}


def search_roots(snapshot: Snapshot, document: TextDocument) -> dict[str, str]:
    """The folders to search, each with the words that say where a path is from."""
    project, top = document.project, snapshot.projects.root_of(document.path, document.kind)
    is_wider = isinstance(document, MemoryDocument) and is_within(project.start, top)
    roots = {top if is_wider else project.start: "project"}
    for folder in project.added_folders:
        if not project.breadth(folder.path):
            roots.setdefault(folder.path, f"{project.shorten(folder.path)} ({folder.source})")
    for variable, source in _OWN_FOLDERS.items():
        own = document.variables.get(variable)
        if own and not any(is_within(own, root) for root in roots):
            roots[own] = source
    return roots


def suggest_paths(
    workspace: Workspace, snapshot: Snapshot, typed: CompletionContext
) -> list[Suggestion]:
    document, roots = typed.document, search_roots(snapshot, typed.document)
    head, slash, rest = typed.query.rpartition("/")
    folder = document.locate(head + slash)
    is_browsing = bool(slash) or not any(is_within(folder, root) for root in roots)
    scores = dict(browse(snapshot.disk, folder, rest)) if is_browsing else {}
    limit = max(LIMIT, len(scores))
    for root in roots:
        workspace.start_indexing(root, document.project)
    for root, query in _queries(snapshot.disk, typed.query, folder, list(roots)):
        for path, score in workspace.search(root, query, LIMIT + 1):
            scores.setdefault(path, score)
    if slash and not rest:
        scores.pop(folder, None)
    # A name that is not UTF-8, or holds a line break, cannot be typed into a buffer.
    usable = (path for path in scores if path != document.path and visible(path) == path)
    best = sorted(usable, key=scores.__getitem__, reverse=True)[:limit]
    return [_suggestion(typed, path, scores[path], roots) for path in best]


def browse(
    disk: Disk, folder: str, query: str, wanted: Callable[[str], bool] | None = None
) -> Iterator[tuple[str, float]]:
    """What a folder holds, ignored or not, with scores that compare with the index's."""
    names = [name for name in disk.names(folder) if name != ".git" and visible(name) == name]
    if wanted:
        names = [name for name in names if wanted(os.path.join(folder, name))]
    if query:
        for index, score in rank_texts(query, names, LIMIT):
            yield os.path.join(folder, names[index]), score + _BROWSED_BONUS
    else:
        names.sort(key=lambda name: (name.startswith("."), name.casefold()))
        for position, name in enumerate(names[:_MAX_BROWSED]):
            yield os.path.join(folder, name), _TOP_SCORE - position


def _queries(disk: Disk, query: str, folder: str, roots: list[str]) -> list[tuple[str, str]]:
    """What to ask each root. A typed folder that exists narrows the search to itself."""
    if "/" in query and disk.is_folder(folder):
        rest = query.rpartition("/")[2]
        narrowed = [
            (root, f"{relative(folder, root)}/{rest}".removeprefix("./"))
            for root in roots
            if is_within(folder, root)
        ]
        if query.startswith((".", "~", "/", "$")) and (narrowed or not rest):
            return narrowed
    if query.startswith(("~/", "/", "$")):
        return []
    return [(root, _LEADING_STEPS.sub("", query, count=1)) for root in roots]


def _suggestion(
    typed: CompletionContext, path: str, score: float, roots: dict[str, str]
) -> Suggestion:
    document = typed.document
    is_folder = document.project.disk.is_folder(path)
    name = _name(typed, path) + "/" * is_folder
    spelt = document.spell(name)
    is_unfinished = is_folder and isinstance(document, MemoryDocument)
    edit = typed.begun(spelt) if is_unfinished else typed.finished(spelt, name)
    holding = [root for root in roots if is_within(path, root)]
    return Suggestion(
        name,
        SuggestionKind.FOLDER if is_folder else SuggestionKind.FILE,
        edit or Edit(typed.at, typed.end, f"@{spelt}"),
        score,
        source=roots[holding[0]] if holding else "outside the project",
        about="A folder does not load. Go on to a file in it." * is_unfinished,
        problem="" if is_unfinished else _problem(typed, path, is_spelt=edit is not None),
        is_unfinished=is_unfinished,
        is_sensitive=not is_folder and is_sensitive(path, document.project.disk.real(path)),
    )


def _problem(typed: CompletionContext, path: str, is_spelt: bool) -> str:
    document = typed.document
    is_import = isinstance(document, MemoryDocument)
    if isinstance(outcome := document.judge(path), Skipped):
        return explain(outcome, document.project)
    hint = " Try it in a list item." * (is_import and "#" not in path)
    return "" if is_spelt else f"Claude Code cannot read this name here.{hint}"


def _name(typed: CompletionContext, path: str) -> str:
    document = typed.document
    if not typed.query.startswith(("./", "../", "~/", "/", "$")):
        for variable in _OWN_FOLDERS:
            if variable in document.variables and is_within(path, document.variables[variable]):
                return document.name_for(path, like=variable)
        name = document.name_for(path)
        return document.name_for(path, like="~/") if name.startswith("../../../../") else name
    return document.name_for(path, like=typed.query)

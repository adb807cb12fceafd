import os
from collections.abc import Iterator

from atref.files.paths import ancestors, fold, slashed
from atref.model.documents import TextDocument
from atref.model.explain import explain
from atref.model.outcome import Loaded, Reason, Skipped
from atref.rules import path_fixes
from atref.rules.catalog import Rule
from atref.rules.finding import FileFinder, Finding, Fix, nearest, no_search
from atref.rules.miss import Cause, Miss
from atref.syntax.quoting import code, counted

RULE = Rule(
    "missing-target",
    "error",
    "Nothing is at the path.",
    "An import is relative to the file that holds it; a mention is relative to the start folder,"
    " even in a skill. The fixes try the other base folders, `${CLAUDE_SKILL_DIR}`, case,"
    " extension, Unicode form and files that have moved. Commands and skills often name files"
    " that exist only later, so there it is one info for each missing folder, unless a near"
    " match exists.",
    {".claude/CLAUDE.md": "@docs/api.md\n", "docs/api.md": "Some text.\n"},
    rank=1,
    reasons=(Reason.MISSING,),
)

_MAX_GUESSES = 3


def check_miss(miss: Miss) -> Finding | None:
    if miss.cause is Cause.ELSEWHERE:
        return miss.respelt(RULE, f"{_nothing_there(miss)} {_difference(miss)}")
    if miss.cause is not Cause.ABSENT:
        return None
    finding = miss.finding(RULE, _nothing_there(miss), lambda find: _guesses(miss, find))
    return finding._replace(tried=miss.tried)


def _nothing_there(miss: Miss) -> str:
    project, path = miss.document.project, miss.tried
    folder, name = os.path.split(path)
    if not project.disk.exists(path) and name in project.disk.lookalikes(folder, name):
        return f"{code(project.shorten(path))} is a link that leads nowhere."
    return explain(Skipped(Reason.MISSING, path), project)


def _difference(miss: Miss) -> str:
    tried, target = miss.tried, miss.targets[0]
    if fold(tried) == fold(target):
        differs = "case" if tried.lower() == target.lower() else "Unicode form or kind of space"
        return f"The name on disk differs in {differs}."
    if fold(os.path.splitext(target)[0]) == fold(tried):
        return "The extension cannot be left off."
    if miss.intended.path.startswith("/"):
        return "A leading `/` means the root of the file system."
    return miss.document.dialect.base_rule


def _guesses(miss: Miss, find: FileFinder) -> Iterator[Fix]:
    """A file of that name elsewhere, or of a like name beside it."""
    document, intended = miss.document, miss.intended
    folder, name = os.path.split(miss.tried)
    if find is no_search:
        return
    moved = sorted(
        find(document.project.start, name),
        key=lambda other: (not slashed(other).endswith(intended.path.lstrip(".")), len(other)),
    )[:_MAX_GUESSES]
    like = nearest(name, document.project.disk.names(folder), cutoff=0.75)
    for target in dict.fromkeys([*moved, *([os.path.join(folder, like)] if like else [])]):
        if target != document.path and isinstance(document.judge(target), Loaded):
            yield from path_fixes.rewrite(document, intended, target, is_sure=False)


def merge_yet_to_come(document: TextDocument, findings: list[Finding]) -> Iterator[Finding]:
    """In a command or skill, targets with no near match get one info for each missing folder."""
    by_folder: dict[str, list[Finding]] = {}
    for finding in findings:
        above = ancestors(finding.tried) if finding.tried and not finding.target else ()
        if missing := [up for up in above if not document.project.disk.exists(up)]:
            by_folder.setdefault(missing[-1], []).append(finding)
        else:
            yield finding
    for folder, (first, *others) in by_folder.items():
        reason = f"{first.reason} It will load if it exists when this runs."
        if others:
            shown = code(document.project.shorten(folder))
            reason += f" The same goes for {counted(len(others), 'more mention')} of {shown}."
        yield first._replace(reason=reason, severity_override="info")

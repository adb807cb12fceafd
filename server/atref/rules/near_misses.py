"""Findings for an `@` that does not load the file that was meant, with the cause named."""

import os
from collections.abc import Iterator

from atref.files.paths import fold
from atref.files.system import Kind
from atref.model.documents import MemoryDocument, TextDocument
from atref.model.explain import explain
from atref.model.outcome import Reason, Skipped
from atref.rules import catalog, path_fixes
from atref.rules.catalog import Rule
from atref.rules.finding import Effect, FileFinder, Finding, Fix, ready
from atref.rules.intent import Intent, Match
from atref.syntax.edits import Edit
from atref.syntax.intended_paths import IntendedPath, Misspelling
from atref.syntax.lines import newline_of
from atref.syntax.quoting import code
from atref.syntax.reference import MarkdownContext
from atref.syntax.rewrite import takes

_MALFORMED = catalog.MALFORMED_REFERENCE
_MISSPELLINGS = {
    Misspelling.WIDE_AT: (_MALFORMED, "Claude Code does not take the full-width `＠`."),
    Misspelling.DOUBLE_AT: (_MALFORMED, "the `@` is doubled."),
    Misspelling.GAP: (_MALFORMED, "a space follows the `@`."),
    Misspelling.KEYWORD: (_MALFORMED, "Claude Code has no such keyword; the path follows the `@`."),
    Misspelling.QUOTES: (catalog.QUOTED_PATH, "Claude Code ignores quoted import paths."),
    Misspelling.OPEN_QUOTE: (catalog.QUOTED_PATH, "the quote is never closed."),
    Misspelling.FILE_URL: (_MALFORMED, "Claude Code takes paths, not `file://` URLs."),
    Misspelling.VARIABLE: (_MALFORMED, "this variable is not filled in here."),
    Misspelling.BACKSLASH: (_MALFORMED, "a backslash neither separates folders nor escapes here."),
    Misspelling.LINE_SUFFIX: (_MALFORMED, "a line number after `:` is taken as part of the name."),
    Misspelling.BARE_SPACE: (catalog.SPACE_IN_PATH, "the path ends at its first space."),
    Misspelling.ESCAPED_SPACE: (
        catalog.SPACE_IN_PATH,
        "a backslash escapes no space in a mention.",
    ),
    Misspelling.ENCODED_SPACE: (catalog.SPACE_IN_PATH, "`%20` is not read as a space."),
}


def near_miss(document: TextDocument, intent: Intent, context: MarkdownContext | None) -> Finding:
    intended, is_import = intent.intended, isinstance(document, MemoryDocument)
    span = intended.start, intended.end
    if intent.match is Match.GLOB:
        message = "Claude Code expands no globs. Name each file."
        return Finding(
            catalog.NOT_A_FILE,
            *span,
            message,
            lambda _: path_fixes.spell_out(document, intended, intended.path),
            effect=Effect.NOT_LOADED,
        )
    if intent.match is Match.NONE:
        message = _nothing_there(document, intended)
        return Finding(
            catalog.MISSING_TARGET,
            *span,
            message,
            lambda find: path_fixes.guesses(document, intended, find),
            tried=document.locate(intended.path),
            effect=Effect.NOT_LOADED,
        )

    target = intent.targets[0]
    if is_import and document.project.disk.is_folder(target):
        pattern = f"{path_fixes.best_name(document, intended, target)}/*.md"
        return Finding(
            catalog.NOT_A_FILE,
            *span,
            explain(Skipped(Reason.FOLDER, target), document.project),
            lambda _: path_fixes.spell_out(document, intended, pattern),
            effect=Effect.NOT_LOADED,
        )
    region = document.scan.region_at(intended.start)
    if is_import and context and region:
        return Finding(
            catalog.HIDDEN_BY_MARKDOWN,
            *span,
            f"Claude Code skips what is inside {context.value}.",
            lambda _: path_fixes.uncover(document, intended, region, target),
            target=target,
            effect=Effect.NOT_LOADED,
        )

    def fixes(_: FileFinder) -> Iterator[Fix]:
        for each in intent.targets:
            yield from path_fixes.rewrite(document, intended, each, len(intent.targets) == 1)

    rule, cause = _cause(document, intent)
    message = f"{cause} {_advice(document, intended, target)}"
    return Finding(rule, *span, message, fixes, target=target, effect=Effect.NOT_LOADED)


def lost_to_bom(document: MemoryDocument, at: int) -> Finding | None:
    reference = document.file.parsed.lost_to_bom.get(at)
    target = reference and document.locate(reference.name)
    if not (reference and target and document.project.disk.is_file(target)):
        return None
    message = (
        "the file's byte order mark changes how Claude Code reads its Markdown."
        " Save it as UTF-8 without one."
    )
    fix = Fix("Start the file with blank lines", (Edit(0, 0, newline_of(document.text) * 2),))
    span = at, reference.end
    return Finding(
        catalog.HIDDEN_BY_MARKDOWN,
        *span,
        message,
        ready(fix),
        target=target,
        effect=Effect.NOT_LOADED,
    )


def _cause(document: TextDocument, intent: Intent) -> tuple[Rule, str]:
    intended, dialect = intent.intended, document.dialect
    is_import = isinstance(document, MemoryDocument)
    if misspellings := _misspellings(document, intended):
        if misspellings[0] is Misspelling.QUOTES and not is_import:
            return catalog.QUOTED_PATH, 'Claude Code takes no quotes but `"`.'
        return _MISSPELLINGS[misspellings[0]]
    if intent.match is Match.NEAR:
        difference = _difference(document, intended, intent.targets[0])
        return catalog.MISSING_TARGET, _nothing_there(document, intended) + difference

    typed = document.text[intended.start : intended.end]
    if not is_import and document.spell(intended.path) != dialect.spell(intended.path):
        return catalog.SPACE_IN_PATH, "the variable's folder has a space, which ends the path."
    if not takes(dialect, f"- {typed}", 2, intended.path):
        if "#" in intended.path:
            return _MALFORMED, "a `#` always ends the path."
        if is_import:
            return _MALFORMED, "an import cannot start or end with this character."
        return _MALFORMED, "all after the last ASCII letter or digit of a mention is cut off."
    before = document.text[max(intended.start - 1, 0) : intended.start].strip()
    after = document.text[intended.end : intended.end + 1].strip()
    if not takes(dialect, typed, 0, intended.path) or not (before or after):
        if is_import:
            return catalog.HIDDEN_BY_MARKDOWN, "Markdown reads part of the path as formatting."
        return catalog.QUOTED_PATH, 'an earlier `@"` is still open.'
    if before and intended.start not in document.links_at:
        return catalog.TOUCHING_TEXT, f"{code(before)} right before the `@` hides it."
    return catalog.TOUCHING_TEXT, f"the {code(after)} that follows is taken as part of the path."


def _misspellings(document: TextDocument, intended: IntendedPath) -> list[Misspelling]:
    """Each grammar has its own right way with spaces."""
    if isinstance(document, MemoryDocument):
        allowed = {Misspelling.ESCAPED_SPACE}
    elif Misspelling.QUOTES in intended.misspellings and document.text[intended.start + 1] == '"':
        allowed = {Misspelling.QUOTES, Misspelling.BARE_SPACE}
    else:
        allowed = set()
    return [misspelling for misspelling in intended.misspellings if misspelling not in allowed]


def _nothing_there(document: TextDocument, intended: IntendedPath) -> str:
    project, path = document.project, document.locate(intended.path)
    folder, name = os.path.split(path)
    if project.disk.entry(path).kind is Kind.MISSING and name in project.disk.lookalikes(
        folder, name
    ):
        return f"{code(project.shorten(path))} is a link that leads nowhere."
    return explain(Skipped(Reason.MISSING, path), project)


def _difference(document: TextDocument, intended: IntendedPath, target: str) -> str:
    tried = document.locate(intended.path)
    if fold(tried) == fold(target):
        differs = "case" if tried.lower() == target.lower() else "Unicode form or kind of space"
        return f" The name on disk differs in {differs}."
    if fold(os.path.splitext(target)[0]) == fold(tried):
        return " The extension cannot be left off."
    if intended.path.startswith("/"):
        return " A leading `/` means the root of the file system."
    if isinstance(document, MemoryDocument):
        return " An import is relative to the file that holds it."
    return " A mention is relative to the start folder."


def _advice(document: TextDocument, intended: IntendedPath, target: str) -> str:
    name = path_fixes.best_name(document, intended, target)
    new = path_fixes.written(document, intended, name)
    if not takes(document.dialect, f"- {new}", 2, name):
        return "No spelling loads this name, so rename the file or link to it."
    if not takes(document.dialect, new, 0, name):
        return f"Write {code(new)} in a list item."
    is_same = new == document.text[intended.start : intended.end]
    return "Put spaces around it." if is_same else f"Write {code(new)}."

"""Findings for an `@` that does not load the file that was meant, with the cause named."""

import os
from collections.abc import Iterator

from atref.files.disk import Kind
from atref.files.paths import fold
from atref.model.documents import MemoryDocument, TextDocument
from atref.model.explain import explain
from atref.model.outcome import Reason, Skipped
from atref.rules import catalog, path_fixes
from atref.rules.catalog import Rule
from atref.rules.finding import NOT_LOADED, FileFinder, Finding, Fix, ready
from atref.rules.intent import Intent, Match
from atref.syntax.edits import Edit
from atref.syntax.lines import newline_of
from atref.syntax.quoting import code
from atref.syntax.readings import Reading, Slip
from atref.syntax.reference import Cover
from atref.syntax.rewrite import takes

_MALFORMED = catalog.MALFORMED_REFERENCE
_SLIPS = {
    Slip.WIDE_SIGN: (_MALFORMED, "Claude Code does not take the full-width `＠`."),
    Slip.DOUBLE_SIGN: (_MALFORMED, "the `@` is doubled."),
    Slip.GAP: (_MALFORMED, "a space follows the `@`."),
    Slip.KEYWORD: (_MALFORMED, "Claude Code has no such keyword; the path follows the `@`."),
    Slip.QUOTES: (catalog.QUOTED_PATH, "Claude Code ignores quoted import paths."),
    Slip.OPEN_QUOTE: (catalog.QUOTED_PATH, "the quote is never closed."),
    Slip.FILE_URL: (_MALFORMED, "Claude Code takes paths, not `file://` URLs."),
    Slip.VARIABLE: (_MALFORMED, "this variable is not filled in here."),
    Slip.BACKSLASH: (_MALFORMED, "a backslash neither separates folders nor escapes here."),
    Slip.LINE_SUFFIX: (_MALFORMED, "a line number after `:` is taken as part of the name."),
    Slip.BARE_SPACE: (catalog.SPACE_IN_PATH, "the path ends at its first space."),
    Slip.ESCAPED_SPACE: (catalog.SPACE_IN_PATH, "a backslash escapes no space in a mention."),
    Slip.ENCODED_SPACE: (catalog.SPACE_IN_PATH, "`%20` is not read as a space."),
}


def near_miss(document: TextDocument, intent: Intent, cover: Cover | None) -> Finding:
    reading, is_import = intent.reading, isinstance(document, MemoryDocument)
    span = reading.start, reading.end
    if intent.match is Match.GLOB:
        message = f"{NOT_LOADED}Claude Code expands no globs. Name each file."
        return Finding(
            catalog.NOT_A_FILE,
            *span,
            message,
            lambda _: path_fixes.spell_out(document, reading, reading.path),
        )
    if intent.match is Match.NONE:
        message = NOT_LOADED + _nothing_there(document, reading)
        return Finding(
            catalog.MISSING_TARGET,
            *span,
            message,
            lambda find: path_fixes.guesses(document, reading, find),
            tried=document.locate(reading.path),
        )

    target = intent.targets[0]
    if is_import and document.project.disk.is_folder(target):
        pattern = f"{path_fixes.best_name(document, reading, target)}/*.md"
        return Finding(
            catalog.NOT_A_FILE,
            *span,
            NOT_LOADED + explain(Skipped(Reason.FOLDER, target), document.project),
            lambda _: path_fixes.spell_out(document, reading, pattern),
        )
    region = document.scan.region_at(reading.start)
    if is_import and cover and region:
        return Finding(
            catalog.HIDDEN_BY_MARKDOWN,
            *span,
            f"{NOT_LOADED}Claude Code skips what is inside {cover.value}.",
            lambda _: path_fixes.uncover(document, reading, region, target),
            target=target,
        )

    def fixes(_: FileFinder) -> Iterator[Fix]:
        for each in intent.targets:
            yield from path_fixes.rewrite(document, reading, each, len(intent.targets) == 1)

    rule, cause = _cause(document, intent)
    message = f"{NOT_LOADED}{cause} {_advice(document, reading, target)}"
    return Finding(rule, *span, message, fixes, target=target)


def lost_to_bom(document: MemoryDocument, sign: int) -> Finding | None:
    reference = document.file.parsed.lost_to_bom.get(sign)
    target = reference and document.locate(reference.name)
    if not (reference and target and document.project.disk.is_file(target)):
        return None
    message = (
        f"{NOT_LOADED}the file's byte order mark changes how Claude Code reads its Markdown."
        " Save it as UTF-8 without one."
    )
    fix = Fix("Start the file with blank lines", (Edit(0, 0, newline_of(document.text) * 2),))
    span = sign, reference.end
    return Finding(catalog.HIDDEN_BY_MARKDOWN, *span, message, ready(fix), target=target)


def _cause(document: TextDocument, intent: Intent) -> tuple[Rule, str]:
    reading, grammar = intent.reading, document.grammar
    is_import = isinstance(document, MemoryDocument)
    if slips := _wrong_slips(document, reading):
        if slips[0] is Slip.QUOTES and not is_import:
            return catalog.QUOTED_PATH, 'Claude Code takes no quotes but `"`.'
        return _SLIPS[slips[0]]
    if intent.match is Match.NEAR:
        difference = _difference(document, reading, intent.targets[0])
        return catalog.MISSING_TARGET, _nothing_there(document, reading) + difference

    typed = document.text[reading.start : reading.end]
    if not is_import and document.spell(reading.path) != grammar.spell(reading.path):
        return catalog.SPACE_IN_PATH, "the variable's folder has a space, which ends the path."
    if not takes(grammar, f"- {typed}", 2, reading.path):
        if "#" in reading.path:
            return _MALFORMED, "a `#` always ends the path."
        if is_import:
            return _MALFORMED, "an import cannot start or end with this character."
        return _MALFORMED, "all after the last ASCII letter or digit of a mention is cut off."
    before = document.text[max(reading.start - 1, 0) : reading.start].strip()
    after = document.text[reading.end : reading.end + 1].strip()
    if not takes(grammar, typed, 0, reading.path) or not (before or after):
        if is_import:
            return catalog.HIDDEN_BY_MARKDOWN, "Markdown reads part of the path as formatting."
        return catalog.QUOTED_PATH, 'an earlier `@"` is still open.'
    if before and reading.start not in document.links_at:
        return catalog.TOUCHING_TEXT, f"{code(before)} right before the `@` hides it."
    return catalog.TOUCHING_TEXT, f"the {code(after)} that follows is taken as part of the path."


def _wrong_slips(document: TextDocument, reading: Reading) -> list[Slip]:
    """Each grammar has its own right way with spaces."""
    if isinstance(document, MemoryDocument):
        allowed = {Slip.ESCAPED_SPACE}
    elif Slip.QUOTES in reading.slips and document.text[reading.start + 1] == '"':
        allowed = {Slip.QUOTES, Slip.BARE_SPACE}
    else:
        allowed = set()
    return [slip for slip in reading.slips if slip not in allowed]


def _nothing_there(document: TextDocument, reading: Reading) -> str:
    project, path = document.project, document.locate(reading.path)
    folder, name = os.path.split(path)
    if project.disk.entry(path).kind is Kind.MISSING and name in project.disk.lookalikes(
        folder, name
    ):
        return f"{code(project.shorten(path))} is a link that leads nowhere."
    return explain(Skipped(Reason.MISSING, path), project)


def _difference(document: TextDocument, reading: Reading, target: str) -> str:
    tried = document.locate(reading.path)
    if fold(tried) == fold(target):
        differs = "case" if tried.lower() == target.lower() else "Unicode form or kind of space"
        return f" The name on disk differs in {differs}."
    if fold(os.path.splitext(target)[0]) == fold(tried):
        return " The extension cannot be left off."
    if reading.path.startswith("/"):
        return " A leading `/` means the root of the file system."
    if isinstance(document, MemoryDocument):
        return " An import is relative to the file that holds it."
    return " A mention is relative to the start folder."


def _advice(document: TextDocument, reading: Reading, target: str) -> str:
    name = path_fixes.best_name(document, reading, target)
    new = path_fixes.written(document, reading, name)
    if not takes(document.grammar, f"- {new}", 2, name):
        return "No spelling loads this name, so rename the file or link to it."
    if not takes(document.grammar, new, 0, name):
        return f"Write {code(new)} in a list item."
    is_same = new == document.text[reading.start : reading.end]
    return "Put spaces around it." if is_same else f"Write {code(new)}."

"""Findings on a reference whose target is there: it is skipped, or loads with a catch."""

import re
from collections.abc import Iterator

from atref.claude.facts import LINES_KEPT_OF_LONG_FILE
from atref.claude.memory_files import Origin
from atref.claude.sensitive import is_sensitive
from atref.files.ignore import is_git_ignored
from atref.model.attachments import line_count
from atref.model.documents import MemoryDocument, PromptDocument, TextDocument
from atref.model.explain import explain
from atref.model.outcome import Loaded, Reason, Skipped
from atref.rules import catalog
from atref.rules.finding import Effect, Finding, Fix, ready
from atref.rules.scope_fix import add_folder
from atref.syntax.edits import Edit
from atref.syntax.quoting import code, counted
from atref.syntax.reference import MarkdownContext, Reference

RULE_OF = {
    Reason.MISSING: catalog.MISSING_TARGET,
    Reason.FOLDER: catalog.NOT_A_FILE,
    Reason.SPECIAL: catalog.NOT_A_FILE,
    Reason.UNREADABLE: catalog.BLOCKED,
    Reason.MISNAMED: catalog.UNSUPPORTED_TYPE,
    Reason.TEXT_TYPE: catalog.UNSUPPORTED_TYPE,
    Reason.BINARY_TYPE: catalog.UNSUPPORTED_TYPE,
    Reason.EXCLUDED: catalog.BLOCKED,
    Reason.DENIED: catalog.BLOCKED,
    Reason.UNAPPROVED: catalog.OUT_OF_SCOPE,
    Reason.OUTSIDE_NESTED: catalog.OUT_OF_SCOPE,
    Reason.TOO_DEEP: catalog.TOO_DEEP,
    Reason.TOO_LARGE_IMPORT: catalog.TOO_LARGE,
    Reason.TOO_LARGE_MENTION: catalog.TOO_LARGE,
    Reason.TOO_MANY_TOKENS: catalog.TOO_LARGE,
    Reason.TOO_MANY_MENTIONS: catalog.TOO_LARGE,
    Reason.EMPTY: catalog.EMPTY_TARGET,
    Reason.QUOTED_LINE: catalog.HIDDEN_BY_MARKDOWN,
    Reason.NO_SERVER: catalog.UNKNOWN_RESOURCE,
    Reason.DISABLED_SERVER: catalog.UNKNOWN_RESOURCE,
    Reason.NO_RESOURCE: catalog.UNKNOWN_RESOURCE,
    Reason.NO_AGENT: catalog.UNKNOWN_AGENT,
}
_STRAY_FRAGMENT = re.compile(r"#[\w-]+")
_NUMBERS = re.compile(r"#L?(\d{1,9})(?:C\d+)?(?:(?:[-,:~–]|\.\.)L?(\d{1,9})(?:C\d+)?)?", re.I)


def skipped(document: TextDocument, start: int, end: int, outcome: Skipped) -> Finding:
    message = explain(outcome, document.project)
    fix = None
    if outcome.reason is Reason.QUOTED_LINE:
        line = document.text.rfind("\n", 0, start) + 1
        fix = Fix("Put a space before the `>`", (Edit(line, line, " "),))
    return Finding(
        RULE_OF[outcome.reason],
        start,
        end,
        message,
        ready(fix),
        target=outcome.subject,
        effect=Effect.NOT_LOADED,
    )


def catches(
    document: TextDocument, reference: Reference, loaded: Loaded, context: MarkdownContext | None
) -> Iterator[Finding]:
    project, span = document.project, (reference.start, reference.end)
    if not loaded.is_folder and is_sensitive(loaded.path, project.disk.real(loaded.path)):
        message = f"{code(project.shorten(loaded.path))} looks secret, and is sent to the model."
        yield Finding(catalog.SENSITIVE_TARGET, *span, message)
    if isinstance(document, MemoryDocument):
        yield from _import_catches(document, reference, loaded, context)
    elif isinstance(document, PromptDocument) and context is not MarkdownContext.CODE:
        yield from _mention_catches(document, reference, loaded)


def _import_catches(
    document: MemoryDocument, reference: Reference, loaded: Loaded, context: MarkdownContext | None
) -> Iterator[Finding]:
    file, project, span = document.file, document.project, (reference.start, reference.end)
    real, child = project.disk.real(loaded.path), file.children.get(reference.start)
    if context in (MarkdownContext.CODE, MarkdownContext.COMMENT):
        message = (
            f"This loads although it is inside {context.value}, which does not protect it here."
        )
        yield Finding(catalog.UNINTENDED_LOAD, *span, message)
    if reference.fragment:
        cut = Edit(reference.end - len(reference.fragment), reference.end, "")
        message = f"An import loads the whole file; {code(reference.fragment)} is dropped."
        is_last = not document.text[reference.end : reference.end + 1].strip()
        fix = Fix(f"Remove {code(reference.fragment)}", (cut,)) if is_last else None
        yield Finding(catalog.IGNORED_RANGE, *span, message, ready(fix))
    if any(each.real == real for each in file.chain):
        message = f"{code(project.shorten(loaded.path))} leads here, so this import does nothing."
        yield Finding(catalog.IMPORT_CYCLE, *span, message)
    if child and file.patterns and not child.patterns:
        message = (
            f"{code(project.shorten(loaded.path))} loads always, although this rule has `paths`."
            " Give it `paths` too, or move its text here."
        )
        yield Finding(catalog.SCOPE_ESCAPE, *span, message)
    is_shared = file.root.origin is Origin.PROJECT and project.git_root
    if is_shared and is_git_ignored(real) and not is_git_ignored(file.real):
        message = f"Git ignores {code(project.shorten(real))}, so it will not load for others."
        yield Finding(catalog.UNSHARED_TARGET, *span, message)


def _mention_catches(
    document: PromptDocument, reference: Reference, loaded: Loaded
) -> Iterator[Finding]:
    project, span = document.project, (reference.start, reference.end)
    real = project.disk.real(loaded.path)
    if document.has_start_folder and not project.is_in_scope(real):
        message = (
            f"{code(project.shorten(real))} attaches, but it is outside the start folder and"
            " every added folder, so Claude's tools need permission to work there."
        )
        yield Finding(catalog.OUT_OF_SCOPE, *span, message, lambda _: add_folder(project, real))
    if loaded.is_cut:
        message = (
            f"{code(project.shorten(loaded.path))} is so long that only its first"
            f" {LINES_KEPT_OF_LONG_FILE:,} lines attach. Select the lines that matter."
        )
        yield Finding(catalog.TOO_LARGE, *span, message)
    elif loaded.lines:
        if loaded.lines[0] > (total := line_count(project.disk, loaded.path)):
            message = f"The range selects nothing, as the file has {counted(total, 'line')}."
            yield Finding(catalog.IGNORED_RANGE, *span, message)
    else:
        yield from _ignored_fragment(document, reference, loaded)


def _ignored_fragment(
    document: PromptDocument, reference: Reference, loaded: Loaded
) -> Iterator[Finding]:
    stray = _STRAY_FRAGMENT.match(document.text, reference.end)
    fragment, end = (stray[0], stray.end()) if stray else (reference.fragment, reference.end)
    if not fragment:
        return
    message = f"{code(fragment)} selects nothing, so all of it attaches."
    fix = None
    numbers = None if loaded.is_folder else _NUMBERS.fullmatch(fragment)
    lines = sorted(max(int(each), 1) for each in numbers.groups() if each) if numbers else []
    if lines and lines[0] > (total := line_count(document.project.disk, loaded.path)):
        message += f" The file has {counted(total, 'line')}."
    elif lines:
        new = "@" + document.spell(f"{reference.name}#L" + "-".join(map(str, lines)))
        message += f" Write {code(new)}."
        fix = Fix(f"Write {code(new)}", (Edit(reference.start, end, new),), is_safe=True)
    yield Finding(catalog.IGNORED_RANGE, reference.start, end, message, ready(fix))

"""Goes through each `@` of a document and decides which finding, if any, it gets."""

from collections.abc import Iterator

from atref.claude.file_kinds import Role
from atref.files.paths import ancestors, extension
from atref.model.documents import MemoryDocument, PromptDocument, TextDocument
from atref.model.outcome import Link, Loaded, Reason, Skipped
from atref.rules import catalog, names, prose, targets
from atref.rules.finding import Effect, Finding
from atref.rules.intent import Intent, Match, intent_at
from atref.rules.near_misses import lost_to_bom, near_miss
from atref.syntax.intended_paths import AT_SIGN
from atref.syntax.quoting import code, counted
from atref.syntax.reference import MAX_AT_SIGNS, Form, MarkdownContext

# Any imported file is searched for imports, but in source code an `@` is hardly meant as one.
_PROSE_FILES = ("", ".md", ".txt", ".text", ".rst", ".adoc", ".asciidoc", ".org")


def reference_findings(document: TextDocument) -> list[Finding]:
    is_prose = (
        not isinstance(document, MemoryDocument) or extension(document.file.path) in _PROSE_FILES
    )
    at_signs = _at_signs(document) if is_prose else sorted(document.links_at)[:MAX_AT_SIGNS]
    if len(at_signs) > MAX_AT_SIGNS:
        message = f"atref checks up to {MAX_AT_SIGNS:,} `@` signs a file."
        return [
            Finding(
                catalog.TOO_LARGE,
                at_signs[-1],
                at_signs[-1] + 1,
                message,
                severity_override="warning",
                effect=Effect.NOT_CHECKED,
            )
        ]
    if document.kind.role is Role.SUBAGENT:
        return list(_unexpanded(document, at_signs))

    findings: list[Finding] = []
    absent: dict[str, list[Finding]] = {}
    done = 0
    for at in at_signs:
        links = document.links_at.get(at, [])
        if at < done and not links:
            continue
        context = prose.context_at(document, at) if is_prose else MarkdownContext.CODE
        found = list(_findings_at(document, at, links, context, is_prose))
        done = max(
            [link.reference.end for link in links if link.target] + [f.end for f in found] + [0]
        )
        for finding in found:
            if folder := _not_yet_there(document, finding):
                absent.setdefault(folder, []).append(finding)
            else:
                findings.append(_weighed(document, finding))
    return findings + [_absent_folder(document, *group) for group in absent.items()]


def _at_signs(document: TextDocument) -> list[int]:
    """Up to one more than the limit."""
    runs = AT_SIGN.finditer(document.text, document.body)
    return [run.start() for run, _ in zip(runs, range(MAX_AT_SIGNS + 1), strict=False)]


def _findings_at(
    document: TextDocument,
    at: int,
    links: list[Link],
    context: MarkdownContext | None,
    is_prose: bool,
) -> Iterator[Finding]:
    link = links[0] if links else None
    is_prompt = isinstance(document, PromptDocument)
    is_example = context in prose.EXAMPLE_CONTEXTS or (
        is_prompt and context is MarkdownContext.OPEN_FENCE
    )
    if link and link.loads:
        if not isinstance(link.outcome, Loaded) or not document.is_anchored(link.reference.name):
            return
        intent = None if is_example or _is_whole(document, link) else intent_at(document, at)
        if intent and intent.match is Match.EXACT and _is_longer(intent, link):
            yield near_miss(document, intent, context)
        else:
            yield from targets.catches(
                document, link.reference, link.outcome, context if is_prose else None
            )
        return
    if isinstance(document, MemoryDocument) and (finding := lost_to_bom(document, at)):
        yield finding
        return
    if is_example:
        return
    for each in links:
        if isinstance(each.outcome, Skipped) and _is_there(each, each.outcome):
            if document.is_anchored(each.reference.name):
                yield targets.skipped(document, at, each.reference.end, each.outcome)
            return
    if isinstance(document, PromptDocument):
        named = names.named_miss(document, at, links)
    else:
        named = names.resource_in_memory(document, at)
    if named:
        yield named
    elif not _names_a_resource(links):
        intent = intent_at(document, at)
        if intent and document.is_anchored(intent.intended.path):
            yield near_miss(document, intent, context)


def _is_there(link: Link, outcome: Skipped) -> bool:
    """Whether the reference surely names what it was meant to. A folder's name may be prose."""
    is_file = link.target is not None and outcome.reason is not Reason.FOLDER
    return is_file or outcome.reason is Reason.QUOTED_LINE


def _names_a_resource(links: list[Link]) -> bool:
    return any(link.reference.form is Form.RESOURCE for link in links)


def _is_whole(document: TextDocument, link: Link) -> bool:
    """Whether the reference plainly is all that was written, which saves looking further."""
    reference = link.reference
    following = document.text[reference.end : reference.end + 1]
    return bool(extension(reference.name)) and not reference.fragment and following != "\\"


def _is_longer(intent: Intent, link: Link) -> bool:
    return intent.targets[0] != link.target and len(intent.intended.path) > len(link.reference.name)


def _not_yet_there(document: TextDocument, finding: Finding) -> str | None:
    """For a command's or skill's missing target with no near match: its topmost missing part."""
    if not document.is_template or not finding.tried or finding.target:
        return None
    missing = [up for up in ancestors(finding.tried) if not document.project.disk.exists(up)]
    return missing[-1] if missing else None


def _absent_folder(document: TextDocument, folder: str, findings: list[Finding]) -> Finding:
    message = f"{findings[0].reason} It will load if it exists when this runs."
    if len(findings) > 1:
        shown = code(document.project.shorten(folder))
        message += f" The same goes for {counted(len(findings) - 1, 'more mention')} of {shown}."
    return findings[0]._replace(reason=message, severity_override="info")


def _weighed(document: TextDocument, finding: Finding) -> Finding:
    if finding.severity != "error":
        return finding
    if not isinstance(document, MemoryDocument):
        return finding._replace(severity_override="warning")
    loaded = finding.target and document.memory.find(document.project.disk.real(finding.target))
    if loaded and not loaded.patterns:
        message = f"{finding.reason} The file does load by another route."
        return finding._replace(reason=message, severity_override="warning")
    return finding


def _unexpanded(document: TextDocument, at_signs: list[int]) -> Iterator[Finding]:
    for at in at_signs:
        links = document.links_at.get(at)
        if not links or prose.context_at(document, at) in prose.EXAMPLE_CONTEXTS:
            continue
        if intent_at(document, at) or _names_a_resource(links):
            message = "A subagent's body expands no mentions. It gets the path, not the content."
            end = links[0].reference.end
            yield Finding(catalog.NOT_EXPANDED_HERE, at, end, message, severity_override="info")
            return

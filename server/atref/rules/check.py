"""All findings of a document."""

from collections.abc import Iterator

from atref.claude.file_kinds import Role
from atref.model.documents import ConfigDocument, Document, TextDocument
from atref.model.snapshot import Snapshot
from atref.rules.catalog import folders, module_of, run_all, run_first
from atref.rules.finding import Effect, FileFinder, Finding, Fix
from atref.rules.references import reference_findings
from atref.rules.silencing import Levels, levels_for, silence
from atref.syntax.quoting import is_garbled
from atref.syntax.regex import lazy

# `../AGENTS.md`
_LONE_NAME = lazy(r"[^\r\n@]{1,300}\.\w{1,20}\s{0,10}")


def check(snapshot: Snapshot, document: Document) -> list[Finding]:
    """In the order of the text, without those that the user has silenced."""
    sources = snapshot.projects.options(document.path, document.kind)
    if any(source.lists("exclude", document.path) for source in sources):
        return []
    levels = levels_for(document, sources)
    if obstacle := _obstacle(snapshot, document):
        return silence(document, levels, [obstacle])
    if not document.is_read:
        return silence(document, levels, [])
    findings = list(run_all("check_file", snapshot, document))
    # The file's encoding is to blame for what is wrong with garbled text.
    findings += [
        finding
        for finding in _in_text(snapshot, document, levels)
        if not is_garbled(document.text[finding.start : finding.end])
    ]
    is_whole = not any(
        f.effect is Effect.NOT_CHECKED and f.rule.name == "too-large" for f in findings
    )
    return silence(document, levels, [_guarded(document, each) for each in findings], is_whole)


def _obstacle(snapshot: Snapshot, document: Document) -> Finding | None:
    """What makes all else in a file moot."""
    finding, kind = run_first("check_usable", snapshot, document), document.kind
    if kind.is_config or kind.role is Role.OPTIONS:
        return finding or run_first("check_usable_config", snapshot, document)
    if isinstance(document, TextDocument) and _LONE_NAME.fullmatch(document.text):
        return finding or run_first("check_lone_line", document)
    return finding


def _guarded(document: Document, finding: Finding) -> Finding:
    def fixes(find: FileFinder) -> Iterator[Fix]:
        for fix in finding.fixes(find):
            from atref.rules.safety import may_edit

            yield fix._replace(is_safe=fix.is_safe and may_edit(document, finding, fix))

    return finding._replace(fixes=fixes)


def _in_text(snapshot: Snapshot, document: Document, levels: Levels) -> Iterator[Finding]:
    if isinstance(document, TextDocument):
        yield from reference_findings(document)
    if isinstance(document, ConfigDocument):
        yield from run_all("check_config", snapshot, document)
        if document.folders and document.file.root.strings(*document.folders.keys):
            yield from run_all("check_folders", snapshot, document)
    if document.kind.is_template:
        yield from run_all("check_template", snapshot, document)
    if document.kind.role is Role.OPTIONS:
        yield from run_all("check_options", snapshot, document)
    if document.kind.role is Role.RULE:
        yield from run_all("check_scope", snapshot, document)
    for name, level in levels.items():
        if level != "off" and folders().get(name) == "optional":
            yield from module_of(name).check_optional(snapshot, document)

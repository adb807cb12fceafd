"""All findings of a document."""

from collections.abc import Iterator

from atref.model.documents import ConfigDocument, Document, MemoryDocument, TextDocument
from atref.model.options import Options, budget_of
from atref.model.snapshot import Snapshot
from atref.rules import whole_files
from atref.rules.configs import config_findings
from atref.rules.finding import Finding
from atref.rules.own_settings import options_findings
from atref.rules.references import reference_findings
from atref.rules.silencing import silence


def check(snapshot: Snapshot, document: Document) -> list[Finding]:
    """In the order of the text, without those that the user has silenced."""
    sources = snapshot.projects.options(document.path, document.kind)
    if any(source.lists("exclude", document.path) for source in sources):
        return []
    return silence(document, sources, unsilenced(document, sources))


def unsilenced(document: Document, sources: list[Options]) -> Iterator[Finding]:
    if obstacle := whole_files.unusable(document):
        yield obstacle
        return
    if isinstance(document, MemoryDocument):
        if not document.is_read:
            return
        yield from whole_files.over_budget(document, budget_of(sources))
    if isinstance(document, TextDocument):
        findings = iter(reference_findings(document))
    elif isinstance(document, ConfigDocument):
        findings = config_findings(document)
    else:
        findings = options_findings(document)
    if garbling := whole_files.wrong_encoding(document):
        yield garbling
        findings = (
            f for f in findings if not whole_files.is_garbled(document.text[f.start : f.end])
        )
    yield from findings

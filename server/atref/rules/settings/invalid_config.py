from collections.abc import Iterator

from atref.model.documents import ConfigDocument, Document
from atref.model.snapshot import Snapshot
from atref.rules.catalog import Rule
from atref.rules.configs import config_findings
from atref.rules.finding import Finding
from atref.rules.own_settings import options_findings

RULE = Rule(
    "invalid-config",
    "error",
    "A mistake voids a config file or one of its entries.",
    "JSON is strict. In a settings file a comment, a trailing comma, a wrong type or word for"
    " a known key, or a malformed `PreToolUse` hook voids the whole file, deny rules included."
    " The rule also covers `.atref.toml` and ignore comments.",
    {".claude/settings.json": '{"permissions": {"deny": ["Read(.env)",]}}\n'},
    rank=30,
)


def check_config(_snapshot: Snapshot, document: ConfigDocument) -> Iterator[Finding]:
    return config_findings(document)


def check_options(document: Document) -> Iterator[Finding]:
    return options_findings(document)

import re
from collections.abc import Iterator

from atref.model.documents import URL_START, TextDocument
from atref.rules import named, prose
from atref.rules.catalog import Rule
from atref.rules.finding import Effect, Finding
from atref.rules.intent import intent_at
from atref.rules.subjects import Unloaded
from atref.syntax.reference import Form

RULE = Rule(
    "not-expanded-here",
    "warning",
    "This kind of file does not expand this kind of reference.",
    "Memory files take no MCP resources. A subagent's body expands nothing, which is one info a"
    " file: the subagent has to read the file with a tool.",
    {"CLAUDE.md": "@wiki:page://onboarding\n"},
    rank=24,
)
_URI = re.compile(r"\S{1,500}")


def check_unloaded(unloaded: Unloaded) -> Finding | None:
    document, at = unloaded.document, unloaded.at
    if Form.RESOURCE in document.dialect.forms or not unloaded.links:
        return None
    head = named.RESOURCE.match(document.text, at)
    uri = head and _URI.match(document.text, head.end())
    if head and uri and (URL_START.match(uri[0]) or head[2] in document.project.servers.enabled):
        reason = "MCP resources attach in prompts, commands and skills, not in memory."
        return Finding(RULE, at, uri.end(), reason, effect=Effect.NOT_LOADED)
    return None


def in_plain_text(document: TextDocument) -> Iterator[Finding]:
    """The first reference of a file that expands none."""
    for at, links in sorted(document.links_at.items()):
        if prose.context_at(document, at) in prose.EXAMPLE_CONTEXTS:
            continue
        if intent_at(document, at) or any(link.reference.form is Form.RESOURCE for link in links):
            message = "A subagent's body expands no mentions. It gets the path, not the content."
            yield Finding(RULE, at, links[0].reference.end, message, severity_override="info")
            return

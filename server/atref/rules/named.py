"""What the rules share about references to MCP resources and subagents."""

import re

from atref.model.documents import PromptDocument
from atref.model.outcome import Skipped
from atref.rules import prose
from atref.rules.catalog import RULES
from atref.rules.finding import Effect, Finding, Fix, ready
from atref.rules.subjects import Unloaded
from atref.syntax.lines import line_around
from atref.syntax.mentions import RESOURCE_START, spell_agent, spell_resource
from atref.syntax.quoting import code
from atref.syntax.reference import Form, Reference
from atref.syntax.rewrite import keeps_markup, write_reference

_AGENT = re.compile(r'[@＠]"?agent-')
_MAX_URI = 500


def misspelt(document: PromptDocument, at: int) -> Finding | None:
    """For a resource or subagent that exists."""
    return _misspelt_resource(document, at) or _misspelt_agent(document, at)


def _misspelt_resource(document: PromptDocument, at: int) -> Finding | None:
    text, head = document.text, RESOURCE_START.match(document.text, at)
    listing = head and document.listing(head[2])
    if not head or not listing:
        return None
    rest = text[head.end() : min(line_around(text, at)[1], head.end() + _MAX_URI)]
    ends = (n for n in range(len(rest), 0, -1) if not re.match(r"[./:#?-]*[A-Za-z0-9_]", rest[n:]))
    uri = next((rest[:n] for n in ends if rest[:n] in listing.resources), None)
    if uri is None:
        return None
    end = head.end() + len(uri)
    end += bool(head[1]) and text.startswith(head[1], end)
    rule = "quoted-path" if head[1] else "space-in-path" if " " in uri else None
    return _respell(document, at, end, spell_resource(head[2], uri), f"{head[2]}:{uri}", rule)


def _misspelt_agent(document: PromptDocument, at: int) -> Finding | None:
    text, head = document.text, _AGENT.match(document.text, at)
    if not head:
        return None
    for name in sorted(document.project.agents, key=len, reverse=True):
        end = head.end() + len(name)
        if text.startswith(name, head.end()) and not re.match(
            r"[A-Za-z0-9_:/-]", text[end : end + 1]
        ):
            is_quoted = '"' in head[0]
            end += is_quoted and text.startswith('"', end)
            rule = "quoted-path" if is_quoted else None
            return _respell(document, at, end, spell_agent(name), name, rule)
    return None


def _respell(
    document: PromptDocument, start: int, end: int, spelt: str, name: str, rule: str | None
) -> Finding:
    new = f"@{spelt}"
    edit = write_reference(document.dialect, document.text, start, end, new, name)
    if edit is None:
        message = "a URI is cut after its last ASCII letter or digit, so this one never attaches."
        return Finding(RULES["malformed-reference"], start, end, message, effect=Effect.NOT_LOADED)
    if new == document.text[start:end]:
        rule, title = "touching-text", f"Put spaces around {code(new)}"
        message = "it touches the text beside it. Put spaces around it."
    else:
        rule, title = rule or "malformed-reference", f"Write {code(new)}"
        message = f"Claude Code does not take this spelling. {title}."
    fixes = ready(Fix(title, (edit,), is_safe=keeps_markup(document.text, start, edit)))
    return Finding(RULES[rule], start, end, message, fixes, effect=Effect.NOT_LOADED)


def unknown(
    unloaded: Unloaded, document: PromptDocument, form: Form
) -> tuple[Reference, Skipped] | None:
    """The resource or subagent that is named there and does not exist."""
    for reference, outcome in unloaded.links:
        following = document.text[reference.end : reference.end + 1]
        is_real = not prose.has_placeholder(document, reference.name + following.strip(">}"))
        if reference.form is form and isinstance(outcome, Skipped) and is_real:
            return reference, outcome
    return None


def renaming(document: PromptDocument, old: Reference, spelt: str, name: str) -> Fix | None:
    edit = write_reference(document.dialect, document.text, old.start, old.end, f"@{spelt}", name)
    return edit and Fix(f"Write {code(f'@{spelt}')}", (edit,))

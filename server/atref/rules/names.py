"""Findings on references to MCP resources and subagents."""

import re

from atref.model.documents import URL_START, PromptDocument, TextDocument
from atref.model.explain import explain
from atref.model.outcome import Link, Reason, Skipped
from atref.rules import catalog, prose
from atref.rules.catalog import Rule
from atref.rules.finding import Effect, Finding, Fix, did_you_mean, nearest, ready
from atref.rules.targets import RULE_OF
from atref.syntax.lines import line_around
from atref.syntax.mentions import spell_agent, spell_resource
from atref.syntax.quoting import code
from atref.syntax.reference import Form
from atref.syntax.rewrite import write_reference

_RESOURCE = re.compile(r"""[@＠](["']?)([\w.-]{1,100}):(?!//)(?=\S)""", re.ASCII)
_AGENT = re.compile(r'[@＠]"?agent-')
_URI = re.compile(r"\S{1,500}")
_MAX_URI = 500
_STAND_INS = ("name", "x", "xxx")


def resource_in_memory(document: TextDocument, at: int) -> Finding | None:
    head = _RESOURCE.match(document.text, at) if at in document.links_at else None
    uri = head and _URI.match(document.text, head.end())
    if head and uri and (URL_START.match(uri[0]) or head[2] in document.project.servers.enabled):
        message = "MCP resources attach in prompts, commands and skills, not in memory."
        return Finding(catalog.NOT_EXPANDED_HERE, at, uri.end(), message, effect=Effect.NOT_LOADED)
    return None


def named_miss(document: PromptDocument, at: int, links: list[Link]) -> Finding | None:
    """For an `@` at which nothing loads."""
    before = document.text[max(at - 1, 0) : at]
    if before.isascii() and (before.isalnum() or before in ("/", "\\")):
        return None
    found = _misspelt_resource(document, at) or _misspelt_agent(document, at)
    for link in links if document.has_start_folder else []:
        if isinstance(link.outcome, Skipped) and link.reference.form is not Form.PATH:
            found = found or _unknown(document, link, link.outcome)
    return found or _bare_agent(document, links)


def _misspelt_resource(document: PromptDocument, at: int) -> Finding | None:
    text, head = document.text, _RESOURCE.match(document.text, at)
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
    rule = catalog.QUOTED_PATH if head[1] else catalog.SPACE_IN_PATH if " " in uri else None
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
            rule = catalog.QUOTED_PATH if is_quoted else None
            return _respell(document, at, end, spell_agent(name), name, rule)
    return None


def _respell(
    document: PromptDocument, start: int, end: int, spelt: str, name: str, rule: Rule | None
) -> Finding:
    new = f"@{spelt}"
    edit = write_reference(document.dialect, document.text, start, end, new, name)
    if edit is None:
        message = "a URI is cut after its last ASCII letter or digit, so this one never attaches."
        return Finding(catalog.MALFORMED_REFERENCE, start, end, message, effect=Effect.NOT_LOADED)
    if new == document.text[start:end]:
        rule, title = catalog.TOUCHING_TEXT, f"Put spaces around {code(new)}"
        message = "it touches the text beside it. Put spaces around it."
    else:
        rule, title = rule or catalog.MALFORMED_REFERENCE, f"Write {code(new)}"
        message = f"Claude Code does not take this spelling. {title}."
    return Finding(
        rule,
        start,
        end,
        message,
        ready(Fix(title, (edit,), is_safe=True)),
        effect=Effect.NOT_LOADED,
    )


def _unknown(document: PromptDocument, link: Link, outcome: Skipped) -> Finding | None:
    reference, project = link.reference, document.project
    following = document.text[reference.end : reference.end + 1]
    if prose.has_placeholder(document, reference.name + following.strip(">}")):
        return None
    server, _, uri = reference.name.partition(":")
    if outcome.reason is Reason.NO_AGENT:
        # A plugin's subagents have a colon, and `@agent-os/x.md` is a path.
        is_path = following == "/" or prose.has_known_extension(reference.name)
        if uri or is_path or reference.name in _STAND_INS or following == "-":
            return None
        like = nearest(reference.name, project.agents)
        spelt = like and spell_agent(like)
    elif outcome.reason is Reason.NO_RESOURCE:
        listing = document.listing(server)
        like = nearest(uri, listing.resources if listing else ())
        spelt = like and spell_resource(server, like)
    else:
        like = nearest(server, project.servers.enabled)
        spelt = like and spell_resource(like, uri)
    span = reference.start, reference.end
    message = explain(outcome, project) + did_you_mean(like)
    name = spelt and (like if outcome.reason is Reason.NO_AGENT else spelt.strip('"'))
    edit = name and write_reference(document.dialect, document.text, *span, f"@{spelt}", name)
    fix = Fix(f"Write {code(f'@{spelt}')}", (edit,)) if edit else None
    return Finding(RULE_OF[outcome.reason], *span, message, ready(fix), effect=Effect.NOT_LOADED)


def _bare_agent(document: PromptDocument, links: list[Link]) -> Finding | None:
    reference = links[0].reference if links else None
    agent = reference and "/" not in reference.name and document.project.agents.get(reference.name)
    if not (reference and agent and agent.path):
        return None
    span, new = (reference.start, reference.end), f"@{spell_agent(agent.name)}"
    edit = write_reference(document.dialect, document.text, *span, new, agent.name)
    fix = Fix(f"Write {code(new)}", (edit,)) if edit else None
    message = f"A bare name is only a hint to Claude. To call the subagent, write {code(new)}."
    return Finding(catalog.UNKNOWN_AGENT, *span, message, ready(fix), severity_override="info")

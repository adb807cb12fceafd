from atref.model.documents import PromptDocument
from atref.model.explain import explain
from atref.model.outcome import Reason
from atref.rules import named, prose
from atref.rules.catalog import Rule
from atref.rules.finding import Effect, Finding, did_you_mean, nearest, ready
from atref.rules.subjects import Unloaded
from atref.syntax.mentions import spell_agent
from atref.syntax.quoting import code
from atref.syntax.reference import Form

RULE = Rule(
    "unknown-agent",
    "warning",
    "No such subagent.",
    "A subagent is called by its front matter's `name`, as `@agent-name` or"
    ' `@"name (agent)"`, and needs a `description`. Its bare name is only an info.',
    {"review.prompt.md": "Ask @agent-reviewer\n"},
    rank=23,
    reasons=(Reason.NO_AGENT,),
)
_STAND_INS = ("name", "x", "xxx")


def check_name(unloaded: Unloaded, document: PromptDocument) -> Finding | None:
    if not (found := named.unknown(unloaded, document, Form.AGENT)):
        return _bare_name(unloaded, document)
    reference, outcome = found
    name, following = reference.name, document.text[reference.end : reference.end + 1]
    # A plugin's subagents have a colon, and `@agent-os/x.md` is a path.
    if (
        ":" in name
        or following in ("/", "-")
        or prose.has_known_extension(name)
        or name in _STAND_INS
    ):
        return None
    like = nearest(name, document.project.agents)
    fix = named.renaming(document, reference, spell_agent(like), like) if like else None
    reason = explain(outcome, document.project) + did_you_mean(like)
    span = reference.start, reference.end
    return Finding(RULE, *span, reason, ready(fix), effect=Effect.NOT_LOADED)


def _bare_name(unloaded: Unloaded, document: PromptDocument) -> Finding | None:
    reference = unloaded.links[0].reference if unloaded.links else None
    agent = reference and "/" not in reference.name and document.project.agents.get(reference.name)
    if not (reference and agent and agent.path):
        return None
    spelt = spell_agent(agent.name)
    message = (
        f"A bare name is only a hint to Claude. To call the subagent, write {code(f'@{spelt}')}."
    )
    fixes = ready(named.renaming(document, reference, spelt, agent.name))
    return Finding(RULE, reference.start, reference.end, message, fixes, severity_override="info")

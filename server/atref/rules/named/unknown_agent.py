"""`unknown-agent` for names that are no mentions."""

from collections.abc import Iterator

from atref.rules.common.agent_rule import RULE
from atref.rules.finding import Finding, did_you_mean
from atref.rules.named.gone_names import check_call, finding_with
from atref.rules.named.instructions import Instructions
from atref.syntax.named_calls import Callee, NamedCall
from atref.syntax.quoting import code


def check_calls(file: Instructions) -> Iterator[Finding]:
    for call in file.unanswered(Callee.SUBAGENT):
        if call.is_rejected:
            yield _double_colon(file, call)
        elif (finding := check_call(RULE, file, call, Callee.SUBAGENT)) and not _is_found(
            file, call
        ):
            yield finding


def _is_found(file: Instructions, call: NamedCall) -> bool:
    """Claude Code finds a subagent whatever the case and the separators of its name."""
    return _letters(call.name) in map(_letters, file.callees.named(Callee.SUBAGENT))


def _letters(name: str) -> str:
    return name.lower().replace("-", "").replace("_", "")


def _double_colon(file: Instructions, call: NamedCall) -> Finding:
    name = call.name.replace("::", ":")
    reason = f"Claude Code rejects {code(call.name)}: one `:` follows the name of a plugin."
    return finding_with(RULE, call, reason + did_you_mean(name), name)

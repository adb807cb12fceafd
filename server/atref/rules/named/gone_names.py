"""The evidence that a subagent, command or skill which nothing answers to was meant to be here."""

import os
from itertools import takewhile
from typing import TYPE_CHECKING

from atref.claude.names import SKILL_FILE
from atref.claude.roles import Role
from atref.files.ignore_files import is_git_ignored
from atref.files.paths import ancestors
from atref.history.renames import message_of, rename_of
from atref.model.named_facts import PLUGIN_FOLDERS
from atref.model.named_past import past_name
from atref.rules.common.similar import nearest
from atref.rules.finding import Finding, Fix, did_you_mean, ready
from atref.rules.named.gone_paths import removal_in_words
from atref.rules.named.instructions import Instructions
from atref.rules.named.wording import DOMAIN_ENDING, is_in_form, is_placeholder
from atref.rules.rule import Rule
from atref.syntax import front_matter
from atref.syntax.edits import Edit
from atref.syntax.named_calls import IN_PROSE, Callee, NamedCall, Phrasing
from atref.syntax.quoting import code
from atref.syntax.regex import lazy

if TYPE_CHECKING:
    from atref.history.removals import Removal

_MIN_HANDED_OVER = 4
_MIN_NEAR_LENGTH = 4
_MIN_LENGTH_FOR_A_LETTER = 6
_ROUTE = lazy(r"\b(?:GET|POST|PUT|PATCH|DELETE|URL|https?|[Rr]outes?|[Ee]ndpoints?|[Pp]ages?)\b")
_WEB_SITE = lazy(rf"\w{DOMAIN_ENDING}\b")
# `gemini "/draw`
_GIVEN_TO_PROGRAM = lazy(r"""`(?!claude\b)[a-z][\w-]*+ [^`]*?["']/\Z""")
_PROMPT = lazy(r"""[^\w"']*+(?:\d+\. )?/?""")
_NOUN = lazy(
    r"(?i)agent|skill|command|delegat|invoke|spawn|launch|エージェント|スキル|コマンド|委譲"
)
# What a commit says when it hands a subagent or skill over to the user's own set-up.
_MOVED_OUT = lazy(
    r"(?i)~/\.claude|\b(?:user[ -](?:level|scope)|globally|global (?:agent|skill|command|config)"
    r"|to global|dotfiles|inherit|(?:to|with|by|via) (?:the |an? )?(?:\S+ )?plugins?\b)"
    r"|ユーザー(?:レベル|スコープ|設定)|グローバル|プラグイン[にへ化]"
)
_MESSAGE_REACH = 600
# "The weather agent" may be `weather-agent`.
_SUFFIXES = ("agent", "skill")
_ONE_OF_THEM = lazy(r" (?:sub-?)?(?:agent|skill)\b")


def check_call(rule: Rule, file: Instructions, call: NamedCall, callee: Callee) -> Finding | None:
    """Report a name that was once here, a slip of the pen, or a subagent that its plugin lacks."""
    evidence, like = was_defined(file, call, callee), None
    if not evidence and call.phrasing in (Phrasing.FIELD, Phrasing.INVOCATION):
        like = _near_miss(file, call, callee)
        evidence = "" if like or callee is Callee.COMMAND else _lacking_plugin(file, call.name)
        if (like or evidence) and (is_placeholder(call.name) or _is_doubtful(file, call)):
            return None
    if not (evidence or like):
        return None
    reason = f"No {callee.value} is called {code(call.name)}. {evidence}".rstrip()
    return finding_with(rule, call, reason + did_you_mean(like), like)


def finding_with(rule: Rule, call: NamedCall, reason: str, name: str | None) -> Finding:
    """Build a finding whose fix writes `name`, if there is one."""
    fix = Fix(f"Write {code(name)}", (Edit(call.start, call.end, name),)) if name else None
    return Finding(rule, call.start, call.end, reason, ready(fix))


def was_defined(file: Instructions, call: NamedCall, callee: Callee) -> str:
    """Say how atref knows that something answered to the name. Empty if it does not."""
    if file.has_past and file.past.had_name(past_name(file.document, callee, call.name)):
        is_prose = file.wording(call).tells_history or _is_plain_word(file, call)
        return "" if is_prose else "It was there before this change."
    if callee not in IN_PROSE:
        return ""
    # Skills are named after packages and programs, which outlive them.
    if callee is Callee.COMMAND and call.phrasing is Phrasing.SET_APART:
        return ""
    removal = file.former_names(callee).get(call.name)
    if not removal or _is_plain_word(file, call) or _is_doubtful(file, call):
        return ""
    # A field can mean nothing else, whenever it was written.
    is_field = call.phrasing is Phrasing.FIELD
    if not removal.commit:
        is_meant = is_field or file.predates(call, removal)
    elif _is_kept_elsewhere(file, call, callee) or _was_handed_over(file, removal):
        is_meant = False
    elif is_field:
        is_meant = not file.wording(call).is_record
    else:
        is_meant = _is_surely_a_name(file, call, callee) and file.was_overlooked(
            call, removal, is_to_the_point=file.wording(call).block is not None
        )
    return removal_in_words(removal.commit) if is_meant else ""


def _is_kept_elsewhere(file: Instructions, call: NamedCall, callee: Callee) -> bool:
    """What has only moved out of Claude Code's sight is linked or installed from its new place."""
    name = call.name.rpartition(":")[2]
    skill, folder = f"{name}/{SKILL_FILE}", "agents" if callee is Callee.SUBAGENT else "commands"
    # Kits use the `agent` key, which does nothing without `context: fork`, to name a skill.
    head, end = front_matter.split(file.document.text)
    may_be_skill = callee is Callee.COMMAND or (call.start < end and "fork" not in head)
    tails = [f"{folder}/{name}.md", skill] if may_be_skill else [f"{folder}/{name}.md"]
    return any(map(file.losses.is_tail, tails))


def _was_handed_over(file: Instructions, removal: "Removal") -> bool:
    """Tell whether a commit left a definition to each user's own set-up, or to an installer."""
    disk = file.document.project.disk
    path = os.path.normpath(os.path.join(removal.root, removal.path))
    if is_git_ignored(disk, path):
        return True
    # Whoever drops all subagents or skills at once, and still uses them, has them elsewhere.
    shelf = next((up for up in ancestors(path) if os.path.basename(up) in PLUGIN_FOLDERS), None)
    if shelf and not disk.exists(shelf):
        together = [gone for gone in file.losses.removed_below(shelf) if gone.age == removal.age]
        if len(together) >= _MIN_HANDED_OVER and not rename_of(disk, path):
            return True
    return _MOVED_OUT.search(message_of(disk, removal)[:_MESSAGE_REACH]) is not None


def _is_surely_a_name(file: Instructions, call: NamedCall, callee: Callee) -> bool:
    """Without backticks, "the research skill" may be any skill for research."""
    is_bare_word = call.phrasing is Phrasing.WORDED and call.name.isalnum()
    is_set_apart = file.document.text.endswith(("`", "*", "「"), 0, call.start)
    return callee is Callee.SUBAGENT or not is_bare_word or is_set_apart


def _is_plain_word(file: Instructions, call: NamedCall) -> bool:
    """Tell "good design skills" from "the `design` skill", and `GET /docs` from `/docs`."""
    wording = file.wording(call)
    if call.phrasing is Phrasing.SET_APART:
        # A package or a mode may have the name that a skill had.
        return not _NOUN.search(f"{wording.lead_in} {wording.before[-60:]} {wording.after[:60]}")
    if not call.name.isalnum():
        return False
    before, after = wording.before, wording.after
    if call.phrasing is Phrasing.WORDED and not before.endswith(("`", "*", '"', "「")):
        if any(f"{call.name}-{noun}" in file.callees.named(call.callees[0]) for noun in _SUFFIXES):
            return True
        is_in_japanese = not after.lstrip()[:1].isascii()
        return not (is_in_japanese or (before[-4:].lower() == "the " and _ONE_OF_THEM.match(after)))
    is_slashed = file.document.text.endswith("/", 0, call.start)
    # In a block, a command starts its line, and what stands later is a route or a folder.
    is_data = wording.block is not None and not _PROMPT.fullmatch(before)
    return is_slashed and (is_data or bool(_ROUTE.search(f"{before} {after[:12]}")))


def _is_doubtful(file: Instructions, call: NamedCall) -> bool:
    wording = file.wording(call)
    is_exact = call.phrasing is Phrasing.FIELD
    if not file.is_given_to_claude:
        return True
    is_shown = wording.is_in_sample or is_in_form(file.document.text, call.start)
    if not is_exact and (is_shown or wording.is_spoken_of):
        return True
    is_in_front_matter = call.start < front_matter.split(file.document.text)[1]
    return not (is_exact and is_in_front_matter) and wording.may_be_no_call


def _near_miss(file: Instructions, call: NamedCall, callee: Callee) -> str | None:
    # A skill's further pages are often copied from a manual, whose commands are not these.
    is_in_manual = file.document.kind.role is Role.BUNDLED and call.phrasing is not Phrasing.FIELD
    if is_in_manual or len(call.name) < _MIN_NEAR_LENGTH:
        return None
    like = nearest(call.name, file.callees.named(callee), cutoff=0.75)
    if not like or not _is_slip(call.name, like) or _is_plain_word(file, call):
        return None
    wording = file.wording(call)
    # A line that has both names tells them apart.
    if f"`/{like}`" in wording.line:
        return None
    if _WEB_SITE.search(wording.before) or _GIVEN_TO_PROGRAM.search(wording.before):
        return None
    # Writers give `PdfTools` in lower case, and "DB/Redis" is no command.
    is_recased = call.phrasing is Phrasing.INVOCATION and call.name.lower() == like.lower()
    if is_recased and not (like.islower() and file.document.text.startswith("`", call.end)):
        return None
    # A short name is only what writers say. Its folder or plugin has to come first.
    return file.callees.named(callee)[like].name


def _is_slip(written: str, meant: str) -> bool:
    """Tell whether two names differ only in case or separators, or by one slip of the hand."""
    # `/git:push` for the skill `git-push` is the style of whole collections, and no slip.
    if written.count(":") > meant.count(":"):
        return False
    first, second = (name.lower().replace("_", "-").replace(":", "-") for name in (written, meant))
    head = _shared_start(first, second)
    tail = _shared_start(first[head:][::-1], second[head:][::-1])
    wrong, right = first[head : len(first) - tail], second[head : len(second) - tail]
    if wrong + right in ("", "-") or (len(wrong) == 2 and wrong == right[::-1]):
        return True
    if len(wrong) > 1 or len(right) > 1 or not (wrong + right).isalpha():
        return False
    if head and wrong + right == first[head - 1]:
        return True
    # Another letter in a short word, or at the edge of one, makes another word: `/codex`, `/users`.
    is_inside = first[head - 1 : head].isalpha() and first[len(first) - tail :][:1].isalpha()
    return is_inside and len(second) >= _MIN_LENGTH_FOR_A_LETTER


def _shared_start(first: str, second: str) -> int:
    return sum(takewhile(bool, map(str.__eq__, first, second)))


def _lacking_plugin(file: Instructions, name: str) -> str:
    """A plugin of this repository has what its folder holds, and nothing more."""
    prefix, colon, short = name.partition(":")
    disk = file.document.project.disk
    for source in file.callees.sources if colon else ():
        if source.namespace == prefix:
            # If the file is there, the manifest is at fault and not this name.
            has_file = disk.is_file(os.path.join(source.folder, "agents", f"{short}.md"))
            return "" if has_file else f"The plugin {code(prefix)} has none of that name."
    return ""

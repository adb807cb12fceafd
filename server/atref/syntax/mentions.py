"""The grammar of mentions in prompts, commands and skills."""

import re
from collections.abc import Iterator

from atref.syntax import markdown
from atref.syntax.reference import SPACE, Form, Grammar, Reference, Scan

_BEFORE = rf"(?<![^{SPACE}。、？！])"
_QUOTED = re.compile(rf'{_BEFORE}@"([^"]+)"')
_BARE = re.compile(rf'{_BEFORE}@(?:"[^"\n]+"|([^{SPACE}]+))')
_AGENT = re.compile(rf"{_BEFORE}@agent-([\w:.@-]*\w)", re.ASCII)
_UP_TO_LAST_WORD = re.compile(r".*\w", re.ASCII | re.DOTALL)
_PATH_AND_RANGE = re.compile(r"([^#]+)((?:#L?([0-9]{1,15})(?:-([0-9]{1,15}))?)?(?:#[^#]*)?)")
_PLAIN = re.compile(rf'[^{SPACE}"][^{SPACE}]*(?<=[A-Za-z0-9_])/?|[A-Za-z0-9_]/?')
_AGENT_SUFFIX = " (agent)"
_QUOTED_LINE = re.compile(r"^>.*", re.MULTILINE)


def scan_mentions(text: str) -> Scan:
    if "@" not in text and "＠" not in text:
        return Scan()
    # Markdown hides no mention. Its regions only tell examples from what is meant.
    return Scan(mentions_in(text), tuple(markdown.layout(text).regions))


def mentions_in(text: str) -> tuple[Reference, ...]:
    found = [*_quoted(text), *_bare(text)]
    found += [Reference(*m.span(), m[1], form=Form.AGENT) for m in _AGENT.finditer(text)]
    return tuple(sorted(found, key=lambda reference: reference.start))


def without_quoted_mentions(typed: str) -> str:
    """Typed text, as long as before, without each `@` on a line that starts with `>`.

    Such a mention attaches nothing, unless it stands in the file of a command or skill.
    """
    return _QUOTED_LINE.sub(lambda line: line[0].replace("@", "_"), typed)


def _quoted(text: str) -> Iterator[Reference]:
    for match in _QUOTED.finditer(text):
        content = match[1]
        if content.endswith(_AGENT_SUFFIX):
            yield Reference(*match.span(), content.removesuffix(_AGENT_SUFFIX), form=Form.AGENT)
            continue
        yield _path(*match.span(), content)
        if ":" in content[1:-1] and " " in content:
            yield Reference(*match.span(), content, form=Form.RESOURCE)


def _bare(text: str) -> Iterator[Reference]:
    for match in _BARE.finditer(text):
        kept = _UP_TO_LAST_WORD.match(match[1] or "")
        if not kept or kept[0].startswith('"'):
            continue
        span = match.start(), match.start() + 1 + kept.end()
        yield _path(*span, kept[0])
        if ":" in kept[0][1:]:
            yield Reference(*span, kept[0], form=Form.RESOURCE)


def _path(start: int, end: int, content: str) -> Reference:
    parts = _PATH_AND_RANGE.fullmatch(content)
    if not parts:
        return Reference(start, end, content.strip())
    first, last = int(parts[3] or 0), int(parts[4] or parts[3] or 0)
    lines = (first, last) if 0 < first <= last else None
    return Reference(start, end, parts[1].strip(), parts[2], lines)


def spell_mention(path: str) -> str:
    return path if _PLAIN.fullmatch(path) else f'"{path}"'


def spell_agent(name: str) -> str:
    bare = f"agent-{name}"
    return bare if _AGENT.fullmatch(f"@{bare}") else f'"{name}{_AGENT_SUFFIX}"'


def spell_resource(server: str, uri: str) -> str:
    name = f"{server}:{uri}"
    return f'"{name}"' if " " in name else name


MENTIONS = Grammar("mention", scan_mentions, spell_mention)

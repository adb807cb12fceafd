"""A server's entry or variables, spelt out so that the user sees exactly what they approve."""

import json
import re

from atref.claude.server_entry import EnvBlock, ServerEntry

# Fillers, joiners and variation selectors, which Python calls printable although they show nothing.
_BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0"
    "\U000e0100-\U000e01ef]"
)
_KEY_ORDER = ("type", "command", "args", "env", "url", "headers", "headersHelper", "oauth")


def describe(entry: ServerEntry | EnvBlock) -> list[str]:
    """Plain-text lines with every key and value, unexpanded and never shortened."""
    if isinstance(entry, EnvBlock):
        values = (f"  {quote(name)}: {quote(value)}" for name, value in entry.values.items())
        return [f"variables for every server in {quote(entry.source)}", *values]
    lines = [f"server {quote(entry.name)} in {quote(entry.source)}"]
    config: object = entry.config
    if not isinstance(config, dict):
        return [*lines, f"  {quote(config)}"]
    lines += [f"  {key}: {quote(config[key])}" for key in _KEY_ORDER if key in config]
    lines += [f"  {quote(key)}: {quote(config[key])}" for key in config if key not in _KEY_ORDER]
    return lines


def quote(value: object) -> str:
    """JSON on one line, in which every character is visible."""
    return "".join(
        character
        if character.isprintable() and not _BLANK.match(character)
        else json.dumps(character)[1:-1]
        for character in json.dumps(value, ensure_ascii=False)
    )

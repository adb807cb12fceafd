"""The values for which Claude Code ignores a whole settings file."""

from collections.abc import Iterator, Mapping, Sequence

from atref.claude import facts
from atref.syntax.json_tree import Node, SyntaxFault


def schema_faults(root: Node) -> Iterator[SyntaxFault]:
    yield from _wrong_types(root)
    for key, words in facts.SETTING_CHOICES.items():
        node = root.get(*key.split("."))
        if node and node.kind == "string" and node.text not in words:
            yield _fault(node, f"A value of `{key}` that is not {_one_of(words)}")
    for key in facts.COMMAND_SETTINGS:
        if (node := root.get(key)) and node.kind == "object":
            yield from _incomplete(node, f"A `{key}`", {"command": ["command"]})
    for event in facts.GUARDING_HOOKS:
        if (node := root.get("hooks", event)) and node.kind == "array":
            for group in node.children:
                yield from _malformed_hooks(group, event)


def _wrong_types(root: Node) -> Iterator[SyntaxFault]:
    for key, expected in facts.SETTING_TYPES.items():
        node = root.get(*key.split("."))
        if node is None:
            continue
        if node.kind != expected.partition(" ")[0]:
            article = "an" if expected[0] in "ao" else "a"
            yield _fault(node, f"A value of `{key}` that is not {article} {expected}")
        elif expected == "array of strings":
            for item in node.children:
                if item.kind != "string":
                    yield _fault(item, f"An entry of `{key}` that is not a string")


def _malformed_hooks(group: Node, event: str) -> Iterator[SyntaxFault]:
    matcher, hooks = group.get("matcher"), group.get("hooks")
    if matcher and matcher.kind != "string":
        yield _fault(matcher, f"A `{event}` matcher that is not a string")
    if not hooks or hooks.kind != "array":
        yield _fault(group, f"A `{event}` entry without a `hooks` array")
        return
    for hook in hooks.children:
        yield from _incomplete(hook, f"A `{event}` hook", facts.HOOK_KEYS)


def _incomplete(
    node: Node, noun: str, keys_by_type: Mapping[str, Sequence[str]]
) -> Iterator[SyntaxFault]:
    kind = node.get("type")
    if not kind or kind.text not in keys_by_type:
        yield _fault(kind or node, f"{noun} whose `type` is not {_one_of(list(keys_by_type))}")
        return
    for key in keys_by_type[kind.text]:
        if not (value := node.get(key)) or value.kind != "string":
            yield _fault(value or node, f"{noun} without a `{key}` string")


def _one_of(words: Sequence[str]) -> str:
    *others, last = (f"`{word}`" for word in words)
    return f"{', '.join(others)} or {last}" if others else last


def _fault(node: Node, message: str) -> SyntaxFault:
    return SyntaxFault(node.start, node.end, message)

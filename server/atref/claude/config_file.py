"""A JSON config file, and the mistakes that make its reader ignore it."""

from collections.abc import Iterator
from typing import NamedTuple

from atref.claude.facts import SETTING_TYPES
from atref.files.cache import keep_latest
from atref.files.disk import Disk
from atref.syntax import json_tree
from atref.syntax.json_tree import Node, SyntaxFault


class ConfigFile(NamedTuple):
    path: str
    text: str
    root: Node
    faults: tuple[SyntaxFault, ...]
    """Any one of these voids the whole file."""


def read_json(disk: Disk, path: str) -> ConfigFile | None:
    text = disk.text(path)
    return None if text is None else _parse(path, text)


def read_settings(disk: Disk, path: str) -> ConfigFile | None:
    file = read_json(disk, path)
    if file is None or file.faults:
        return file
    return file._replace(faults=tuple(_wrong_types(file.root)))


@keep_latest(256)
def _parse(path: str, text: str) -> ConfigFile:
    root = json_tree.parse(text)
    fault = json_tree.fault(text) if text.strip() else None
    if not fault and root.kind != "object":
        fault = SyntaxFault(root.start, root.end, "JSON that is not an object")
    return ConfigFile(path, text, root, (fault,) if fault else ())


def _wrong_types(root: Node) -> Iterator[SyntaxFault]:
    for key, expected in SETTING_TYPES.items():
        node = root.get(*key.split("."))
        if node is None:
            continue
        if node.kind != expected.partition(" ")[0]:
            article = "an" if expected[0] in "ao" else "a"
            message = f"A value of `{key}` that is not {article} {expected}"
            yield SyntaxFault(node.start, node.end, message)
        elif expected == "array of strings":
            for item in node.children:
                if item.kind != "string":
                    message = f"An entry of `{key}` that is not a string"
                    yield SyntaxFault(item.start, item.end, message)

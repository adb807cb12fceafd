"""A JSON config file, and the mistakes that make its reader ignore it."""

from typing import NamedTuple

from atref.claude.settings_schema import schema_faults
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
    return file._replace(faults=tuple(schema_faults(file.root)))


@keep_latest(256)
def _parse(path: str, text: str) -> ConfigFile:
    root = json_tree.parse(text)
    fault = json_tree.fault(text) if text.strip() else None
    if not fault and root.kind != "object":
        fault = SyntaxFault(root.start, root.end, "JSON that is not an object")
    return ConfigFile(path, text, root, (fault,) if fault else ())

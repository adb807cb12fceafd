"""From a config entry to the process to start or the URL to call. No I/O."""

import json
import os
import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from atref.claude.server_entry import ServerEntry, expand_variables
from atref.resources.describe import quote
from atref.resources.failure import Failure
from atref.resources.types import Status

# These name the folder that atref was started in, which may be an untrusted repository.
_INHERITED_FOLDERS = ("OLDPWD", "INIT_CWD")
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_HEADER_VALUE = re.compile(r"[\t -~]*")


@dataclass(frozen=True)
class Launch:
    entry: ServerEntry
    folder: str
    """The absolute working directory for a stdio server."""
    environ: Mapping[str, str] = field(repr=False)

    @cached_property
    def key(self) -> Hashable:
        """Launches with equal keys share a connection."""
        config = json.dumps(self.entry.config, sort_keys=True)
        environ = frozenset(self.environ.items())
        return (self.entry.name, self.entry.source, config, self.folder, environ)


@dataclass(frozen=True, repr=False)
class Command:
    program: str
    arguments: list[str]
    environ: dict[str, str]
    folder: str
    label: str
    """The program before expansion, for messages."""


@dataclass(frozen=True, repr=False)
class Endpoint:
    url: str
    headers: dict[str, str]
    is_sse: bool


def target_of(launch: Launch) -> Command | Endpoint:
    """Check the entry and expand its variables. Raises `Failure`."""
    config = launch.entry.config
    if not isinstance(config, Mapping):
        raise Failure("The server's entry is not an object.")
    if not isinstance(config.get("type", ""), str):
        raise Failure('The server\'s "type" is not a string.')
    environ = {k: v for k, v in launch.environ.items() if k not in _INHERITED_FOLDERS}
    environ["PWD"] = launch.folder
    match launch.entry.transport:
        case "stdio":
            return _command(config, launch.folder, environ)
        case "http" | "sse" as transport:
            return _endpoint(config, environ, is_sse=transport == "sse")
        case other:
            raise Failure(f"atref does not speak the {quote(other)} transport.", Status.UNSUPPORTED)


def _command(config: Mapping[str, Any], folder: str, environ: dict[str, str]) -> Command:
    if "url" in config and "command" not in config:
        raise Failure('The server has a "url" but no "type" of "http" or "sse".')
    program = _text(config, "command", environ)
    arguments = config.get("args", [])
    if not isinstance(arguments, list) or not all(isinstance(each, str) for each in arguments):
        raise Failure('The server\'s "args" is not a list of strings.')
    child_environ = environ | _table(config, "env", environ)
    if os.name == "nt":
        child_environ = {name.upper(): value for name, value in child_environ.items()}
    return Command(
        program=program,
        arguments=[expand_variables(argument, environ) for argument in arguments],
        environ=child_environ,
        folder=folder,
        label=quote(config["command"]),
    )


def _endpoint(config: Mapping[str, Any], environ: dict[str, str], *, is_sse: bool) -> Endpoint:
    url = _text(config, "url", environ)
    if not url.lower().startswith(("http://", "https://")):
        raise Failure('The server\'s "url" does not start with http:// or https://.')
    headers = {name: value.strip() for name, value in _table(config, "headers", environ).items()}
    for name, value in headers.items():
        if not (_HEADER_NAME.fullmatch(name) and _HEADER_VALUE.fullmatch(value)):
            raise Failure(f"The header {quote(name)} holds a character that HTTP does not allow.")
    return Endpoint(url, headers, is_sse)


def _text(config: Mapping[str, Any], key: str, environ: Mapping[str, str]) -> str:
    value = config.get(key)
    if not isinstance(value, str) or not value:
        raise Failure(f'The server\'s "{key}" is missing or not a string.')
    return expand_variables(value, environ)


def _table(config: Mapping[str, Any], key: str, environ: Mapping[str, str]) -> dict[str, str]:
    table = config.get(key, {})
    if not isinstance(table, Mapping) or not all(isinstance(v, str) for v in table.values()):
        raise Failure(f'The server\'s "{key}" is not an object of strings.')
    return {name: expand_variables(value, environ) for name, value in table.items()}

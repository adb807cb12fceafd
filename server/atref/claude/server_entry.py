"""One MCP server as a config file declares it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

Scope = Literal["local", "project", "user"]
_VARIABLE = re.compile(r"\$\{([^${}:]+)(?::-([^}]*))?\}")


@dataclass(frozen=True)
class ServerEntry:
    name: str
    scope: Scope
    source: str
    """The file that declares it."""
    config: Mapping[str, Any]
    """The entry as written: unexpanded, and of any JSON shape inside."""

    @property
    def transport(self) -> str:
        declared = self.config.get("type", "stdio")
        return "http" if declared == "streamable-http" else str(declared)


def expand_variables(text: str, environ: Mapping[str, str]) -> str:
    """Fill in `${VAR}` and `${VAR:-default}`. An unset variable with no default stays as it is."""

    def value(match: re.Match[str]) -> str:
        return environ.get(match[1], match[0] if match[2] is None else match[2])

    return _VARIABLE.sub(value, text)

"""What MCP servers offer, in plain types."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto


@dataclass(frozen=True, slots=True)
class Resource:
    uri: str
    """Exactly as the server spelt it; for a template, its pattern."""
    name: str = ""
    title: str = ""
    description: str = ""
    mime_type: str = ""
    size: int | None = None
    is_template: bool = False

    @property
    def is_hidden(self) -> bool:
        """Claude Code attaches UI resources but leaves them out of its picker."""
        media_type = self.mime_type.replace(" ", "").lower()
        return self.uri.startswith("ui://") or media_type == "text/html;profile=mcp-app"


class Status(Enum):
    CONNECTING = auto()
    READY = auto()
    NEEDS_SIGN_IN = auto()
    UNSUPPORTED = auto()
    FAILED = auto()
    NOT_APPROVED = auto()
    NOT_CONNECTED = auto()


@dataclass(frozen=True)
class Listing:
    """What is known of one server. The object is replaced only when that changes."""

    status: Status
    detail: str = ""
    """One sentence for people. It quotes neither the server nor an expanded variable."""
    resources: Mapping[str, Resource] = field(default_factory=dict)
    """By URI."""
    templates: tuple[Resource, ...] = ()
    is_complete: bool = False
    """Every page was read, so a URI that is absent does not exist."""


@dataclass(frozen=True)
class Content:
    mime_type: str = ""
    size: int = 0
    """Bytes in the whole resource."""
    text: str | None = None
    """The start of the text; None for binary content and on an error."""
    is_truncated: bool = False
    error: str = ""

"""What is known of a text by reading it alone. This is all that atref caches."""

from functools import cached_property

from atref.claude.memory_files import path_patterns
from atref.files.cache import keep_latest
from atref.syntax import imports, mentions
from atref.syntax.reference import Scan


class Parsed:
    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def imports(self) -> Scan:
        return imports.scan_imports(self.text)

    @cached_property
    def mentions(self) -> Scan:
        return mentions.scan_mentions(self.text)

    @cached_property
    def is_blank(self) -> bool:
        return imports.is_blank(self.text)

    @cached_property
    def sent_as_memory(self) -> str:
        return imports.sent_text(self.text)

    @cached_property
    def tokens_as_memory(self) -> int:
        return estimate_tokens(self.sent_as_memory)

    @cached_property
    def path_patterns(self) -> tuple[str, ...]:
        return path_patterns(self.text)


@keep_latest(4096)
def parsed(_path: str, text: str) -> Parsed:
    return Parsed(text)


def estimate_tokens(text: str) -> int:
    """Four ASCII characters make a token, and any other character is one by itself."""
    ascii_length = len(text.encode("ascii", "ignore"))
    return -(-ascii_length // 4) + len(text) - ascii_length

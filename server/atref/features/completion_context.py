"""The reference that is being typed at the cursor, and how a finished one takes its place."""

import re
from functools import cached_property

from atref.claude.file_kinds import Role
from atref.model.documents import MemoryDocument, TextDocument
from atref.rules import prose
from atref.syntax.edits import Edit
from atref.syntax.lines import line_around
from atref.syntax.reference import MarkdownContext
from atref.syntax.rewrite import write_reference

# An `@` after these is part of an address, a path or code.
_AT_SIGN = re.compile(r"(?<![A-Za-z0-9/\\`@])[@＠]")
_PARTIAL_IMPORT = re.compile(r"(?:\\ |[^\s#])*")
_PARTIAL_MENTION = re.compile(r'"[^"#]*|(?!")[^\s#]*')
_REST_OF_PATH = re.compile(r"(?:[A-Za-z0-9_./-]|\\ )*[A-Za-z0-9/]")
_REST_OF_QUOTE = re.compile(r'[^"@#\r\n]{0,300}"')
_PLAIN = re.compile(r"(?:[A-Za-z0-9./-]|(?<=[A-Za-z0-9])_(?=[A-Za-z0-9]))*[A-Za-z0-9]")
_MAX_SIGNS_BACK = 4


class CompletionContext:
    def __init__(self, document: TextDocument, at: int, cursor: int) -> None:
        self.document = document
        self.at = at
        self.cursor = cursor
        self.text = document.text[at + 1 : cursor]
        self.query = self.text.removeprefix('"').replace("\\ ", " ").replace("\\", "/")
        self._by_ending: dict[str, Edit | None] = {}

    @cached_property
    def end(self) -> int:
        """Where the old text ends, which is past the cursor when a path is edited midway."""
        text = self.document.text
        if self.text.startswith('"'):
            rest = _REST_OF_QUOTE.match(text, self.cursor)
            return rest.end() if rest else self.cursor
        rest = _REST_OF_PATH.match(text, self.cursor)
        is_path = rest and (self.text or "/" in rest[0] or "." in rest[0])
        return rest.end() if rest and is_path else self.cursor

    @cached_property
    def context(self) -> MarkdownContext | None:
        return prose.context_at(self.document, self.at)

    def finished(self, spelt: str, name: str) -> Edit | None:
        """The edit, `@` included, after which `name` is referred to. None if there is none."""
        if spelt != name or not _PLAIN.fullmatch(spelt):
            return self._place(spelt, name)
        # All plain names that end alike need the same spaces, so one trial serves them all.
        stand_in = "a.md" if spelt.lower().endswith(".md") else "a.x"
        if stand_in not in self._by_ending:
            self._by_ending[stand_in] = self._place(stand_in, stand_in)
        edit = self._by_ending[stand_in]
        return edit and edit._replace(text=edit.text.replace(stand_in, spelt))

    def begun(self, spelt: str) -> Edit:
        """The edit that starts a reference which the user will go on typing."""
        edit = self.finished("a.md", "a.md") or Edit(self.at, self.end, "@")
        return Edit(edit.start, self.end, f"{edit.text.partition('@')[0]}@{spelt}")

    def _place(self, spelt: str, name: str) -> Edit | None:
        document = self.document
        return write_reference(
            document.dialect, document.text, self.at, self.end, f"@{spelt}", name
        )


def completion_context_at(document: TextDocument, cursor: int) -> CompletionContext | None:
    """None where no reference is being typed, or where one would only be an example."""
    if document.kind.role is Role.SUBAGENT:
        return None
    text, is_import = document.text, isinstance(document, MemoryDocument)
    partial = _PARTIAL_IMPORT if is_import else _PARTIAL_MENTION
    start = max(line_around(text, cursor)[0], document.body)
    at_signs = [at.start() for at in _AT_SIGN.finditer(text, start, cursor)][-_MAX_SIGNS_BACK:]
    at = next((at for at in reversed(at_signs) if partial.fullmatch(text, at + 1, cursor)), None)
    if at is None:
        return None
    typed = CompletionContext(document, at, cursor)
    return None if typed.context in prose.EXAMPLE_CONTEXTS else typed

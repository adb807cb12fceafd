"""One instruction file, and what its text and its history say about a path or name in doubt."""

import os
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import islice, takewhile
from typing import TYPE_CHECKING

from atref.claude.memory_files import markdown_files
from atref.claude.names import CLAUDE_FOLDER, MEMORY_NAMES, SKILL_FILE
from atref.claude.roles import Reading, Role
from atref.files.disk import Disk
from atref.files.paths import relative
from atref.history.renames import text_before
from atref.model.named_doubts import Doubts
from atref.model.named_facts import PLUGIN_FOLDERS
from atref.model.named_files import (
    NamedFile,
    bases_for,
    home_of,
    is_markdown,
    located,
    skill_around,
    skill_of,
)
from atref.model.named_search import offsets_of
from atref.rules.named.wording import Wording, has_made, wording_at
from atref.syntax import front_matter
from atref.syntax.named_calls import Callee, NamedCall
from atref.syntax.named_paths import NamedPath
from atref.syntax.regex import lazy

if TYPE_CHECKING:
    from atref.history.removals import Removal

# The words of a text about how to write skills or plugins, all of whose paths are examples.
_AUTHORING = lazy(r"(?<!/)SKILL\.md|(?:plugin|hooks)\.json|CLAUDE_PLUGIN_ROOT\}?+(?![/\":])")
_MIN_AUTHORING_WORDS = 3
_MAX_MENTIONS = 10
_MAX_PASSAGES = 200
_PASSAGE_REACH = 500
_SPECIMEN = lazy(r"(?i)(?:template|example|sample)s?|(?:^|/)(?:assets|fixtures|evals?|tests?)/")
_PLAIN_NAME = lazy(r"(?a)\.?\w[\w.+-]*+(?<!\.)")
_TEACHES_AUTHORING = lazy(
    r"(?i)\b(?:creat|writ|author|develop|build)(?:e|es|ing)? (?:(?:an?|new|claude|code|agent) )*+"
    r"(?:skills?|plugins?|slash commands?|hooks?)\b|(?:skill|plugin|command)[ -](?:creat|develop)"
)


class Instructions:
    def __init__(self, doubts: Doubts) -> None:
        self.doubts = doubts
        self.document = document = doubts.document
        self.past = doubts.past
        self.has_past = doubts.has_past
        self.has_home = home_of(document) is not None and not document.is_shipped
        """False for the file of a plugin, a template or the user, which is used in any project."""
        self.callees = doubts.callees
        self.losses = doubts.facts.losses

    def once_possible(self, written: NamedPath, before: str | None) -> list[NamedFile]:
        """List the `candidates` whose first name git or the past has heard of, up to a base."""
        first = written.name.removeprefix("./").partition("/")[0]
        is_plain = _PLAIN_NAME.fullmatch(first) and written.anchor != "/"
        folders = takewhile(lambda base: base != before, bases_for(self.document, written))
        known_in = self.doubts.facts.known_in
        possible = (base for base in folders if not is_plain or first in known_in(base))
        return [located(self.document, written, base) for base in possible]

    def unanswered(self, callee: Callee) -> Iterator[NamedCall]:
        return (call for call in self.doubts.unanswered if callee in call.callees)

    def former_names(self, callee: Callee) -> "Mapping[str, Removal]":
        return self.doubts.facts.former_names(self.callees, callee)

    @cached_property
    def is_given_to_claude(self) -> bool:
        """False for a bundled file that the skill does not lead to, such as its README."""
        skill = skill_of(self.document) if self.document.kind.role is Role.BUNDLED else None
        return not skill or self.document.path in self.doubts.facts.reached_in(skill)

    @cached_property
    def is_named_by_skill(self) -> bool:
        """False for a bundled file that the skill leads to only by its folder or another page."""
        is_bundled = self.document.kind.role is Role.BUNDLED
        return not is_bundled or os.path.basename(self.document.path) in self._main_text

    @cached_property
    def is_specimen(self) -> bool:
        """Whether the file's name or folder shows it to be a template or an example."""
        document = self.document
        if skill := skill_around(document):
            return bool(_SPECIMEN.search(relative(document.path, skill)))
        if document.kind.reading is Reading.MEMORY:
            return False
        return bool(_SPECIMEN.fullmatch(os.path.basename(os.path.dirname(document.path))))

    @cached_property
    def teaches_authoring(self) -> bool:
        """Whether the text is about skills or plugins, so that a bundle it names is not its own."""
        return len(_AUTHORING.findall(self.document.text)) >= _MIN_AUTHORING_WORDS or bool(
            _TEACHES_AUTHORING.search(front_matter.split(self._main_text)[0])
        )

    def wording(self, written: NamedPath | NamedCall) -> Wording:
        return wording_at(self.document.text, written.start, written.end)

    def wordings(self, name: str) -> Iterator[Wording]:
        """Yield the wording of the first few places that hold a name."""
        text = self.document.text
        starts = islice(offsets_of(text, [name]), _MAX_MENTIONS)
        return (wording_at(text, start, start + len(name)) for start in starts)

    def is_made_in_kit(self, *names: str) -> bool:
        """Tell whether a command, skill or subagent of this project or plugin has a path made."""
        home = home_of(self.document)
        kit = self.document.kind.plugin or (home and os.path.join(home, CLAUDE_FOLDER))
        texts = self.document.project.disk.remember(_texts_in, kit) if kit else ""
        return any(
            has_made(texts, start, start + len(name))
            for name in set(names)
            for start in islice(offsets_of(texts, [name]), _MAX_PASSAGES)
        )

    def predates(self, written: NamedPath | NamedCall, removal: "Removal") -> bool:
        """Tell whether the text named this before git saw it go."""
        return any(self._passages_before(written.name, removal))

    def was_overlooked(
        self, written: NamedPath | NamedCall, removal: "Removal", is_to_the_point: bool
    ) -> bool:
        """Tell whether a line instructs, and was left as it stood when a commit removed this.

        Whoever has reworded it since knew better: it now tells history, or means something else.
        A skill's further pages are often plans and notes, so there it has to be to the point.
        """
        wording = self.wording(written)
        if not self.is_named_by_skill:
            return False
        if wording.points_to_it:
            return self.predates(written, removal)
        if self.document.kind.role is Role.BUNDLED and not is_to_the_point:
            return False
        if wording.is_record and is_markdown(self.document):
            return False
        passages = islice(self._passages_before(written.name, removal), _MAX_PASSAGES)
        words = wording.plain_words
        return any(all(word in passage for word in words) for passage in passages)

    def _passages_before(self, name: str, removal: "Removal") -> Iterator[str]:
        for path in self._former_paths(removal):
            text = text_before(self.document.project.disk, removal, path) or ""
            for at in offsets_of(text, [name]):
                yield text[max(at - _PASSAGE_REACH, 0) : at + _PASSAGE_REACH]

    @cached_property
    def _main_text(self) -> str:
        """That of the skill which the file belongs to, or else its own."""
        document, skill = self.document, skill_of(self.document)
        main = skill and document.project.disk.text(os.path.join(skill, SKILL_FILE))
        return main or document.text

    def _former_paths(self, removal: "Removal") -> Iterator[str]:
        """The text may have moved since, as from CLAUDE.md to AGENTS.md."""
        real = self.document.project.disk.real(self.document.path)
        yield real
        folder, name = os.path.split(real)
        if name in MEMORY_NAMES:
            yield from (os.path.join(folder, other) for other in MEMORY_NAMES if other != name)
        tail = f"{os.path.basename(folder)}/{name}" if name == SKILL_FILE else name
        yield from self.losses.files_ending(tail, removal.age)


def _texts_in(disk: Disk, kit: str) -> str:
    folders = (os.path.join(kit, name) for name in PLUGIN_FOLDERS)
    paths = (path for folder in folders for path in markdown_files(disk, folder))
    return "\n".join(disk.text(path) or "" for path in paths)

"""The paths and names in one instruction file that lead nowhere. The rules judge which count."""

import os
from collections.abc import Sequence
from functools import cached_property

from atref.claude.names import CLAUDE_FOLDER
from atref.files.paths import is_within, relative
from atref.model.documents import Document
from atref.model.named_callees import callees_for, calls_in, vantage_of
from atref.model.named_facts import facts_of
from atref.model.named_files import Place, bases, bases_for, home_of, is_markdown, places_in
from atref.model.named_search import sift_names, sift_paths, words_of
from atref.model.past import Remembered
from atref.model.setup import Setup
from atref.syntax.named_calls import IN_PROSE, NamedCall
from atref.syntax.regex import lazy

_PUT_ASIDE = lazy(r"(?i)(?:^|/)[_.]*(?:fixtures?_*|test-?data|archived?|vendors?)/")
_IN_TESTS = lazy(r"(?:^|/)_*tests?_*/")


class Doubts:
    def __init__(self, setup: Setup, document: Document, is_asked_for: bool) -> None:
        self.document = document
        self.past = setup.past
        self.has_past = self.past != Remembered()
        self.is_asked_for = is_asked_for
        """A setting names `stale-path`, so weaker evidence counts too."""
        self.callees = callees_for(document.project, vantage_of(document))
        self.facts = facts_of(document.project, self.past)
        self._is_in_use = not _is_put_aside(document, setup.folders or [setup.working_folder])

    @cached_property
    def places(self) -> list[Place]:
        """The places for which there may be evidence that what they name is gone.

        One that leads somewhere is among them if a likelier base has nothing of that name.
        """
        document, near = self.document, None
        if not self._is_in_use:
            return []
        if is_markdown(document) and not self.is_asked_for:
            known = {base: self.facts.known_in(base) for base in bases(document)}
            near = sift_paths(document, self._words, known).near
        return [
            place
            for place in places_in(document, near)
            if not place.found or place.found.base != bases_for(document, place.found.written)[0]
        ]

    @cached_property
    def calls(self) -> list[NamedCall]:
        """The names in the text. Those in prose matter only if something once answered to them."""
        document = self.document
        if not is_markdown(document) or not self._is_in_use:
            return []
        # A template's names are answered in the project that it is copied into.
        if document.is_shipped:
            calls = calls_in(document, []) if "::" in document.text else []
            return [call for call in calls if call.is_rejected]
        lost = self.facts.lost_words(self.callees, vantage_of(document))
        return calls_in(document, sift_names(document.text, self._words, lost))

    @cached_property
    def unanswered(self) -> list[NamedCall]:
        unanswered = (call for call in self.calls if not self.callees.answer(call))
        return [call for call in unanswered if self.has_past or self._could_be_answered(call)]

    def _could_be_answered(self, call: NamedCall) -> bool:
        """A repository without a Makefile cannot be blamed for lacking a target."""
        callee = call.callees[0]
        return callee in IN_PROSE or any(self.callees.manifests(callee))

    @cached_property
    def _words(self) -> set[str]:
        return words_of(self.document.text)


def _is_put_aside(document: Document, opened: Sequence[str]) -> bool:
    """Tell whether its project or plugin lies archived, vendored or as a fixture in this one."""
    plugin, disk = document.kind.plugin, document.project.disk
    owner = plugin or home_of(document)
    around = [folder for folder in opened if owner and is_within(owner, folder)]
    if not owner or not around or owner in around:
        return False
    place = relative(owner, max(around, key=len))
    is_whole = plugin or disk.is_folder(os.path.join(owner, CLAUDE_FOLDER))
    return bool(_PUT_ASIDE.search(place) or (is_whole and _IN_TESTS.search(place)))

import os
from collections.abc import Iterator

from atref.claude.roles import Reading, Role
from atref.model.named_files import NamedFile, candidates
from atref.rules.common.prose import has_known_extension
from atref.rules.finding import Finding
from atref.rules.named.gone_paths import Gone, is_truly_missing, removed
from atref.rules.named.instructions import Instructions
from atref.rules.named.path_finding import finding_for
from atref.rules.named.wording import DOMAIN_ENDING, is_in_form, is_placeholder
from atref.rules.rule import Rule, RuleName
from atref.syntax.lines import line_around
from atref.syntax.named_paths import Markup, NamedPath, has_extension
from atref.syntax.regex import lazy

RULE = Rule(
    RuleName.BROKEN_LINK,
    "warning",
    "A link or image names a local file that is not there.",
    "Claude follows a link as it would any instruction, and guesses when nothing is there. The"
    " file is looked for from the folder of the text, and from each folder above it up to the"
    " project's top. Web links, links in code and comments, placeholders, what git ignores and"
    " what lies outside the repository are passed over.",
    {"CLAUDE.md": "Read [the guide](docs/guide.md) first.\n", "docs/guides.md": "Some text.\n"},
)

_MAX_SINGLE_LINKS = 5
# `{title}` or `{{date}}`
_BLANK = lazy(r"(?<![$`\w/])\{[^\s{}`\"]{1,40}\}")
_HOST = lazy(rf"www\.|[\w.-]+{DOMAIN_ENDING}(?:/|$)|[^/]*@")
# A file beside the text, or in one of the folders that skills have.
_OWN = lazy(
    r"(?:\./)?(?:(?!README|CLAUDE|AGENTS|CONTRIBUTING|CHANGELOG)[^/]+\.md$"
    r"|(?:references?|assets|scripts|templates|examples|resources|workflows|rules)/)"
)


def check_links(file: Instructions) -> Iterator[Finding]:
    unexplained = []
    for place in file.doubts.places:
        if place.readings[0].markup is not Markup.LINK:
            continue
        if gone := removed(file, place):
            yield finding_for(RULE, file, gone)
        elif not place.found and (gone := _never_there(file, place.readings[0])):
            unexplained.append(gone)
    # Where one of the missing files is to be made, so are those beside it.
    made = {
        os.path.dirname(gone.named.target)
        for gone in unexplained
        if file.wording(gone.named.written).has_it_made
    }
    unexplained = [gone for gone in unexplained if os.path.dirname(gone.named.target) not in made]
    if file.document.kind.role is Role.BUNDLED and len(unexplained) > _MAX_SINGLE_LINKS:
        # A page that was copied without its neighbours is one cause.
        more = f"{len(unexplained) - 1} more links in this file lead nowhere."
        unexplained = [Gone(unexplained[0].named, more)]
    yield from (finding_for(RULE, file, gone) for gone in unexplained)


def _never_there(file: Instructions, written: NamedPath) -> Gone | None:
    named = next(candidates(file.document, written), None)
    if not named or not _names_a_file(file, named) or not is_truly_missing(file, named):
        return None
    wording = file.wording(written)
    if wording.tells_history or wording.is_optional or not file.is_given_to_claude:
        return None
    # The memory of a monorepo tells what each package has.
    is_memory = file.document.kind.reading is Reading.MEMORY
    is_in_each = is_memory and len(file.losses.folders_with(written.name)) > 1
    return None if is_in_each or _is_for_a_copy(file, written) else Gone(named)


def _is_for_a_copy(file: Instructions, written: NamedPath) -> bool:
    """The links in a form that Claude fills in are for the place where the result goes."""
    document, text = file.document, file.document.text
    may_be_sample = "/" not in written.name or document.kind.role is Role.BUNDLED
    if file.is_specimen or (may_be_sample and file.teaches_authoring):
        return True
    line = text[slice(*line_around(text, written.start))]
    if is_in_form(text, written.start) or _BLANK.search(line) or _is_quoted(file, written):
        return True
    # A plugin's command runs in any project, and has no files beside it as a skill has.
    is_loose = not file.has_home and document.kind.role in (Role.COMMAND, Role.SUBAGENT)
    return is_loose and "/" not in written.name.removeprefix("./")


def _is_quoted(file: Instructions, written: NamedPath) -> bool:
    """As in `End with "See the [guide](a.md)"`, and not in the quotes of `<img src="a.png">`."""
    text = file.document.text
    before = text[line_around(text, written.start)[0] : written.start]
    return before.endswith("](") and before.count('"') % 2 == 1


def _names_a_file(file: Instructions, named: NamedFile) -> bool:
    """`[text](url)` is a placeholder, and `/guide/intro.md` or `example.com/a` is on the web."""
    name, anchor = named.written.name, named.written.anchor
    # `handlers[0](event.data)` is a link only to Markdown.
    has_type = has_extension(name) if "/" in name else has_known_extension(f"./{name}")
    if not (has_type or name.endswith("/")) or is_placeholder(name) or _HOST.match(name):
        return False
    project = file.document.project
    first = name.removeprefix("./").partition("/")[0]
    has_folder = project.disk.is_folder(project.locate(first, named.base))
    if anchor == "/":
        # A skill's pages are often copied from a web site.
        return has_folder and file.has_home and file.document.kind.role is not Role.BUNDLED
    # A plugin's link may lead into the project that uses it.
    return file.has_home or has_folder or bool(anchor or _OWN.match(name))

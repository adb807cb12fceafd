"""Whether a path that a commit removed is still a fault, though its text has been in use since."""

from itertools import accumulate
from typing import TYPE_CHECKING

from atref.claude.names import CLAUDE_FOLDER
from atref.claude.roles import Reading
from atref.files.paths import is_within, relative
from atref.history.renames import rename_of
from atref.model.named_files import Base, NamedFile, bases, home_of, plugin_of, skill_of
from atref.rules.named.instructions import Instructions
from atref.rules.named.wording import is_in_form, is_well_known, means_the_top_one
from atref.syntax.named_paths import Markup
from atref.syntax.regex import lazy

if TYPE_CHECKING:
    from atref.history.removals import Removal

_FOR_DRAFTS = lazy(
    r"(?:^|/)(?:specs|plans|tasks|issues|inbox|active|drafts|reports|logs|tmp|local)/"
)
# What a program writes: data, and the notes that a tool keeps in its dot folder.
_STATE = lazy(
    r"(?!\.claude/settings|\.claude-plugin/|\.[^/]*$).*\.(?:jsonl?|csv|log|db)"
    r"|\.(?!github/|claude/|agents/|.*/(?:rules|templates)/)\w[^/]*+/.*\.(?:md|ya?ml)"
)
_MAX_TAIL_SLASHES = 2


def is_still_stale(file: Instructions, named: NamedFile, removal: "Removal") -> bool:
    written = named.written
    if written.markup is Markup.SCRIPT:
        return file.predates(written, removal)
    wording = file.wording(written)
    if not file.is_given_to_claude or wording.is_optional or _is_a_sample(file, named):
        return False
    if written.markup is Markup.LINK:
        return file.predates(written, removal)
    if wording.may_expect_absence or file.is_specimen or _may_be_a_word(file, named):
        return False
    if is_in_form(file.document.text, written.start) or _is_installed_there(file, named):
        return False
    if not file.has_home and not written.anchor and file.teaches_authoring:
        return False
    skill = skill_of(file.document)
    is_bundled = skill is not None and is_within(named.target, skill) and "/" in written.name
    if not file.was_overlooked(written, removal, is_bundled or written.markup is Markup.CODE):
        return False
    return not (_may_mean_namesake(file, named) or _may_come_back(file, named))


def _is_a_sample(file: Instructions, named: NamedFile) -> bool:
    """A block shows samples, but also has comments that point somewhere, and a project's map."""
    wording = file.wording(named.written)
    if not wording.block or not wording.is_in_sample:
        return False
    is_drawn = file.document.kind.reading is Reading.MEMORY and not wording.block.language
    is_map = is_drawn and named.written.name.count("/") > _MAX_TAIL_SLASHES
    is_text = named.written.markup is Markup.LINK or wording.block.language in ("md", "markdown")
    return is_text or not (is_map or wording.points_to_it)


def _is_installed_there(file: Instructions, named: NamedFile) -> bool:
    """A plugin that keeps `rules/a.md` may speak of it as `.claude/rules/a.md`."""
    project = file.document.project
    first, _, rest = named.written.name.partition("/")
    plugin = plugin_of(file.document) if first == CLAUDE_FOLDER else None
    if not plugin or plugin == project.git_root:
        return False
    return project.disk.exists(project.locate(rest, plugin))


def _may_be_a_word(file: Instructions, named: NamedFile) -> bool:
    """With no folder, `backlog.md` may be a product or any such file, and `docs/` a branch."""
    written = named.written
    name = written.name.removeprefix("./")
    if "/" in name.rstrip("/") or written.anchor not in ("", "/"):
        return False
    if file.losses.removed_below(named.target):
        return written.markup is not Markup.SPAN or name[-1] != "/"
    wording = file.wording(written)
    is_here = file.document.kind.reading is Reading.MEMORY or means_the_top_one(wording.before)
    is_set_apart = (is_here and written.markup is Markup.SPAN) or name != written.name
    return not (is_set_apart or written.anchor or wording.points_to_it)


def _may_come_back(file: Instructions, named: NamedFile) -> bool:
    """Git has no empty folders, and what Claude or a tool writes is missing between times."""
    name = named.written.name.removeprefix("./").rstrip("/")
    wording = file.wording(named.written)
    start = _missing_start(file, named.base, name)
    is_doubtful = any(other.has_it_made or other.may_be_missing for other in file.wordings(start))
    is_doubtful |= bool(_STATE.fullmatch(name)) and not wording.points_to_it
    is_doubtful |= wording.hints_at_absence
    if removals := file.losses.removed_below(named.target):
        is_for_drafts = _FOR_DRAFTS.search(f"{name}/") is not None
        was_emptied = len(removals) > 1 and removals[0].age != removals[1].age
        is_kept = any(removal.path.endswith("keep") for removal in removals)
        if is_kept or (is_for_drafts and (was_emptied or len(removals) == 1)):
            return True
        is_doubtful |= is_for_drafts or was_emptied
        is_doubtful |= name.startswith(".") or "/" not in name
    is_doubtful = is_doubtful or file.is_made_in_kit(name, start)
    return is_doubtful and not rename_of(file.document.project.disk, named.target)


def _missing_start(file: Instructions, base: str, name: str) -> str:
    """Return the path up to its first part that is not there, which is what has to be made."""
    project = file.document.project
    starts = accumulate(name.split("/"), lambda start, part: f"{start}/{part}")
    start = next((s for s in starts if not project.disk.exists(project.locate(s, base))), name)
    return name if start == name else f"{start}/"


def _may_mean_namesake(file: Instructions, named: NamedFile) -> bool:
    """A short path may be the tail of a longer one, or a file of another repository."""
    document, written = file.document, named.written
    name = written.name.removeprefix("./").rstrip("/")
    is_memory = document.kind.reading is Reading.MEMORY
    is_from_home = is_memory and named.base == home_of(document)
    # Commands, skills and subagents are passed from one project to the next.
    if written.anchor in ("", "/") and is_well_known(name.removeprefix(".claude/")):
        if file.has_home and means_the_top_one(file.wording(written).before):
            return False
        is_beside = bases(document).get(named.base) is Base.FILE
        if not (is_from_home or (is_memory and is_beside)):
            return True
    if written.anchor or name.count("/") > _MAX_TAIL_SLASHES or not file.losses.is_tail(name):
        return False
    rename = rename_of(document.project.disk, named.target)
    if rename is None:
        # Skills and packages have their files in common, and each means its own.
        is_in_package = is_from_home and "/" in name and named.base != document.project.git_root
        return not is_in_package and bases(document).get(named.base) not in (Base.SKILL, Base.FILE)
    # The namesake is the same file in its new place, where a reader finds it and a shell does not.
    new_start = relative(rename.path, named.base).removesuffix(name)
    is_unaware = is_from_home and new_start not in document.text
    return "/" not in name or not (is_unaware or written.markup is Markup.CODE)

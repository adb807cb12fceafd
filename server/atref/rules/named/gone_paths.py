"""The evidence that a named path is gone, and the reasons to doubt it."""

import os
from typing import NamedTuple

from atref.files.git_absence import why_absent
from atref.files.ignore_files import is_git_ignored, is_unshared
from atref.files.paths import ancestors, has_drive, is_within
from atref.model.named_files import Base, NamedFile, Place, bases, home_of, may_name_folder
from atref.rules.named.instructions import Instructions
from atref.rules.named.old_removals import is_still_stale
from atref.rules.named.wording import is_well_known, speaks_of_many
from atref.syntax.named_paths import Markup, NamedPath
from atref.syntax.regex import lazy

# The folders that any project may have, so that a plugin's own are not what its text means.
_ANY_PROJECTS_FOLDER = lazy(r"\.claude/[^/]*/?|[^/]+/")
# Where a plugin more likely speaks of its user's files than of its own.
_USERS_FOLDER = lazy(r"(?:\./)?(?:docs?|src|app|tests?|specs|plans|\.\w+)/|[^/]*$")


class Gone(NamedTuple):
    named: NamedFile
    evidence: str = ""
    """A sentence that tells why this is more than prose."""


def removed(file: Instructions, place: Place) -> Gone | None:
    """Find a reading that led somewhere before the change, or when the text was written."""
    for written in [place.found.written] if place.found else place.readings:
        if not (may_name_folder(written) or _is_file_name(written.name)):
            continue
        tried = file.once_possible(written, before=place.found and place.found.base)
        if gone := _removed_by_change(file, tried) or _removed_in_git(file, place, tried):
            is_right = _expects_absence(file, written) or _may_mean_any(file, written)
            return None if is_right else gone
    return None


def is_truly_missing(file: Instructions, named: NamedFile, is_fresh: bool = False) -> bool:
    """False for build output, and for what differs from one machine or checkout to the next.

    `is_fresh` is for a path that was there before the change at hand.
    """
    project, plugin, target = file.document.project, file.document.kind.plugin, named.target
    disk = project.disk
    top = project.git_root or plugin or project.start
    is_personal = not plugin and home_of(file.document) is None
    if not is_within(target, project.user.config_folder if is_personal else top):
        return False
    # Outside Windows, `D:/work/a.sh` reads as a relative path.
    if has_drive(named.written.name) and not os.path.isabs(named.written.name):
        return False
    if not (is_fresh or file.document.is_judged_here(target)):
        return False
    if disk.exists(target) or disk.entry(target).is_hidden or why_absent(disk, target):
        return False
    return is_personal or not _is_left_out_of_git(file, named, is_fresh)


def removal_in_words(commit: str | None) -> str:
    return f"Commit {commit[:10]} removed it." if commit else "The last commit had it."


def _is_left_out_of_git(file: Instructions, named: NamedFile, is_fresh: bool) -> bool:
    disk, path, target = file.document.project.disk, file.document.path, named.target
    # The `/` at the end of a pattern such as `dist/` matches only what is known to be a folder.
    inside = os.path.join(target, "-") if named.written.name.endswith("/") else target
    if not is_git_ignored(disk, inside):
        return False
    # A pattern such as `.claude/` covers the text too, so it does not mark build output. But if
    # git has the text all the same, its writer may have files beside it that no clone has.
    shared = next((up for up in ancestors(path) if is_within(target, up)), None)
    is_covered_too = shared is not None and is_git_ignored(disk, shared)
    return not (is_covered_too and (is_fresh or is_unshared(disk, path)))


def _removed_by_change(file: Instructions, tried: list[NamedFile]) -> Gone | None:
    for named in tried if file.has_past else ():
        is_generic = _is_any_projects(named.written.name) and not _is_own(file, named)
        was_there = not is_generic and file.past.had_path(named.target)
        if was_there and is_truly_missing(file, named, is_fresh=True):
            return Gone(named, "It was there before this change.")
    return None


def _removed_in_git(file: Instructions, place: Place, tried: list[NamedFile]) -> Gone | None:
    for named in tried:
        written, removal = named.written, file.losses.removal(named.target)
        if not removal or not _is_own(file, named):
            continue
        if not is_truly_missing(file, named, is_fresh=not removal.commit):
            continue
        if removal.commit:
            # What leads somewhere from another base has served since.
            has_served = place.found and written.markup is not Markup.LINK
            is_stale = not has_served and is_still_stale(file, named, removal)
        else:
            is_plain = not file.wording(written).may_expect_absence
            is_stale = is_plain or file.predates(written, removal)
        if is_stale:
            return Gone(named, removal_in_words(removal.commit))
    return None


def _expects_absence(file: Instructions, written: NamedPath) -> bool:
    # In `specs/<name>.md`, the folder is where files are to be put.
    if written.name.endswith("/") and file.document.text.startswith(tuple("<{[$"), written.end):
        return True
    return written.markup is not Markup.SCRIPT and file.wording(written).expects_absence


def _may_mean_any(file: Instructions, written: NamedPath) -> bool:
    """Tell whether the text speaks of any file of that name, and not of the one that is gone."""
    name = written.name
    if written.anchor or written.markup in (Markup.LINK, Markup.SCRIPT):
        return False
    wording = file.wording(written)
    if not speaks_of_many(wording.before, wording.after):
        return False
    return is_well_known(name) or bool(file.losses.folders_with(name))


def _is_any_projects(name: str) -> bool:
    name = name.removeprefix("./")
    return is_well_known(name) or bool(_ANY_PROJECTS_FOLDER.fullmatch(name))


def _is_file_name(name: str) -> bool:
    """As `a.md`, `.env` or `Makefile`. A plain word is prose, though a folder had that name."""
    return "." in name or name[0].isupper()


def _is_own(file: Instructions, named: NamedFile) -> bool:
    """Tell whether the path is of this repository, and not of the project that uses a plugin."""
    document, written = file.document, named.written
    if document.is_shipped:
        return document.is_judged_here(named.target)
    if file.has_home or written.anchor or written.name.startswith("../"):
        return True
    is_beside = bases(document).get(named.base) in (Base.SKILL, Base.FILE)
    if is_beside and not _is_any_projects(written.name):
        return True
    return not _USERS_FOLDER.match(written.name) and not _is_any_projects(written.name)

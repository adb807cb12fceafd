import os
from collections.abc import Iterator

from atref.claude.plugins import is_skill
from atref.claude.roles import Role
from atref.files.git_absence import why_absent
from atref.files.git_config import submodule_paths
from atref.files.paths import is_within
from atref.model.memory_document import MemoryDocument
from atref.model.named_files import home_of, places_in
from atref.rules.common.similar import nearest
from atref.rules.finding import Finding, did_you_mean
from atref.rules.named.gone_names import finding_with, was_defined
from atref.rules.named.instructions import Instructions
from atref.rules.named.wording import is_placeholder
from atref.rules.rule import Rule, RuleName
from atref.syntax.named_calls import Callee, NamedCall, Phrasing, named_calls
from atref.syntax.named_paths import has_extension
from atref.syntax.quoting import code
from atref.syntax.script_manifests import USUAL_MANIFESTS
from atref.syntax.working_folder import working_folder

RULE = Rule(
    RuleName.UNKNOWN_SCRIPT,
    "warning",
    "No such package script, make target or just recipe.",
    "`npm run NAME` and its like, `make NAME` and `just NAME` fail if no manifest in the repository"
    " has that name. `pnpm NAME`, `yarn NAME` and `bun NAME` may run a program, so they count only"
    " with a `:` in the name. A plugin's and your own files speak of any project, and are passed"
    " over, as are examples and repositories that have no manifest of that kind.",
    {
        "CLAUDE.md": "Check with `npm run verify`.\n",
        "package.json": '{"scripts": {"verify:all": "tsc"}}\n',
    },
)

_USUAL = {"build", "test", "lint", "dev", "start", "format", "typecheck", "clean", "install"}
_MIN_STRANGERS = 2
_LONG_TEXT = 1500


def check_calls(file: Instructions) -> Iterator[Finding]:
    for callee in USUAL_MANIFESTS if file.has_home else ():
        unanswered = file.unanswered(callee)
        if calls := [call for call in unanswered if file.has_past or not _may_be_program(call)]:
            yield from _findings(file, callee, calls)


def _findings(file: Instructions, callee: Callee, calls: list[NamedCall]) -> Iterator[Finding]:
    manifests = dict(file.callees.manifests(callee))
    is_related = any(_is_related(file, path) for path in manifests)
    is_judged = is_related and not (_is_general_advice(file, callee) or _names_absent_part(file))
    names = {name for scripts in manifests.values() for name in scripts.offsets}
    for call in calls:
        evidence = was_defined(file, call, callee)
        # `make format/lint` is short for two targets.
        is_list = "/" in call.name and not any("/" in name for name in names)
        if not (evidence or (is_judged and not is_list and _is_meant_to_run(file, call))):
            continue
        if not any(scripts.may_have(call.name) for scripts in manifests.values()):
            like = nearest(call.name, names, cutoff=0.75)
            reason = (
                f"No {USUAL_MANIFESTS[callee]} in this repository has the {callee.value}"
                f" {code(call.name)}. {evidence}"
            )
            yield finding_with(RULE, call, reason.rstrip() + did_you_mean(like), like)


def _is_related(file: Instructions, manifest: str) -> bool:
    """Instructions with no manifest above or below them were copied from somewhere else."""
    home, folder = home_of(file.document) or "", os.path.dirname(manifest)
    return is_within(home, folder) or is_within(folder, home)


def _names_absent_part(file: Instructions) -> bool:
    """A submodule that is not checked out has manifests too."""
    disk, root = file.document.project.disk, file.document.project.git_root
    return root is not None and any(
        os.path.basename(name) in file.document.text
        and why_absent(disk, os.path.join(root, name, "-"))
        for name in submodule_paths(disk, root)
    )


def _may_be_program(call: NamedCall) -> bool:
    return call.phrasing is Phrasing.SHORTHAND and ":" not in call.name


def _is_meant_to_run(file: Instructions, call: NamedCall) -> bool:
    if _may_be_program(call) or is_placeholder(call.name) or not file.is_named_by_skill:
        return False
    if call.name in _USUAL and file.document.kind.role is Role.BUNDLED:
        return False
    wording = file.wording(call)
    # As in "`just verify` or `make verify`, whichever there is".
    same = (other for other in named_calls(wording.line) if other.name == call.name)
    if any(other.callees != call.callees and other.callees[0] in USUAL_MANIFESTS for other in same):
        return False
    # After `cd my-app`, the scripts are those of another project.
    if wording.is_record or is_placeholder(working_folder(file.document.text, call.start) or ""):
        return False
    return not (wording.is_in_sample or wording.may_be_no_call or wording.offers_alternative)


def _is_general_advice(file: Instructions, callee: Callee) -> bool:
    """Tell a text that was written for any project, by how little of this one it names."""
    document = file.document
    calls = [call for call in file.doubts.calls if callee in call.callees]
    known = {call.name for call in calls if file.callees.answer(call)}
    unknown = {call.name for call in calls if not _may_be_program(call)} - known
    is_long = document.kind.role is Role.BUNDLED or len(document.text) > _LONG_TEXT
    is_foreign = len(unknown) > max(len(known), _MIN_STRANGERS)
    # Rules, and a skill's AGENTS.md, are passed from one project to the next as skills are.
    folder = os.path.dirname(document.path)
    is_passed_on = document.kind.role is Role.RULE or is_skill(document.project.disk, folder)
    if isinstance(document, MemoryDocument) and not is_passed_on:
        return is_long and is_foreign
    # That this project has `build` or `test` shows nothing, nor that it lacks them.
    if is_long or unknown <= _USUAL:
        return is_foreign or known <= _USUAL
    paths = {
        readings[0].name: found is not None
        for readings, found in places_in(document)
        if "/" in readings[0].name.lstrip("./") and has_extension(readings[0].name)
    }
    own = len(known - _USUAL) + sum(paths.values())
    strange = len(unknown) + len(paths) - sum(paths.values())
    return is_foreign or strange > max(2 * own, _MIN_STRANGERS)

"""Skills and subagents that Claude Code passes over. Notes that lie among them are left alone."""

from atref.claude.commands import commands_of
from atref.claude.file_kinds import SKILL_FILE, Role
from atref.files.paths import slashed
from atref.model.documents import Document
from atref.syntax import front_matter
from atref.syntax.quoting import code
from atref.syntax.regex import lazy

# A name that says that the file is put aside, or is about the others: `_old`, `README.md`.
_NOT_MEANT = lazy(
    r"(?i)^[_.]|^(?:readme|index|licen[cs]e|changelog|contributing|claude|agents)\b"
    r"|(?<![a-z])(?:templates?|examples?|archived?|disabled|deprecated|backups?)(?:\.md)?$"
)
_KEY = lazy(r"(?m)^(name|description|tools|model|allowed-tools)[ \t]*:")


def advice_for(document: Document) -> str | None:
    is_skill = document.kind.role is Role.STRAY_SKILL
    way = slashed(document.path).rpartition("/skills/" if is_skill else "/agents/")[2].split("/")
    if any(map(_NOT_MEANT.search, way)):
        return None
    return _skill(document, way) if is_skill else _subagent(document, way)


def _skill(document: Document, way: list[str]) -> str | None:
    *folders, name = way
    if name.lower() != SKILL_FILE.lower() and not _keys(document):
        return None
    disk = document.project.disk
    commands = commands_of(disk, document.project.sources).values()
    if any(each.path and disk.real(each.path) == disk.real(document.path) for each in commands):
        return None  # A link leads to it from the right place.
    skill = folders[-1] if folders else "NAME" if name == SKILL_FILE else name.removesuffix(".md")
    place = code(f"skills/{skill}/{SKILL_FILE}")
    if len(folders) == 1:
        return f"A skill's file must be named exactly {code(SKILL_FILE)}."
    if folders:
        return f"Skills are looked for one folder deep. Move its folder up, to have {place}."
    return f"A skill needs a folder of its own. Move it to {place}."


def _subagent(document: Document, way: list[str]) -> str | None:
    if document.kind.plugin:
        return None
    keys, fields = _keys(document), front_matter.fields(document.text, "")
    lacking = [key for key in ("name", "description") if not _is_text(fields.get(key))]
    is_a_note = len(way) > 1 or way[0].removesuffix(".md").isupper()
    if not lacking or not document.text.strip() or (is_a_note and not keys):
        return None
    if keys and not fields:
        return (
            "Its front matter is not valid YAML, and a subagent needs a `name` and a `description`."
        )
    return f"A subagent needs {' and '.join(f'a `{key}`' for key in lacking)} in its front matter."


def _keys(document: Document) -> list[str]:
    return _KEY.findall(front_matter.split(document.text)[0])


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value)

"""Commands and skills: finding one by name, and filling in its variables."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

from atref.claude.memory_files import markdown_files
from atref.claude.sources import Source
from atref.files.disk import Disk
from atref.files.paths import relative, slashed
from atref.syntax import front_matter

INVOCATION = re.compile(r"/([^\s/]+)(?:\s+(.*))?", re.DOTALL)
_ARGUMENT = re.compile(r"\$ARGUMENTS\[(\d{1,9})\]|\$(ARGUMENTS)|\$(\d{1,9})(?!\w)|\$(\w+)")
_WORD = re.compile(r""""([^"]*)"|'([^']*)'|(\S+)""")


def find_command(disk: Disk, sources: Iterable[Source], name: str) -> str | None:
    """The file behind `/name`. A skill beats a command, and the user's beats a project's."""
    ordered = sorted(sources, key=lambda source: source.kind != "user")
    skills = (item for s in ordered for folder in s.skills for item in _skills(disk, folder))
    commands = (item for s in ordered for folder in s.commands for item in _commands(disk, folder))
    return next((path for called, path in chain(skills, commands) if called == name), None)


def _skills(disk: Disk, skills: str) -> Iterator[tuple[object, str]]:
    for name in sorted(disk.names(skills)):
        path = os.path.join(skills, name, "SKILL.md")
        if (text := disk.text(path)) is not None:
            yield name, path
            yield front_matter.fields(text, "name").get("name"), path


def _commands(disk: Disk, commands: str) -> Iterator[tuple[object, str]]:
    for path in markdown_files(disk, commands):
        yield relative(path, commands).removesuffix(".md").replace("/", ":"), path


def fill_arguments(source: str, arguments: str) -> str:
    """The prompt that a command's file becomes. Arguments that it has no place for are appended."""
    words = [match[match.lastindex or 0] for match in _WORD.finditer(arguments)]
    declared = front_matter.fields(source, "arguments").get("arguments")
    names = declared.split() if isinstance(declared, str) else declared
    names = names if isinstance(names, list) else []

    def value(match: re.Match[str]) -> str:
        if match[2]:
            return arguments
        if match[4] and match[4] not in names:
            return match[0]
        index = names.index(match[4]) if match[4] else int(match[1] or match[3])
        return words[index] if index < len(words) else match[0]

    body = source[front_matter.split(source)[1] :]
    filled = _ARGUMENT.sub(value, body)
    return f"{body}\n\nARGUMENTS: {arguments}" if arguments and filled == body else filled


def fill_folders(text: str, variables: Mapping[str, str]) -> str:
    for variable, folder in variables.items():
        text = text.replace(variable, slashed(folder))
    return text

"""All that Claude gets at launch and from one prompt, and what it costs."""

from typing import NamedTuple

from atref.claude.commands import INVOCATION, fill_arguments, fill_folders, find_command
from atref.claude.file_kinds import FileKind, Role, kind_of
from atref.claude.project import Project
from atref.model.attachments import attached_text, path_in_play
from atref.model.documents import MemoryDocument, PromptDocument, TextDocument
from atref.model.memory import Memory, MemoryFile
from atref.model.outcome import Link, Loaded, LoadedResource
from atref.model.parsed import estimate_tokens
from atref.model.snapshot import Snapshot
from atref.syntax.mentions import without_quoted_mentions


class Context(NamedTuple):
    launch: Memory
    prompt: PromptDocument | None
    nested: list[MemoryFile]
    """Memory that the prompt's files bring along."""


def context_of(
    snapshot: Snapshot, project: Project, prompt: PromptDocument | None = None
) -> Context:
    launch = snapshot.projects.launch(project)
    if prompt is None:
        return Context(launch, None, [])
    nested: dict[str, MemoryFile] = {}
    for link in prompt.links:
        if not prompt.why_passed_over(link.reference.start):
            nested |= {file.real: file for file in brought_along(launch, link)}
    for link in prompt.links:
        if isinstance(link.outcome, Loaded):
            nested.pop(project.disk.real(link.outcome.path), None)
    return Context(launch, prompt, list(nested.values()))


def brought_along(launch: Memory, link: Link) -> list[MemoryFile]:
    path = path_in_play(launch.project, link.outcome)
    return launch.along_with(path) if path else []


def expand_prompt(snapshot: Snapshot, project: Project, path: str, text: str) -> PromptDocument:
    """A prompt as it is sent: `/name arguments` becomes that command or skill."""
    typed = snapshot.prompt(path, text, project, FileKind(Role.PROMPT))
    invocation = INVOCATION.fullmatch(text[typed.body :].lstrip() if typed.body else text)
    source = invocation and find_command(project.disk, project.sources, invocation[1])
    if not (invocation and source):
        return typed
    template = project.disk.text(source) or ""
    kind = kind_of(project.disk, project.user, source) or FileKind(Role.COMMAND)
    variables = snapshot.prompt(source, template, project, kind).variables
    arguments = without_quoted_mentions((invocation[2] or "").strip())
    filled = fill_folders(fill_arguments(template, arguments), variables)
    expanded = snapshot.prompt(source, filled, project, FileKind(Role.PROMPT))
    expanded.is_typed = False
    return expanded


def memory_tokens(files: list[MemoryFile]) -> int:
    return sum(file.parsed.tokens_as_memory for file in files)


def tokens_of(document: TextDocument, link: Link) -> int | None:
    """The estimated cost of a reference, with all that it imports. None if it is not known."""
    outcome, disk = link.outcome, document.project.disk
    if isinstance(outcome, LoadedResource) and outcome.resource.size is not None:
        return -(-outcome.resource.size // 4)
    if not isinstance(outcome, Loaded):
        return None
    if isinstance(document, MemoryDocument):
        child = document.file.children.get(link.reference.start)
        return memory_tokens(list(child.family())) if child else 0
    return estimate_tokens(attached_text(disk, outcome)) or None

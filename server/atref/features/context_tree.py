"""What loads and what is skipped, as a tree for the terminal and the editor."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from atref.claude.agents import Agent
from atref.claude.file_kinds import FileKind, Role
from atref.claude.sessions import RunningSession
from atref.model.context import Context, memory_tokens, tokens_of
from atref.model.documents import MemoryDocument, PromptDocument, TextDocument
from atref.model.explain import explain
from atref.model.memory import MemoryFile
from atref.model.outcome import Link, Loaded, LoadedResource, Reason, Unlisted
from atref.model.snapshot import Snapshot
from atref.rules.finding import Effect
from atref.rules.references import reference_findings
from atref.rules.targets import RULE_OF
from atref.syntax.lines import LineIndex

State = Literal["group", "loaded", "waiting", "skipped"]


class Node(NamedTuple):
    label: str
    state: State
    description: str = ""
    tokens: int | None = None
    path: str | None = None
    line: int | None = None
    children: Sequence["Node"] = ()
    rule: str | None = None
    """What a skipped reference is reported as."""


def context_tree(snapshot: Snapshot, context: Context) -> list[Node]:
    launch, project = context.launch, context.launch.project
    roots = [file for file in launch.files.values() if not file.parent]
    at_launch = [_memory_node(snapshot, context, file) for file in roots]
    at_launch += [
        Node(project.shorten(path), "skipped", explain(why, project), path=path, rule=rule.name)
        for path, why in launch.refused.items()
        if why.reason is not Reason.EMPTY and (rule := RULE_OF[why.reason])
    ]
    folders = [
        Node(project.shorten(folder.path), "waiting", f"{folder.source}, once trusted")
        if folder.awaits_trust
        else Node(project.shorten(folder.path), "loaded", folder.source)
        for folder in project.added_folders
    ]
    groups = [_group("At launch", at_launch, memory_tokens(launch.unconditional()))]
    if context.prompt:
        mentioned = list(_prompt_nodes(context.prompt))
        groups.append(_group("From the prompt", mentioned, sum(n.tokens or 0 for n in mentioned)))
    if context.nested:
        tops = [file for file in context.nested if file.parent not in context.nested]
        brought = [_memory_node(snapshot, context, file, is_brought=True) for file in tops]
        groups.append(_group("Along with its files", brought, memory_tokens(context.nested)))
    return groups + ([_group("Added folders", folders, None)] if folders else [])


def skipped_nodes(nodes: Sequence[Node]) -> list[Node]:
    """Each once, although a rule can stand under two groups."""
    below = [each for node in nodes for each in skipped_nodes(node.children)]
    return list(dict.fromkeys([*(node for node in nodes if node.state == "skipped"), *below]))


def _group(label: str, children: list[Node], tokens: int | None) -> Node:
    return Node(label, "group", tokens=tokens, children=children)


def _memory_node(
    snapshot: Snapshot, context: Context, file: MemoryFile, is_brought: bool = False
) -> Node:
    launch = context.launch
    document = (
        MemoryDocument(file.path, FileKind(Role.IMPORTED), launch, file)
        if launch.files.get(file.real) is file
        else snapshot.document(file.path)
    )
    children = [
        (at, _memory_node(snapshot, context, child, is_brought))
        for at, child in file.children.items()
        if not is_brought or child in context.nested
    ]
    children += _failures(document) if isinstance(document, MemoryDocument) else []
    waits = bool(file.patterns) and not is_brought
    description = "" if file.parent else file.root.origin.value
    return Node(
        launch.project.shorten(file.path),
        "waiting" if waits else "loaded",
        f"waits for {', '.join(file.patterns)}" if waits else description,
        file.parsed.tokens_as_memory,
        file.path,
        children=[node for _, node in sorted(children, key=lambda child: child[0])],
    )


def _failures(document: TextDocument) -> list[tuple[int, Node]]:
    findings = reference_findings(document)
    failures = [each for each in findings if each.effect]
    lines = LineIndex(document.text if failures else "")
    return [
        (
            finding.start,
            Node(
                document.text[finding.start : finding.end],
                "skipped",
                finding.reason if finding.effect is Effect.NOT_LOADED else finding.message,
                path=document.path,
                line=lines.position(finding.start)[0],
                rule=finding.rule.name,
            ),
        )
        for finding in failures
    ]


def _prompt_nodes(prompt: PromptDocument) -> Iterator[Node]:
    attached: dict[Node, int] = {}
    for link in prompt.links:
        if node := _mention_node(prompt, link):
            attached.setdefault(node, link.reference.start)
    placed = [(at, node) for node, at in attached.items()] + _failures(prompt)
    return (node for _, node in sorted(placed, key=lambda each: each[0]))


def _mention_node(prompt: PromptDocument, link: Link) -> Node | None:
    name = link.reference.name
    match link.outcome:
        case Loaded(path, is_folder, lines, is_cut):
            label = prompt.project.shorten(path) + "/" * is_folder
            part = "lines {}–{}".format(*lines) if lines else "cut short" * is_cut
            return Node(
                label, "loaded", part, tokens_of(prompt, link), path, lines and lines[0] - 1
            )
        case LoadedResource():
            return Node(name, "loaded", "MCP resource", tokens_of(prompt, link))
        case Agent(name, _, path):
            return Node(name, "loaded", "subagent", path=path)
        case RunningSession():
            return Node(name, "loaded", "running session")
        case Unlisted(_, listing):
            return Node(name, "waiting", f"Not known: {listing.detail}")
    return None

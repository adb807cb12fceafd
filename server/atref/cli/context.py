"""`atref context`."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from typing import Any

from atref.claude.agents import Agent
from atref.cli.machine_formats import dump
from atref.cli.surroundings import add_launch_flags, locate, setup_from
from atref.cli.terminal import CannotRun, styled
from atref.features.context_tree import Node, context_tree, skipped_nodes
from atref.files.disk import MAX_READ
from atref.model.context import Context, context_of, expand_prompt, tokens_of
from atref.model.documents import PromptDocument
from atref.model.outcome import Loaded, LoadedResource
from atref.model.snapshot import Snapshot
from atref.syntax.quoting import counted, visible


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--format", choices=["text", "json"], default="text")
    prompt = parser.add_mutually_exclusive_group()
    prompt.add_argument("--prompt", metavar="TEXT", help="add this prompt, or /command")
    prompt.add_argument("--prompt-file", metavar="FILE", help="add the prompt in this file")
    add_launch_flags(parser)


def run(arguments: Namespace) -> int:
    with setup_from(arguments) as setup:
        snapshot = Snapshot(setup)
        project = snapshot.projects.of_folder(setup.folders[0])
        path, text = os.path.join(project.start, "<prompt>"), arguments.prompt
        if arguments.prompt_file is not None:
            path = locate(arguments.prompt_file)
            text = snapshot.disk.text(path)
            if text is None or "\0" in text or snapshot.disk.entry(path).size > MAX_READ:
                limit = f"{MAX_READ >> 20} MiB"
                raise CannotRun(f"{arguments.prompt_file}: not UTF-8 text of up to {limit}.")
        prompt = None if text is None else expand_prompt(snapshot, project, path, text)
        context = context_of(snapshot, project, prompt)
        tree = context_tree(snapshot, context)
        if arguments.format == "json":
            sys.stdout.write(dump(_as_json(context, tree)))
        else:
            print("\n".join(_as_text(project.start, tree)))
    return 0


def _as_text(start: str, tree: list[Node]) -> Iterator[str]:
    yield f"Start folder: {visible(start)}"
    for group in tree:
        yield f"\n{styled(group.label, 'bold')}{_cost(group)}"
        yield from _branches(group.children, "") if group.children else ["└─ nothing"]
    total = counted(sum(group.tokens or 0 for group in tree), "token")
    yield f"\nAbout {total} in all; {counted(len(skipped_nodes(tree)), 'reference')} skipped."


def _branches(nodes: Sequence[Node], margin: str) -> Iterator[str]:
    for node in nodes:
        is_last = node is nodes[-1]
        label, note = visible(node.label), visible(node.description)
        if node.state == "skipped":
            text = f"{styled(f'✗ {label}', 'error')}  {note}"
        else:
            text = label + _cost(node) + styled(f"  ({note})" * bool(note), "dim")
        yield f"{margin}{'└─' if is_last else '├─'} {text}"
        yield from _branches(node.children, margin + ("   " if is_last else "│  "))


def _cost(node: Node) -> str:
    return "" if node.tokens is None else styled(f"  ~{counted(node.tokens, 'token')}", "info")


def _as_json(context: Context, tree: list[Node]) -> dict[str, Any]:
    project = context.launch.project
    lists: dict[str, list[dict[str, Any]]] = {
        "memory": [
            {
                "path": file.path,
                "origin": file.root.origin.value,
                "imported_by": file.parent and file.parent.path,
                "tokens": file.parsed.tokens_as_memory,
            }
            for file in [*context.launch.unconditional(), *context.nested]
        ],
        "files": [],
        "directories": [],
        "additional_directories": [
            {"path": folder.path, "source": folder.source}
            for folder in project.added_folders
            if not folder.awaits_trust
        ],
        "resources": [],
        "agents": [],
        "skipped": [
            {
                "path": node.path,
                "line": None if node.line is None else node.line + 1,
                "reference": node.label,
                "rule": node.rule,
                "reason": node.description,
            }
            for node in skipped_nodes(tree)
        ],
    }
    attached = _attachments(context.prompt) if context.prompt else ()
    for kind, entry in {repr(each): each for each in attached}.values():
        lists[kind].append(entry)
    return lists


def _attachments(prompt: PromptDocument) -> Iterator[tuple[str, dict[str, Any]]]:
    for link in prompt.links:
        match link.outcome:
            case Loaded(path, is_folder, lines, is_cut):
                entry: dict[str, Any] = {"path": path, "tokens": tokens_of(prompt, link)}
                entry |= {"lines": list(lines)} if lines else {"truncated": True} if is_cut else {}
                yield "directories" if is_folder else "files", entry
            case LoadedResource(server, resource):
                yield "resources", {"server": server.name, "uri": resource.uri}
            case Agent(name):
                yield "agents", {"name": name}

#!/usr/bin/env python3
"""Write seeded cases that mix the ways in which people write references. record.py records them.

usage: generate.py OUTPUT.json [--references N] [--seed S]
"""

import argparse
import json
import posixpath
from pathlib import Path
from random import Random

import blocks
import scenario
from wording import FILE_NAMES, FOLDER_NAMES, Writer, weighted

MEMORY_FILES = (
    "project/CLAUDE.md",
    "project/CLAUDE.local.md",
    "project/.claude/CLAUDE.md",
    "project/.claude/rules/style.md",
    "home/.claude/CLAUDE.md",
)
TEMPLATES = ("project/.claude/commands/go.md", "project/.claude/skills/go/SKILL.md")
AGENT_NAMES = {"reviewer#": 5, "test-runner-#": 3, "db_admin#": 1, "検査#係": 1, "QA Lead #": 1}
FILLER = "one\ntwo\nthree\nfour\nfive\n"


class Tree:
    """A case in the making. Every reference gets a target of its own."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.files: dict[str, str] = {}
        self.targets: list[str] = []
        self._importers = 6

    def write(self, path: str, size: int) -> None:
        writer = Writer(self.random, self._import_target, posixpath.dirname(path), is_prompt=False)
        mark = "\ufeff" * (self.random.random() < 0.04)
        self.files[path] = mark + blocks.document(writer, size)

    def prompt(self, size: int) -> str:
        return blocks.document(Writer(self.random, self._target, "project", is_prompt=True), size)

    def _import_target(self, kind: str) -> str:
        path = self._target(kind)
        if kind == "file" and self._importers and self.random.random() < 0.04:
            self._importers -= 1
            self._chain(path, self.random.choice((0, 0, 1, 5)))
        return path

    def _chain(self, path: str, hops: int) -> None:
        self.write(path, 2)
        if hops:
            following = self._target("file")
            written = posixpath.relpath(following, posixpath.dirname(path)).replace(" ", "\\ ")
            self.files[path] += f"\n\n@./{written}\n"
            self._chain(following, hops - 1)

    def _target(self, kind: str) -> str:
        names = {"agent": AGENT_NAMES, "folder": FOLDER_NAMES}.get(kind, FILE_NAMES)
        name = weighted(self.random, names).replace("#", str(len(self.targets)))
        if kind == "agent":
            source = f"---\nname: {name}\ndescription: Helps.\n---\nHelp.\n"
            self.files[f"project/.claude/agents/a{len(self.targets)}.md"] = source
        else:
            name = f"{weighted(self.random, {'project': 95, 'home': 3, 'shared': 2})}/{name}"
        if kind in ("file", "folder"):
            self.files[name if kind == "file" else f"{name}/a.md"] = FILLER
        self.targets.append(name)
        return name


def memory_case(tree: Tree) -> scenario.Case:
    for path in MEMORY_FILES:
        tree.write(path, tree.random.randint(3, 14))
    if tree.random.random() < 0.3:
        approved = {"{root}/project": {"hasClaudeMdExternalIncludesApproved": True}}
        tree.files["home/.claude.json"] = json.dumps({"projects": approved})
    return {}


def prompt_case(tree: Tree) -> scenario.Case:
    text = tree.prompt(tree.random.randint(10, 24))
    if tree.random.random() < 0.25:
        tree.files[tree.random.choice(TEMPLATES)] = text
        return {"prompt": "/go"}
    return {"prompt": f"Please:\n{text}"}


def generate(references: int, seed: int) -> list[scenario.Case]:
    cases: list[scenario.Case] = []
    while references > 0:
        tree = Tree(Random(f"{seed}-{len(cases)}"))
        kind, write = ("prompt", prompt_case) if len(cases) % 2 else ("document", memory_case)
        name = f"generated {kind} {seed}-{len(cases)}"
        cases.append({"name": name, **write(tree), "files": tree.files, "targets": tree.targets})
        references -= len(tree.targets)
    return cases


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--references", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    scenario.save(args.output, generate(args.references, args.seed))


if __name__ == "__main__":
    main()

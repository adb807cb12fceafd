"""Seeded inputs for the benchmarks: path lists, a tree on disk, and queries with known answers."""

import os
import random
import re
import subprocess
from collections import deque
from typing import NamedTuple

from workspaces import write

WORDS = """
account action adapter admin agent alert analytics anchor animation api archive article asset audit
auth avatar backup badge balance banner batch billing board bookmark branch bridge browser bucket
budget buffer builder bundle button cache calendar campaign card cart catalog category channel
chart chat checkout client cluster codec column command comment config connection console contact
content context contract controller cookie coupon credential currency cursor customer dashboard
database delivery deploy device dialog discount document domain draft driver editor email encoder
engine entry error event export factory feature feed field filter folder font form formatter
gateway graph grid group handler header health history hook icon identity image import inbox input
inventory invoice item job journal keyboard label layout ledger license link list loader locale
lock logger login manager manifest map media member menu message metric migration modal model
monitor network node notification option order page panel parser partner password payment
permission picker pipeline plan player plugin policy pool preview price product profile project
provider proxy query queue quota range reader receipt record refund region registry release render
report request resolver resource review role router rule runner scanner schedule schema search
selector sender server service session setting shipping sidebar signal snapshot socket source state
status storage store stream summary switch sync table task team template tenant theme ticket timer
token toolbar tracker transfer tree trigger upload user validator vendor version video view wallet
webhook widget window worker writer
""".split()
TOP_FOLDERS = ["apps", "docs", "libs", "packages", "services", "tools"]
COMMON_FOLDERS = ["src", "lib", "tests", "components", "utils", "internal", "models", "fixtures"]
COMMON_FILES = ["index.ts", "README.md", "__init__.py", "types.ts", "package.json", "BUILD"]
EXTENSIONS = [".ts", ".ts", ".tsx", ".test.ts", ".py", ".py", ".go", ".rs", ".md", ".json", ".css"]

ROOT_IGNORE = """
node_modules/ dist/ build/ coverage/ target/ __pycache__/ .venv/ .cache/ .next/ .turbo/ .idea/ .tox/
.mypy_cache/ .pytest_cache/ .DS_Store Thumbs.db .env .env.* !.env.example CLAUDE.local.md *.log
*.py[cod] *.so *.o *.class *.swp *~ *.orig *.pid *.tsbuildinfo *.egg-info/ npm-debug.log* /out /tmp
*.tmp .vscode/* !.vscode/settings.json docs/_build/ **/fixtures/*.out packages/*/storybook-static
""".split()
NESTED_IGNORE = ["*.gen.ts", "/generated", "*.bak", "!keep.log", "local/", "*.snap.new", "/bin/*"]
IGNORED_FILES = ["debug.log", "cache.tmp", "module.pyc", ".DS_Store", "notes.md~", ".env.local"]
IGNORED_FOLDERS = ["node_modules", "dist", "__pycache__", "coverage"]

QUERY_KINDS = ("name", "stem", "abbreviation", "folder/name")


class Query(NamedTuple):
    kind: str
    text: str
    target: str


def path_list(count, seed=0):
    """Relative file paths shaped like a monorepo's: about ten a folder, five folders deep."""
    rng = random.Random(seed)
    paths = {}
    while len(paths) < count:
        package = f"{rng.choice(TOP_FOLDERS)}/{'-'.join(rng.sample(WORDS, 2))}/"
        folders = deque([package])
        for _ in range(rng.randint(5, 90)):
            if not folders:
                break
            folder = folders.popleft()
            for _ in range(1 + int(rng.expovariate(1 / 10))):
                paths[folder + _file_name(rng)] = None
            for _ in range(4 if folder == package else rng.choice((0, 0, 1, 2, 4))):
                folders.append(f"{folder}{rng.choice(rng.choice((COMMON_FOLDERS, WORDS)))}/")
    return list(paths)[:count]


def _file_name(rng):
    if rng.random() < 0.12:
        return rng.choice(COMMON_FILES)
    words = rng.sample(WORDS, rng.choice((1, 2, 2, 2, 3, 3)))
    extension = rng.choice(EXTENSIONS)
    if extension == ".tsx":
        return "".join(map(str.title, words)) + extension
    return ("_" if extension in (".py", ".go", ".rs") else "-").join(words) + extension


def write_tree(root, count=100_000, seed=0):
    """Make `root` a repository of `count` files, plus .gitignore files and what they ignore."""
    rng = random.Random(seed)
    paths = path_list(count, seed)
    files = dict.fromkeys(paths, "")
    files[".gitignore"] = "\n".join(ROOT_IGNORE) + "\n"
    files["CLAUDE.md"] = f"# Monorepo\n\n@{next(p for p in paths if p.endswith('.md'))}\n"
    for folder in dict.fromkeys(path.rpartition("/")[0] for path in paths):
        if folder.count("/") == 1 or rng.random() < 0.005:
            files[f"{folder}/.gitignore"] = "\n".join(["*.bak", *rng.sample(NESTED_IGNORE, 3), ""])
            files[f"{folder}/old.bak"] = ""
        if rng.random() < 0.2:
            files[f"{folder}/{rng.choice(IGNORED_FILES)}"] = ""
        if rng.random() < 0.02:
            ignored = f"{folder}/{rng.choice(IGNORED_FOLDERS)}"
            files.update((f"{ignored}/{_file_name(rng)}", "") for _ in range(30))
    write(root, files)
    subprocess.run(["git", "init", "--quiet", root], check=True)


def write_small_project(root):
    """A usual set of Claude Code's files, among 200 others."""
    docs = [f"docs/{word}.md" for word in WORDS[:8]]
    files = dict.fromkeys(path_list(200), "") | {path: memory_text(40, []) for path in docs}
    files["CLAUDE.md"] = memory_text(120, docs[:5])
    header = "---\nname: {}\ndescription: Use this when a change needs it.\n---\n"
    for word, path in zip(WORDS, docs[5:], strict=False):
        for name in (f"commands/{word}.md", f"skills/{word}/SKILL.md", f"agents/{word}.md"):
            files[f".claude/{name}"] = header.format(word) + memory_text(30, [path])
    files[".claude/settings.json"] = {"permissions": {"deny": ["Read(.env)"]}}
    write(root, files)
    subprocess.run(["git", "init", "--quiet", root], check=True)


def memory_text(lines, imports, seed=0):
    """Headings, paragraphs, lists and code, with the imports spread evenly."""
    rng = random.Random(seed)

    def sentence():
        words = rng.sample(WORDS, rng.randint(6, 12))
        words[2] = rng.choice(("{}", "{}", "`{}`", "**{}**")).format(words[2])
        return " ".join(words).capitalize() + "."

    rows = []
    while len(rows) < lines:
        rows += [f"## {rng.choice(WORDS).title()}", "", sentence(), sentence(), ""]
        rows += [f"- {sentence()}" for _ in range(rng.randint(2, 6))] + [""]
        rows += ["```sh", f"make {rng.choice(WORDS)}", "```", ""] * (rng.random() < 0.3)
    prose = [number for number, row in enumerate(rows[:lines]) if row.endswith(".")]
    for count, path in enumerate(imports):
        rows[prose[count * len(prose) // len(imports)]] += f" See @{path} first."
    return "\n".join(rows[:lines]) + "\n"


def queries(paths, each, seed=0):
    """`each` queries of every kind, as typed by someone who has one file of `paths` in mind."""
    rng = random.Random(seed)
    return [
        Query(kind, _query_text(kind, target), target)
        for kind in QUERY_KINDS
        for target in rng.sample(paths, each)
    ]


def keystrokes(paths, each, seed=0):
    """What completion is asked on the way to `queries`: each cut short at a random letter."""
    rng = random.Random(seed)
    return [text[: rng.randint(1, len(text))] for _, text, _ in queries(paths, each, seed)]


def _query_text(kind, path):
    *folders, name = path.split("/")
    stem = os.path.splitext(name)[0]
    if kind == "name":
        return name
    if kind == "stem":
        return stem
    if kind == "folder/name":
        return "/".join([*folders[-1:], stem])
    words = re.findall(r"[A-Z]?[a-z0-9]+|[A-Z]+", stem)
    return "".join(word[:3] for word in words).lower() or stem

from collections.abc import Iterator

from atref.model.memory import MemoryFile
from atref.rules.catalog import Rule
from atref.rules.finding import Finding
from atref.rules.subjects import Use

RULE = Rule(
    "scope-escape",
    "warning",
    "A rule with `paths` imports a file that then loads always.",
    "The rule waits for a matching file, but its import does not. Give the imported file `paths`"
    " too, or move its text into the rule.",
    {
        ".claude/rules/api.md": '---\npaths: ["src/**"]\n---\n@../../docs/api.md\n',
        "docs/api.md": "Some text.\n",
    },
    rank=16,
)


def check_import(use: Use, file: MemoryFile) -> Iterator[Finding]:
    child = file.children.get(use.reference.start)
    if child and file.patterns and not child.patterns:
        message = (
            f"{use.shown} loads always, although this rule has `paths`."
            " Give it `paths` too, or move its text here."
        )
        yield Finding(RULE, *use.span, message)

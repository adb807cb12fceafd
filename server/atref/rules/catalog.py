"""Every rule, declared once. `atref rule`, SARIF and docs/rules.md are made from this."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

Severity = Literal["error", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")


class Repeated(NamedTuple):
    """An example's file that is too long to write out."""

    line: str
    times: int


class Rule(NamedTuple):
    name: str
    severity: Severity
    """In a prompt an error is lowered to a warning."""
    summary: str
    explanation: str
    example: Mapping[str, str | Repeated]
    """Files that raise the rule, by path from the start folder."""


RULES: dict[str, Rule] = {}
_TEXT = "Some text.\n"
_SETTINGS = ".claude/settings.json"
_MULMO = ".mulmoterminal.json"


def _rule(
    name: str,
    severity: Severity,
    summary: str,
    explanation: str,
    example: Mapping[str, str | Repeated],
) -> Rule:
    RULES[name] = Rule(name, severity, summary, explanation, example)
    return RULES[name]


MISSING_TARGET = _rule(
    "missing-target",
    "error",
    "Nothing is at the path.",
    "An import is relative to the file that holds it; a mention is relative to the start folder,"
    " even in a skill. The fixes try the other base folders, `${CLAUDE_SKILL_DIR}`, case,"
    " extension, Unicode form and files that have moved. Commands and skills often name files"
    " that exist only later, so there it is one info for each missing folder, unless a near"
    " match exists.",
    {".claude/CLAUDE.md": "@docs/api.md\n", "docs/api.md": _TEXT},
)
QUOTED_PATH = _rule(
    "quoted-path",
    "error",
    "The path is in quotes that Claude Code does not take.",
    'An import takes no quotes at all. A mention takes only a closed pair of `"`.',
    {"CLAUDE.md": '@"Design Docs/api.md"\n', "Design Docs/api.md": _TEXT},
)
SPACE_IN_PATH = _rule(
    "space-in-path",
    "error",
    "A space ends the path early.",
    'An import escapes each space, as in `@a\\ b.md`. A mention is quoted, as in `@"a b.md"`.'
    " Neither takes the other's form, nor `%20`.",
    {"CLAUDE.md": "@Design Docs/api.md\n", "Design Docs/api.md": _TEXT},
)
TOUCHING_TEXT = _rule(
    "touching-text",
    "error",
    "Neighbouring text hides the `@` or joins the path.",
    "The `@` needs white space before it. After an import, only `.md` forgives punctuation, and"
    " never `。` or a particle. A mention runs on to its last ASCII letter or digit.",
    {"CLAUDE.md": "詳細は@docs/api.mdを参照。\n", "docs/api.md": _TEXT},
)
MALFORMED_REFERENCE = _rule(
    "malformed-reference",
    "error",
    "The reference is written in a form that Claude Code does not know.",
    "Such forms are `＠`, `@ x`, `@import x`, `\\` separators, `file://`, `$PWD`, `$HOME` and"
    " `:12`. An import must also start with an ASCII letter, a digit or one of `. _ - / ~/`,"
    " and a bare mention must end in an ASCII letter, a digit or `_`.",
    {"CLAUDE.md": "@設計.md\n", "設計.md": _TEXT},
)
HIDDEN_BY_MARKDOWN = _rule(
    "hidden-by-markdown",
    "warning",
    "Markdown swallows the reference.",
    "Claude Code parses memory files as Markdown. It skips HTML blocks, link targets and all"
    " that follows an unclosed fence or comment, and emphasis splits a path such as"
    " `__init__.py`. Blank lines end an HTML block, and a list item keeps a path whole. In a"
    " typed prompt only a line that starts with `>` hides a mention. A byte order mark makes"
    " the first line plain text, which can change how all that follows is read.",
    {"CLAUDE.md": "<rules>\n@docs/api.md\n</rules>\n", "docs/api.md": _TEXT},
)
UNINTENDED_LOAD = _rule(
    "unintended-load",
    "warning",
    "The file loads although it is written in code or a comment.",
    "In a list item Claude Code also searches the raw text, so backticks and comments protect"
    " nothing that has a space before and after it. Put the backtick right before the `@`.",
    {"CLAUDE.md": "- Run `cat @docs/api.md | less`\n", "docs/api.md": _TEXT},
)
NOT_A_FILE = _rule(
    "not-a-file",
    "error",
    "The reference is a glob, a folder in an import, or not a regular file.",
    "Nothing expands a glob, and only a mention can list a folder. Write one import a file.",
    {"CLAUDE.md": "@docs/*.md\n", "docs/api.md": _TEXT},
)
UNSUPPORTED_TYPE = _rule(
    "unsupported-type",
    "error",
    "Claude Code skips files with this extension.",
    "Imports take a fixed list of extensions, or none; `.mdc`, `.mdx`, `.prisma`, `.tf` and"
    " `.jsonc` are not on it. Only the name counts, so a link that ends in `.md` loads. Mentions"
    " take all but binary extensions, and a picture, PDF or notebook must really be one.",
    {"CLAUDE.md": "@.cursor/rules/style.mdc\n", ".cursor/rules/style.mdc": _TEXT},
)
OUT_OF_SCOPE = _rule(
    "out-of-scope",
    "warning",
    "The target is outside the folders that Claude Code may use.",
    "An import from outside the start folder loads only once outside imports are approved for"
    " the project; added folders do not help. A mention outside every declared folder attaches,"
    " but Claude's tools need permission to work there. Its fix adds the folder to `addDirs` or"
    " `additionalDirectories`.",
    {"CLAUDE.md": "@../shared/style.md\n", "../shared/style.md": _TEXT},
)
BLOCKED = _rule(
    "blocked",
    "warning",
    "A deny rule or `claudeMdExcludes` keeps the file out.",
    "The message points to the entry. An unreadable file is reported here too. A memory file that"
    " is itself excluded is only an info, as that is what the setting is for.",
    {
        "CLAUDE.md": "@private/notes.md\n",
        _SETTINGS: '{"permissions": {"deny": ["Read(private/**)"]}}\n',
        "private/notes.md": _TEXT,
    },
)
TOO_DEEP = _rule(
    "too-deep",
    "error",
    "The import is more than four hops from a memory file.",
    "Imports are followed depth first and each file is read once. So a file that is first reached"
    " at hop four keeps its imports out, even if the root names it again.",
    {
        "CLAUDE.md": "@1.md\n",
        **{f"{hop}.md": f"@{hop + 1}.md\n" for hop in range(1, 5)},
        "5.md": _TEXT,
    },
)
TOO_LARGE = _rule(
    "too-large",
    "error",
    "The file is past a size limit.",
    "An import may have 4 MiB. A mention may have 256 KB; past about 25,000 tokens it is cut to"
    " 2,000 lines or left out, unless a range is given. A prompt takes 100 different mentions."
    " The rule also tells when a file is past one of atref's own limits and was not checked.",
    {"review.prompt.md": "Read @build.log\n", "build.log": Repeated("one line of a log\n", 20_000)},
)
EMPTY_TARGET = _rule(
    "empty-target",
    "error",
    "The imported file has nothing in it.",
    "Front matter and comments are cut first, and a file with nothing left is skipped.",
    {"CLAUDE.md": "@todo.md\n", "todo.md": "<!-- later -->\n"},
)
IGNORED_RANGE = _rule(
    "ignored-range",
    "warning",
    "The `#…` part does not select what it says.",
    "An import always loads the whole file. A mention takes `#L2-4`, `#2-4` and `#L3`, inside any"
    " quotes; with anything else the whole file attaches.",
    {"review.prompt.md": "Explain @main.py#L1-L2\n", "main.py": "a = 1\nb = 2\nc = 3\n"},
)
SCOPE_ESCAPE = _rule(
    "scope-escape",
    "warning",
    "A rule with `paths` imports a file that then loads always.",
    "The rule waits for a matching file, but its import does not. Give the imported file `paths`"
    " too, or move its text into the rule.",
    {
        ".claude/rules/api.md": '---\npaths: ["src/**"]\n---\n@../../docs/api.md\n',
        "docs/api.md": _TEXT,
    },
)
SENSITIVE_TARGET = _rule(
    "sensitive-target",
    "warning",
    "Secrets would be sent to the model.",
    "By its name the file holds keys, credentials or an environment. atref never previews such a"
    " file, and `--fix` never makes one load.",
    {"CLAUDE.md": "@.env\n", ".env": "TOKEN=secret\n"},
)
UNREAD_FILE = _rule(
    "unread-file",
    "warning",
    "The file's name, place or encoding keeps Claude Code from reading it.",
    "Names are exact, `CLAUDE.local.md` does not go inside `.claude`, rules end in `.md`, and"
    " text must be UTF-8. An AGENTS.md that Claude Code passes over is not reported, as other"
    " tools read it.",
    {".claude/CLAUDE.local.md": _TEXT},
)
IMPORT_CYCLE = _rule(
    "import-cycle",
    "info",
    "The import leads back to a file that led here.",
    "Each file loads once, so the import does nothing.",
    {"CLAUDE.md": "@a.md\n", "a.md": "@CLAUDE.md\n"},
)
UNSHARED_TARGET = _rule(
    "unshared-target",
    "info",
    "A shared file imports one that git ignores.",
    "It loads here and not in a fresh clone. Commit the target, or import it from"
    " `CLAUDE.local.md`.",
    {
        "CLAUDE.md": "@notes.md\n",
        ".gitignore": "notes.md\n",
        "notes.md": _TEXT,
        ".git/HEAD": "ref: refs/heads/main\n",
    },
)
CONTEXT_BUDGET = _rule(
    "context-budget",
    "info",
    "More than the budget loads at launch.",
    "Launch memory goes with every request. The `budget` setting is in characters, 40,000 by"
    " default. The finding is on the memory file that brings in the most.",
    {"CLAUDE.md": "@manual.md\n", "manual.md": Repeated("one line of a manual\n", 2500)},
)
UNKNOWN_RESOURCE = _rule(
    "unknown-resource",
    "warning",
    "No such MCP server, or the server does not list the URI.",
    "Only listed URIs attach, so a filled-in template does not. A URI is judged only against a"
    " complete list; on the command line that takes `--mcp`.",
    {"review.prompt.md": "Read @wiki:page://onboarding\n"},
)
UNKNOWN_AGENT = _rule(
    "unknown-agent",
    "warning",
    "No such subagent.",
    "A subagent is called by its front matter's `name`, as `@agent-name` or"
    ' `@"name (agent)"`, and needs a `description`. Its bare name is only an info.',
    {"review.prompt.md": "Ask @agent-reviewer\n"},
)
NOT_EXPANDED_HERE = _rule(
    "not-expanded-here",
    "warning",
    "This kind of file does not expand this kind of reference.",
    "Memory files take no MCP resources. A subagent's body expands nothing, which is one info a"
    " file: the subagent has to read the file with a tool.",
    {"CLAUDE.md": "@wiki:page://onboarding\n"},
)
MISSING_DIRECTORY = _rule(
    "missing-directory",
    "error",
    "An `addDirs` or `additionalDirectories` entry is not an existing folder.",
    "Entries are relative to the start folder and take no globs, quotes or variables. `~` expands"
    " in `additionalDirectories` only. In a worktree a committed `../x` points somewhere else.",
    {_MULMO: '{"addDirs": ["../shared"]}\n'},
)
TOO_MANY_DIRECTORIES = _rule(
    "too-many-directories",
    "warning",
    "The entry is past MulmoTerminal's limit.",
    "Only the first 16 folders of `addDirs` that exist are passed on.",
    {
        _MULMO: '{"addDirs": [' + ", ".join(f'"../{n}"' for n in range(17)) + "]}\n",
        **{f"../{n}/": "" for n in range(17)},
    },
)
BROAD_DIRECTORY = _rule(
    "broad-directory",
    "warning",
    "The entry opens a parent of the project, the home folder or the root.",
    "Claude's tools may then work on all of it. atref does not index such a folder.",
    {_MULMO: '{"addDirs": [".."]}\n'},
)
REDUNDANT_DIRECTORY = _rule(
    "redundant-directory",
    "info",
    "The entry is inside the project, or repeated.",
    "It adds nothing, and can be removed.",
    {_MULMO: '{"addDirs": ["."]}\n'},
)
MISPLACED_KEY = _rule(
    "misplaced-key",
    "error",
    "The right key is in the wrong place.",
    "Unknown keys are ignored without a word. `deny` and `additionalDirectories` go under"
    " `permissions`, `addDirs` in a project's MulmoTerminal file, `mcpServers` in `.mcp.json`.",
    {_SETTINGS: '{"deny": ["Read(.env)"]}\n'},
)
INVALID_CONFIG = _rule(
    "invalid-config",
    "error",
    "A mistake voids a config file or one of its entries.",
    "JSON is strict. In a settings file a comment, a trailing comma, a wrong type or word for"
    " a known key, or a malformed `PreToolUse` hook voids the whole file, deny rules included."
    " The rule also covers `.atref.toml` and ignore comments.",
    {_SETTINGS: '{"permissions": {"deny": ["Read(.env)",]}}\n'},
)
INEFFECTIVE_DENY = _rule(
    "ineffective-deny",
    "warning",
    "A `Read` deny rule cannot match.",
    "One leading `/` means the start folder; an absolute path needs `//`. `..`, `{a,b}`,"
    " variables and `\\` separators never match, and the tool's name is `Read` exactly.",
    {_SETTINGS: '{"permissions": {"deny": ["Read(/etc/ssl/**)"]}}\n'},
)

"""Moves and renames of what instructions name without `@`."""

import json
import os
import random
import re
from pathlib import Path

import pytest

from atref.features.navigation import jump_at, jumps, jumps_to
from atref.features.rename import plan_rename, renamable_at
from workspaces import touch, write

SKILL = ".claude/skills/pdf"
AGENT = "---\nname: {}\ndescription: Reviews.\n---\n"
_CHANGE = re.compile(r"⟦(.*?)→(.*?)⟧")


def hook(command):
    hooks = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}}
    return json.dumps(hooks, ensure_ascii=False)


def write_before(project, files):
    """In each text, `⟦old→new⟧` is what has to change."""
    write(project, {name: _CHANGE.sub(r"\1", text) for name, text in files.items()})


def after(files):
    return {name: _CHANGE.sub(r"\2", text) for name, text in files.items()}


CASES = {
    "a skill's reference": (
        f"{SKILL}/references/form-fields.md {SKILL}/docs/fields.md",
        {
            f"{SKILL}/SKILL.md": (
                "See [it](⟦references/form-fields→docs/fields⟧.md#top),"
                " `⟦references/form-fields→docs/fields⟧.md:12` and `⟦form-fields→fields⟧.md`.\n"
                "!`cat ${CLAUDE_SKILL_DIR}/⟦references/form-fields→docs/fields⟧.md`\n"
                "```sh\ncat {baseDir}/⟦references/form-fields→docs/fields⟧.md\n```\n"
            ),
            f"{SKILL}/references/b.md": "[a](⟦form-fields→../docs/fields⟧.md)",
            ".claude/agents/a.md": f"Read {SKILL}/⟦references/form-fields→docs/fields⟧.md.",
            ".claude/skills/other/SKILL.md": "`references/form-fields.md`",
            ".claude/skills/other/references/form-fields.md": "Its own.",
        },
    ),
    "a file that leaves its skill": (
        f"{SKILL}/a-b.md docs/a-b.md",
        {f"{SKILL}/SKILL.md": "[it](⟦→../../../docs/⟧a-b.md), `⟦→docs/⟧a-b.md`"},
    ),
    "the scripts of hooks and status lines": (
        "scripts/lint.sh lint.sh",
        {
            ".claude/settings.json": hook('"$CLAUDE_PROJECT_DIR"/⟦scripts/→⟧lint.sh --fix'),
            ".claude/settings.local.json": '{"statusLine": {"command": "⟦scripts→.⟧/lint.sh"}}',
        },
    ),
    "a plugin's hooks and manifest": (
        "kit/bin kit/tools",
        {
            "kit/bin/go.md": "Go.",
            "kit/hooks/hooks.json": hook("cat ${CLAUDE_PLUGIN_ROOT}/⟦bin→tools⟧/go.md"),
            "kit/.claude-plugin/plugin.json": '{"name": "kit", "commands": ["./⟦bin→tools⟧/"]}',
        },
    ),
    "a command that has changed its folder": (
        "web/src/a.ts web/lib/a.ts",
        {"CLAUDE.md": "`cd web && node ⟦src→lib⟧/a.ts` `node src/a.ts`", "src/a.ts": "Another."},
    ),
    "a hook that changes to the top": (
        "bin tools",
        {
            "bin/go.sh": "Go.",
            ".claude/settings.json": hook(
                'cd "$(git rev-parse --show-toplevel)" && sh ⟦bin→tools⟧/go.sh'
            ),
        },
    ),
    "the folder that a command changes to": (
        "web apps/web",
        {
            "CLAUDE.md": "`⟦→apps/⟧web/*.md`. The web app: `cd ⟦→apps/⟧web && node src/a.ts`",
            "web/src/a.ts": "a",
        },
    ),
    "a path shortened to its tail, and a drawn tree": (
        "web/src/cart/use-cart.ts web/src/cart/use-basket.ts",
        {"CLAUDE.md": "`cart/use-⟦cart→basket⟧.ts`\n```\n└── use-⟦cart→basket⟧.ts  # hook\n```"},
    ),
    "a tail whose line names its package, and a file that is yet to be made": (
        "web/src web/lib",
        {
            "CLAUDE.md": "| `web/⟦src→lib⟧/` | `⟦src→lib⟧/a.ts` |\nAdd `web/⟦src→lib⟧/NAME.ts`.",
            "web/src/a.ts": "a",
            "api/src/a.ts": "a",
        },
    ),
    "a name in backticks, beside namesakes": (
        "NOTES.md docs/NOTES.md",
        {".claude/agents/a.md": "The goal is in `⟦→docs/⟧NOTES.md`.", "web/NOTES.md": "Its own."},
    ),
    "a command's name": (
        ".claude/commands/ship.md .claude/commands/git/release.md",
        {"CLAUDE.md": "Run `/⟦ship→git:release⟧ now`, or Skill(⟦ship→git:release⟧). We ship."},
    ),
    "a skill's name": (
        ".claude/skills/fill-forms .claude/skills/fill-pdfs",
        {
            ".claude/skills/fill-forms/SKILL.md": "---\ndescription: Fills.\n---\n",
            ".claude/agents/a.md": "---\nname: a\nskills: [fill-⟦forms→pdfs⟧]\n---\n",
            "CLAUDE.md": "Use the `fill-⟦forms→pdfs⟧` skill.",
        },
    ),
}


@pytest.mark.parametrize(("move", "files"), CASES.values(), ids=CASES)
def test_a_move_rewrites(project, atref, move, files):
    old, new = move.split()
    if not any(name.startswith(old) for name in files):
        touch(project, old)
    write_before(project, files)
    status, out, _ = atref("mv", old, new)
    found = {name: (project / re.sub(f"^{old}", new, name)).read_text("utf-8") for name in files}
    assert (status, found) == (0, after(files))
    assert "may still name" not in out and "New since" not in out


def test_a_moved_file_keeps_its_own_links(project, atref):
    text = (
        "[b](⟦→../⟧b%20c.md#x) ![i](<⟦→../⟧../i m.png>) `references/b c.md` [w](https://a.b/c.md)"
    )
    touch(project, f"{SKILL}/SKILL.md", f"{SKILL}/references/b c.md", f"{SKILL}/i m.png")
    write_before(project, {f"{SKILL}/references/a.md": text})
    assert atref("mv", f"{SKILL}/references/a.md", f"{SKILL}/references/deep/").status == 0
    assert (project / SKILL / "references/deep/a.md").read_text() == after({"": text})[""]


@pytest.mark.needs("links")
def test_a_path_through_a_link_goes_on_through_it(project, atref):
    touch(project, ".agents/skills/pdf/SKILL.md", ".agents/skills/pdf/a.md")
    write(project, {"CLAUDE.md": f"`{SKILL}/a.md`", ".claude/": ""})
    (project / ".claude/skills").symlink_to("../.agents/skills")
    atref("mv", ".agents/skills/pdf/a.md", ".agents/skills/pdf/b.md")
    assert (project / "CLAUDE.md").read_text() == f"`{SKILL}/b.md`"


@pytest.mark.needs("links")
def test_a_plugins_variable_is_followed_in_a_skill_that_is_also_linked(project, atref):
    files = {"skills/pdf/SKILL.md": "See `${CLAUDE_PLUGIN_ROOT}/shared/⟦a→b⟧.md`."}
    write_before(project, files | {"shared/a.md": "Shared.", ".claude/": ""})
    write(project, {".claude-plugin/plugin.json": {"name": "kit"}})
    (project / ".claude/skills").symlink_to("../skills")
    atref("mv", "shared/a.md", "shared/b.md")
    assert {name: (project / name).read_text() for name in files} == after(files)


@pytest.mark.parametrize(
    ("move", "name", "text", "reason"),
    [
        ("README.md I.md", "kit/commands/a.md", "Update `README.md`.", "whichever project"),
        ("README.md I.md", "kit/commands/a.md", "@README.md", "whichever project"),
        ("README.md I.md", ".claude/agents/a.md", "Look for README.md files.", "any file"),
        ("bin/go.sh a&b.sh", ".claude/settings.json", hook("bin/go.sh"), "needs quotes"),
        ("bin tools", ".claude/commands/a.md", "Such as `bin/example.sh`.", "an example"),
        ("docs d", "kit/skills/a/SKILL.md", "Save it in `docs/plans/`.", "whichever project"),
        ("docs d", ".claude/agents/a.md", "Run `grep -r TODO docs/`.", "whichever project"),
        ("bin tools", ".mcp.json", '{"mcpServers": {"a": {"command": "./bin/go.sh"}}}', "`bin`"),
        ("bin tools", "CLAUDE.md", "Run `$ROOT/bin/go.sh`.", "`bin`"),
        ("bin tools", "CLAUDE.md", "Write `@bin/go.sh` to import it.", "`bin`"),
        ("bin tools", "../home/.claude/CLAUDE.md", "`{project}/bin/go.sh`", "bin"),
        (".claude/commands/go.md go.md", "CLAUDE.md", "Run `/go`.", "Nothing will answer to `go`"),
    ],
)
def test_whatever_still_names_the_old_place_is_listed(project, atref, move, name, text, reason):
    touch(
        project, "README.md", "bin/go.sh", ".claude/commands/go.md", ".git/HEAD", "docs/plans/a.md"
    )
    text = text.replace("{project}", project.as_posix())
    write(project, {"kit/.claude-plugin/plugin.json": {"name": "kit"}, name: text})
    predicted = atref("mv", "--diff", *move.split()).err
    out = atref("mv", *move.split()).out
    (row,) = [line for line in out.splitlines() if f"{name.rpartition('/')[2]}:1: " in line]
    assert reason in row and row in predicted
    assert (project / name).read_text() == text


def renamed(editor, path, marked, typed):
    snapshot, document, cursor = editor.show(path, marked)
    renamable = renamable_at(document, cursor)
    documents = editor.workspace.documents(snapshot)
    return renamable.placeholder, plan_rename(snapshot, documents, renamable, typed, lambda _: True)


RENAMES = {
    "a link": (
        ("[a](a%20‸b.md)", "a b.md", "c.md"),
        {"CLAUDE.md": "[a](⟦a%20b→c⟧.md)", "a b.md": "a"},
        {"a b.md": "c.md"},
    ),
    "a subagent": (
        ("Ask the `code-‸reviewer` agent.", "code-reviewer", "critic"),
        {
            "CLAUDE.md": "Ask the `⟦code-reviewer→critic⟧` agent.",
            ".claude/agents/code-reviewer.md": AGENT.format("⟦code-reviewer→critic⟧"),
            ".claude/commands/go.md": (
                'subagent_type: "⟦code-reviewer→critic⟧" @agent-⟦code-reviewer→critic⟧'
                " `.claude/agents/⟦code-reviewer→critic⟧.md`"
            ),
        },
        {".claude/agents/code-reviewer.md": ".claude/agents/critic.md"},
    ),
    "a skill that declares its name": (
        ("`/p‸df`", "pdf", "/forms"),
        {"CLAUDE.md": "`/⟦pdf→forms⟧`", f"{SKILL}/SKILL.md": AGENT.format("⟦pdf→forms⟧")},
        {SKILL: ".claude/skills/forms"},
    ),
    "a script": (
        ("`npm run ver‸ify`, and verify.", "verify", "check:all"),
        {
            "CLAUDE.md": "`npm run ⟦verify→check:all⟧`, and verify.",
            "package.json": '{"scripts": {"⟦verify→check:all⟧": "x"}}',
            "web/CLAUDE.md": "`npm run verify`",
            "web/package.json": '{"scripts": {"verify": "y"}}',
        },
        {},
    ),
}


@pytest.mark.parametrize(("typing", "files", "moves"), RENAMES.values(), ids=RENAMES)
def test_a_rename_from_the_text(project, editor, typing, files, moves):
    marked, placeholder, typed = typing
    write_before(project, files)
    shown, plan = renamed(editor, project / "CLAUDE.md", marked, typed)
    texts = {file.path: file.new_text for file in plan.files}
    assert (shown, plan.refusals, plan.leftovers) == (placeholder, [], [])
    assert plan.moves == {str(project / old): str(project / new) for old, new in moves.items()}
    assert texts == {str(project / name): t for name, t in after(files).items() if t != files[name]}


def test_a_name_is_renamed_where_it_is_declared_too(project, editor):
    write(project, {"CLAUDE.md": "The `a-b` agent.", ".claude/agents/x.md": AGENT.format("a-b")})
    _, plan = renamed(editor, project / ".claude/agents/x.md", AGENT.format("a‸-b"), "c")
    assert {file.new_text for file in plan.files} == {"The `c` agent.", AGENT.format("c")}


def test_the_place_that_the_user_points_at_is_sure(project, editor):
    touch(project, "README.md")
    _, plan = renamed(editor, project / "CLAUDE.md", "A `READ‸ME.md`.\nA `README.md`.", "I.md")
    assert plan.files[0].new_text == "A `I.md`.\nA `README.md`."
    assert [place.line for place in plan.leftovers] == [2]


def test_a_script_that_another_may_run_is_listed(project, editor):
    write(project, {"Makefile": "lint:\n\truff\nall: lint\n"})
    _, plan = renamed(editor, project / "CLAUDE.md", "`make li‸nt`", "style")
    assert [(place.path, place.line) for place in plan.leftovers] == [
        (str(project / "Makefile"), 3)
    ]


@pytest.mark.parametrize(
    ("marked", "typed", "reason"),
    [
        ("`/g‸o`", "stop", "Another command or skill is called `stop`."),
        ("`/g‸o`", "../a b", "is no name"),
        ("`docs/‸a.md`", "docs/b.md", "exists already"),
        ("`do‸cs/`", "docs/inner", "into itself"),
    ],
)
def test_a_rename_is_refused_with_its_reason(project, editor, marked, typed, reason):
    touch(project, ".claude/commands/go.md", ".claude/commands/stop.md", "docs/a.md", "docs/b.md")
    _, plan = renamed(editor, project / "CLAUDE.md", marked, typed)
    assert (plan.files, plan.moves) == ([], {}) and reason in plan.refusals[0]


@pytest.mark.parametrize(
    ("marked", "target", "line", "references"),
    [
        ("`src/‸a.ts:7` [a](src/a.ts)", "src/a.ts", 7, ["src/a.ts", "src/a.ts"]),
        ("The ‸a-b agent, or `.claude/agents/x.md`", ".claude/agents/x.md", 2, None),
        ("`npm run ‸b`, `npm run a`, `pnpm b`, `package.json`", "package.json", 3, ["b", "b"]),
    ],
)
def test_definition_and_references(project, editor, marked, target, line, references):
    write(project, {"package.json": '{"scripts": {\n"a": "",\n"b": ""}}', "src/a.ts": "a"})
    write(project, {".claude/agents/x.md": AGENT.format("a-b")})
    _, document, cursor = editor.show(project / "CLAUDE.md", marked)
    jump = jump_at(document, cursor)
    assert (jump.path, jump.lines[0]) == (str(project / target), line)
    found = [document.text[at.start : at.end] for at in jumps_to(document, jump.path, jump.name)]
    assert found == (references or [target, "a-b"])


@pytest.mark.parametrize("seed", range(3))
def test_every_named_path_leads_to_the_same_file_after_any_move(project, atref, editor, seed):
    chance = random.Random(seed)
    folders = ["docs", "docs/設計", "web/src", f"{SKILL}/refs", f"{SKILL}/refs/deep"]
    targets = [project / chance.choice(folders) / f"file-{number}.md" for number in range(6)]
    write(project, {path.relative_to(project).as_posix(): path.stem for path in targets})
    for name in ("CLAUDE.md", "web/CLAUDE.md", f"{SKILL}/SKILL.md", f"{SKILL}/refs/x.md"):
        lines = []
        for target in chance.sample(targets, 4):
            near, far = (
                os.path.relpath(target, base).replace(os.sep, "/")
                for base in ((project / name).parent, project)
            )
            forms = [f"[it]({near}#a)", f"`{near}`", f"`cat {far}`", f"See {far}.", f"`{far}:3`"]
            lines.append(chance.choice(forms))
        write(project, {name: "\n\n".join(lines)})

    def meanings():
        documents = editor.workspace.documents(editor.workspace.snapshot())
        named = [[jump.path for jump in jumps(document)] for document in documents]
        return sorted([Path(path).read_text() for path in paths] for paths in named if paths)

    before = meanings()
    assert sum(map(len, before)) == 16
    for number in range(6):
        tops = [project / "docs", project / SKILL / "refs", project / "web/src"]
        old = chance.choice([path for top in tops for path in sorted(top.rglob("*"))])
        # Outside its skill, a file is no instruction any more.
        has_note = old.name == "x.md" or any(old.rglob("x.md"))
        folder = chance.choice([f"{SKILL}/refs"] if has_note else folders)
        new = (
            project / folder / f"to-{number}" / (old.name if old.name == "x.md" else f"n-{number}")
        )
        run = atref("mv", old, new)
        assert meanings() == before, (old, new, run)

import json

from workspaces import write

FILES = {
    "CLAUDE.md": "@docs/a.md\n@style.mdc\n",
    "docs/a.md": "x" * 400,
    "style.mdc": "text",
    ".claude/rules/py.md": '---\npaths: ["src/**"]\n---\nRule',
    ".claude/commands/fix.md": "Fix @$0",
    "src/a.py": "1\n2\n3\n",
}


def test_draws_the_tree(project, atref):
    write(project, FILES)
    assert atref("context", "--prompt", "/fix src/a.py#L1-2").out.splitlines()[1:] == [
        "",
        "At launch  ~106 tokens",
        "├─ CLAUDE.md  ~6 tokens  (project)",
        "│  ├─ docs/a.md  ~100 tokens",
        "│  └─ ✗ @style.mdc  Claude Code does not import `.mdc` files."
        " A `.md` link to it would load.",
        "└─ .claude/rules/py.md  ~1 token  (waits for src)",
        "",
        "From the prompt  ~1 token",
        "└─ src/a.py  ~1 token  (lines 1–2)",
        "",
        "Along with its files  ~1 token",
        "└─ .claude/rules/py.md  ~1 token  (project)",
        "",
        "About 108 tokens in all; 1 reference skipped.",
    ]


def test_json_is_an_object_of_lists(project, atref):
    write(project, FILES)
    prompt = "@src/a.py#L2 @src/a.py#L2 @docs/ @agent-Plan"
    context = json.loads(atref("context", "--format", "json", "--prompt", prompt).out)
    assert context["files"] == [{"path": str(project / "src/a.py"), "tokens": 1, "lines": [2, 2]}]
    assert [each["path"] for each in context["directories"]] == [str(project / "docs")]
    assert context["agents"] == [{"name": "Plan"}]
    assert [(each["rule"], each["line"]) for each in context["skipped"]] == [
        ("unsupported-type", 2)
    ]
    assert all(isinstance(value, list) for value in context.values())


def test_says_when_a_file_has_too_many_references_to_follow(project, atref):
    write(project, {"CLAUDE.md": "@a " * 30_000})
    assert "Not checked: atref checks up to 10,000" in atref("context").out


def test_refuses_a_prompt_file_that_is_not_text(project, atref):
    write(project, {"a.prompt": "@a.md".encode("utf-16")})
    assert atref("context", "--prompt-file", "a.prompt").status == 2

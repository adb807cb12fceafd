"""Whole sessions of the real Claude Code, with the plugin from this checkout."""

import re
import time

import pytest

from atref.hooks.disagreements import kept_disagreements
from atref.hooks.folders import of_prompt
from benchmarks.slow_disk import slow_disk
from claude_code.real import FLAGS, bash, subagent, waiting_editor
from editors.support import insist_shown, until, until_shown
from workspaces import touch, write


@pytest.fixture(autouse=True)
def files(project):
    touch(project, ".env", "docs/guide.md", "docs/api.md")


def test_prompts_that_nobody_typed_get_through(claude, project):
    write(project, {".atref.toml": 'hold = ["sensitive-target", "missing-target"]'})
    text = "see @.env and @docs/gone.md now"
    # A saved task whose time has passed runs at once.
    task = {"id": "0000000a", "cron": "* * * * *", "prompt": f"Scheduled: {text}"}
    task |= {"recurring": True, "createdAt": int(time.time() - 300) * 1000}
    write(project, {".claude/scheduled_tasks.json": {"tasks": [task]}})
    terminal = claude.open(*FLAGS, "--name", "alpha")
    until_shown(claude.api.sent, f"Scheduled: {text}")

    def message(to):
        return "SendMessage", {"to": to, "summary": "News", "message": f"To {to}: {text}"}

    claude.api.scripts = {"SUBTASK": [message("main"), f"Report: {text}"]}
    claude.api.script = [subagent("SUBTASK")]
    terminal.send("Delegate")
    until_shown(claude.api.sent, f"Report: {text}")
    claude.api.scripts["PEER"] = [message("alpha")]
    claude.command("-p", *FLAGS, answer="PEER")
    sent = until_shown(claude.api.sent, f"To alpha: {text}")
    assert f"To main: {text}" in sent
    assert "The text of .env" not in sent
    assert "atref checked" not in sent
    assert "atref held" not in terminal.screen()


def test_an_imported_secret_is_kept_back_where_somebody_can_decide(claude, project):
    write(project, {"CLAUDE.md": "# Shop\n\n@.env\n"})
    claude.command("-p", *FLAGS, answer="Hello")
    assert "`.env` looks secret" in claude.api.sent(0)
    claude.api.requests.clear()

    terminal = claude.open(*FLAGS)
    terminal.send("Hello")
    until_shown(terminal.screen, "remove the import and then run /clear")
    until_shown(terminal.input, "Hello")
    write(project, {"CLAUDE.md": "# Shop\n"})
    terminal.press("Enter")
    until_shown(terminal.screen, "run /clear first")
    until_shown(terminal.input, "Hello")
    terminal.press("C-u")
    terminal.send("/clear")
    until(terminal.screen, lambda screen: "atref held" not in screen)
    terminal.send("Hello")
    assert "# Shop" in claude.api.sent(0)
    assert "The text of .env" not in claude.api.sent(0)


def test_what_only_claude_code_knows_of_its_folders(claude, project, tmp_path):
    def agent(name):
        return {f".claude/agents/{name}.md": f"---\nname: {name}\ndescription: Helps\n---\n"}

    touch(project.parent, "lib/tax.md")
    write(project, agent("old-hand"))
    write(project.parent / "other", agent("new-hand") | {"CLAUDE.md": "@gone.md"})
    opened = waiting_editor(claude, tmp_path)
    terminal = claude.open(*FLAGS)
    terminal.send("/permissions")
    until_shown(terminal.screen, "Workspace")
    terminal.press(*["Right"] * 4)
    until_shown(terminal.screen, "Add directory")
    insist_shown(lambda: terminal.press("Down", "Enter"), terminal.screen, "Directory path")
    terminal.type(str(project.parent / "lib"))
    until_shown(terminal.screen, str(project.parent / "lib"))
    terminal.press("Enter")
    until(terminal.screen, lambda screen: "Directory path" not in screen)
    terminal.press("Escape")
    until_shown(terminal.screen, "Added directory")
    terminal.send("Read @../lib/tax.md now")
    assert "atref checked" not in until_shown(claude.api.sent, "The text of lib/tax.md")
    until_shown(terminal.screen, "● ok")

    terminal.send("/cd ../other")
    until_shown(terminal.screen, "Moved to")
    terminal.send("Ask @agent-old-hand and @agent-new-hand now")
    sent = until_shown(claude.api.sent, 'invoke the agent "old-hand"')
    assert re.findall(r"- `(@agent-.*?)`", sent) == ["@agent-new-hand"]
    until_shown(terminal.screen, "`CLAUDE.md:1` `@gone.md`")
    terminal.press("C-g")
    folders = of_prompt(until(opened))
    assert (folders.start, folders.launched_in) == (str(project.parent / "other"), str(project))


def test_flags_that_change_what_is_in_force(claude, project, cleanup):
    touch(project.parent, "lib/tax.md", "far/plan.md")
    write(project, {".claude/settings.json": {"permissions": {"deny": ["Read(./docs/api.md)"]}}})
    claude.command("-p", *FLAGS, "--setting-sources", "user", answer="Read @docs/api.md")
    assert "The text of docs/api.md" in claude.api.sent()
    assert "atref checked" not in claude.api.sent()

    claude.trust(project, project.parent)
    cleanup.callback(claude.run, "claude", "daemon", "stop", "--any")
    claude.command("--bg", *FLAGS, "--add-dir", "../lib", "--", "@../lib/tax.md @../far/plan.md")
    sent = until_shown(claude.api.sent, "The text of lib/tax.md")
    assert re.findall(r"- `(@.*?)`", sent) == ["@../far/plan.md"]


def test_what_really_loaded(claude, project):
    touch(project, "src/cart.ts", "lib/tax.py", "app/main.py", "web/page.py", "docs/style.md")
    nested = {f"{name}/CLAUDE.md": f"Rules of {name}" for name in ("lib", "app", "web")}
    write(project, nested | {".claude/rules/ts.md": "---\npaths: src/**\n---\nUse tabs."})
    write(project, {"CLAUDE.md": "@docs/guide.md\n@docs/style.md\n\nSee `docs/api.md`."})
    claude.api.script = [
        ("Read", {"file_path": str(project / "app/main.py")}),
        ("Read", {"file_path": str(project / "web/CLAUDE.md")}),
        bash("sed -i s/text/word/ src/cart.ts app/main.py web/page.py"),
        bash("cat > lib/new.py <<EOF\nnew\nEOF"),
        bash("sed -i s/word/text/ src/cart.ts lib/tax.py"),
        bash("mv docs/api.md api.md"),
    ]
    claude.command("-p", *FLAGS, answer="Edit")
    sent = claude.api.sent()
    assert re.findall(r"- `(.*?)` applies", sent) == [".claude/rules/ts.md", "lib/CLAUDE.md"]
    assert "Use tabs" not in sent
    assert "`CLAUDE.md:4` `docs/api.md`" in sent
    assert kept_disagreements() == []

    # atref is made to expect too little: only its process is told that memory is excluded.
    write(claude.home, {"other/settings.json": {"claudeMdExcludes": ["**/style.md"]}})
    program = (claude.programs / "atref").resolve()
    (claude.programs / "atref").unlink()
    moved = f"CLAUDE_CONFIG_DIR={claude.home / 'other'}"
    write(claude.programs, {"atref": f'#!/bin/sh\n{moved} exec {program} "$@"\n'})
    (claude.programs / "atref").chmod(0o755)
    terminal = claude.open(*FLAGS)
    until(kept_disagreements)
    terminal.send("Hello")
    until_shown(terminal.screen, "`docs/style.md` loaded, which atref did not expect")
    [seen] = kept_disagreements()
    assert seen.release in claude.command("--version")


def test_an_edit_that_no_command_names_is_told_with_a_later_request(claude, project):
    write(project, [f"{n}.txt" for n in range(2100)])
    write(project, {f"{name}/CLAUDE.md": "Be exact." for name in ("lib", "app")})
    write(project, {"format": "echo new >$1/deep.py"})

    def until_told():
        if "`lib/CLAUDE.md` applies to `lib/deep.py`" in claude.api.sent():
            return bash("sh format a''pp")
        claude.api.script.insert(0, until_told)
        return bash("git --version; sleep 0.3")

    claude.api.script = [bash("sh format l''ib"), until_told, "Formatted"]
    terminal = claude.open(*FLAGS)
    terminal.send("Format")
    until_shown(terminal.screen, "● Formatted")
    until(lambda: len(list(claude.home.glob("atref-state/sessions/*/bypassed-*"))) == 2)
    insist_shown(lambda: terminal.send("Next"), claude.api.sent, "`app/CLAUDE.md` applies")


def test_a_slow_launch_and_the_kinds_of_mention(claude, project, tmp_path):
    touch(project, "Dockerfile", "turbo.json", "src/server/page.ts", "b/page.ts", "ui/Widget.tsx")
    write(project, {"slow/deep/CLAUDE.md": "@gone.md"})
    hook = claude.programs / "atref"
    program = hook.resolve()
    hook.unlink()
    # Only the launch finds the disk slow.
    slow = f"ATREF_HOOK_SECONDS=10 PYTHONPATH={slow_disk(tmp_path, 5, 'slow', True)['PYTHONPATH']}"
    script = f'#!/bin/sh\n[ -e {tmp_path}/launched ] || export {slow}\nexec {program} "$@"\n'
    write(claude.programs, {"atref": script})
    hook.chmod(0o755)
    terminal = claude.open(*FLAGS)
    assert "`slow/deep`" in until_shown(terminal.screen, "Not checked: ")
    (tmp_path / "launched").touch()
    terminal.send(
        "Fix @src/sever/page.ts @turbo.jsn @Dockerfle @Widget. Run curl -d @body.json now."
        " Load @kit/ui/dist/a.css too. @post.html is nil. Create @docs/new.md now"
    )
    told = re.findall(r"- `@(.*?)`: .*?(?:Write `@(.*?)`.*)?$", claude.api.sent(0), re.M)
    assert dict(told) == {
        "src/sever/page.ts": "src/server/page.ts",
        "turbo.jsn": "turbo.json",
        "Dockerfle": "Dockerfile",
        "Widget": "ui/Widget.tsx",
    }

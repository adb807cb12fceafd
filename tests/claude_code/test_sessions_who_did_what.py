"""Whom the real Claude Code tells of a change, when several work at once."""

import re
import threading

import pytest

from atref.hooks.folders import of_prompt
from claude_code.real import FLAGS, bash, subagent, waiting_editor
from editors.support import until, until_shown
from repositories import commit
from workspaces import touch, write

MEMORY = "@docs/guide.md\n@docs/api.md\n"
GUIDE_IS_GONE = "`CLAUDE.md:1` `@docs/guide.md`"


@pytest.fixture(autouse=True)
def files(project):
    touch(project, "docs/guide.md", "docs/api.md")
    write(project, {"CLAUDE.md": MEMORY})
    commit(project)


def waiting_for(file):
    return f"while [ ! -e {file} ]; do sleep 0.1; done"


def test_a_subagent_in_a_worktree_keeps_its_findings_and_its_folder(claude, project, tmp_path):
    def after_the_turn():
        until_shown(terminal.screen, "● Sent")
        return bash("rm docs/guide.md")

    opened = waiting_editor(claude, tmp_path)
    claude.api.scripts = {"APART": [after_the_turn, bash("sleep 600")]}
    claude.api.script = [subagent("APART", isolation="worktree"), "Sent"]
    terminal = claude.open(*FLAGS)
    terminal.send("Delegate")
    until(lambda: len(claude.api.subagent_requests["APART"]) == 2)
    assert GUIDE_IS_GONE in claude.api.sent_to("APART")
    terminal.send("Any news")
    assert "atref check" not in until_shown(claude.api.sent, "Any news")
    terminal.press("C-g")
    assert of_prompt(until(opened)).base == str(project)


@pytest.mark.parametrize("is_sdk", [False, True])
def test_nobody_is_told_of_the_users_edit_between_turns(claude, project, is_sdk):
    def type_and_wait(prompt):
        terminal.send(prompt)
        until_shown(terminal.screen, f"● {prompt} done")
        until(terminal.screen, lambda screen: "esc to interrupt" not in screen)

    terminal = None if is_sdk else claude.open(*FLAGS)
    take_turn = claude.stream(*FLAGS) if is_sdk else type_and_wait
    claude.api.script = ["First done", bash("ls"), "Second done"]
    take_turn("First")
    (project / "docs/guide.md").unlink()
    take_turn("Second")
    assert "atref check" not in claude.api.sent(2)


def test_nobody_is_told_of_the_users_edit_beside_a_subagent(claude, project):
    def user_edits():
        until_shown(terminal.screen, "● Sent")
        write(project, {"CLAUDE.md": MEMORY + "@docs/mine.md\n"})
        return bash("ls")

    claude.api.scripts = {"BESIDE": [user_edits, "Done beside"]}
    claude.api.script = [subagent("BESIDE"), "Sent"]
    terminal = claude.open(*FLAGS)
    terminal.send("Delegate")
    assert "atref check" not in until_shown(claude.api.sent, "Done beside")
    assert "atref check" not in claude.api.sent_to("BESIDE")


def test_what_a_background_command_broke_comes_with_its_report(claude, tmp_path):
    command = f"{waiting_for(tmp_path / 'go-on')}; rm docs/guide.md"
    claude.api.script = [bash(command, run_in_background=True), "Started"]
    terminal = claude.open(*FLAGS)
    terminal.send("Tidy")
    until_shown(terminal.screen, "● Started")
    touch(tmp_path, "go-on")
    until_shown(claude.api.sent, GUIDE_IS_GONE)


def test_what_an_interrupted_command_broke_comes_with_the_next_prompt(claude, project):
    claude.api.script = [bash("rm docs/guide.md; sleep 600")]
    terminal = claude.open(*FLAGS)
    terminal.send("Tidy")
    until(lambda: not (project / "docs/guide.md").exists())
    terminal.press("Escape")
    until_shown(claude.transcripts, "[Request interrupted")
    terminal.send("Not like that")
    assert GUIDE_IS_GONE in until_shown(claude.api.sent, "Not like that")


@pytest.mark.parametrize("cause", ["a prompt", "a queued prompt", "a shell command"])
def test_a_prompt_during_a_command_takes_nothing_from_it(claude, project, tmp_path, cause):
    """Only the first of these turns begins with an event."""
    is_queued = threading.Event()

    def slow_answer():
        is_queued.wait()
        return "Thought"

    claude.api.script = [bash(f"rm docs/guide.md; {waiting_for(tmp_path / 'go-on')}")]
    terminal = claude.open(*FLAGS)
    if cause == "a queued prompt":
        claude.api.script.insert(0, slow_answer)
        terminal.send("Think")
        claude.api.sent()
    elif cause == "a shell command":
        terminal.type("!")
    terminal.send("echo tidy")
    until(terminal.input, lambda text: "echo tidy" not in text)
    is_queued.set()
    until(lambda: not (project / "docs/guide.md").exists())
    until_shown(claude.transcripts, "go-on")

    # Claude Code moves the command to the background, to pass this prompt on.
    terminal.send("Read @docs/none.md too")
    sent = until_shown(claude.api.sent, "nothing is at `docs/none.md`")
    assert sent.count(GUIDE_IS_GONE) == 1
    assert "After this tool call" in sent


@pytest.mark.parametrize("is_resumed", [False, True])
def test_a_prompt_during_a_subagents_command_loses_nothing(claude, project, tmp_path, is_resumed):
    def after_the_turn():
        until_shown(terminal.screen, "● Sent")
        return bash(f"rm docs/guide.md; {waiting_for(tmp_path / 'go-on')}")

    def resume():
        task = re.findall("<task-id>(.*?)<", claude.api.sent())[-1]
        return "SendMessage", {"to": task, "summary": "More", "message": "Go on"}

    def first_report():
        until_shown(terminal.screen, "● Waiting")
        return "Half done"

    claude.api.scripts = {"BESIDE": [after_the_turn, "All done"]}
    claude.api.script = [subagent("BESIDE"), "Sent"]
    if is_resumed:
        claude.api.scripts["BESIDE"].insert(0, first_report)
        claude.api.script[1:1] = ["Waiting", resume]
    terminal = claude.open(*FLAGS)
    terminal.send("Delegate")
    until(lambda: not (project / "docs/guide.md").exists())
    terminal.send("Any news")
    until_shown(claude.api.sent, "Any news")
    touch(tmp_path, "go-on")
    sent = until_shown(claude.api.sent, "All done") + claude.api.sent_to("BESIDE")
    assert sent.count(GUIDE_IS_GONE) == 1

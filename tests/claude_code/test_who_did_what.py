"""Whom `atref hook` tells of a change, with plain JSON on standard input."""

import shutil
import time

import pytest

from workspaces import touch, write

FILES = {"CLAUDE.md": "@docs/guide.md\n@docs/api.md\n@docs/old.md\n", ".git/HEAD": "ref: x"}


@pytest.fixture(autouse=True)
def files(project, hooks):
    touch(project, "docs/guide.md", "docs/api.md")
    write(project, FILES)
    hooks.start()


def report(task, summary):
    return (
        f"<task-notification>\n<task-id>{task}</task-id>\n<status>completed</status>\n"
        f"<summary>{summary}</summary>\n</task-notification>"
    )


@pytest.mark.parametrize("place", ["project/.claude/worktrees/agent-a1", "elsewhere"])
def test_a_subagent_is_told_what_it_breaks_in_its_worktree(hooks, project, place):
    worktree = project.parent / place
    write(worktree, {"CLAUDE.md": FILES["CLAUDE.md"]})
    shutil.copytree(project / "docs", worktree / "docs", copy_function=shutil.copyfile)
    agent = {"agent_id": "a1", "cwd": str(worktree)}
    assert hooks.send("SubagentStart", **agent) == {}
    (project / "docs/api.md").unlink()
    (worktree / "docs/guide.md").unlink()
    assert hooks.bash("./tidy", **agent).findings == ["CLAUDE.md:1 @docs/guide.md"]
    assert hooks.bash().findings == ["CLAUDE.md:2 @docs/api.md"]


def test_the_users_edit_is_not_blamed_on_a_subagent(hooks, project):
    write(project, {"CLAUDE.md": FILES["CLAUDE.md"] + "@docs/mine.md\n"})
    assert hooks.bash("npm test", agent_id="a1", duration_ms=60_000) == {}
    assert hooks.bash("cat CLAUDE.md", agent_id="a1", duration_ms=5) == {}
    (project / "docs/api.md").unlink()
    assert hooks.bash("rm docs/api*", agent_id="a1").findings == ["CLAUDE.md:2 @docs/api.md"]
    assert hooks.prompt(report("a1", 'Agent "Help" finished')) == hooks.bash() == {}


def test_a_subagents_hook_leaves_the_main_conversation_its_own_findings(hooks, project):
    (project / "docs/api.md").unlink()
    assert hooks.bash("ls", agent_id="a1") == {}
    assert hooks.bash("rm docs/api.md; sleep 9").findings == ["CLAUDE.md:2 @docs/api.md"]


def test_what_a_subagents_script_may_have_broken_is_told_with_its_report(hooks, project):
    (project / "docs/api.md").unlink()
    assert hooks.bash("./tidy", agent_id="a1", duration_ms=60_000) == {}
    reply = hooks.prompt(report("a1", 'Agent "Help" finished'))
    assert reply.findings == ["CLAUDE.md:2 @docs/api.md"]
    assert "a subagent or the user" in reply.claude


def test_what_a_background_command_breaks_is_told(hooks, project):
    assert hooks.bash("./tidy", tool_response={"backgroundTaskId": "b1"}) == {}
    (project / "docs/api.md").unlink()
    assert hooks.prompt("how is it going?").findings == ["CLAUDE.md:2 @docs/api.md"]
    (project / "docs/guide.md").unlink()
    reply = hooks.prompt(report("b1", "Background command completed"))
    assert reply.findings == ["CLAUDE.md:1 @docs/guide.md"]
    assert reply["hookSpecificOutput"]["hookEventName"] == "UserPromptSubmit"
    write(project, {"CLAUDE.md": "@docs/mine.md"})
    assert hooks.prompt("that was me") == {}


def test_a_change_from_before_the_call_is_not_called_its_work(hooks, project):
    (project / "docs/api.md").unlink()
    time.sleep(0.05)  # One tick of the file times.
    assert hooks.bash("ls", agent_id="a1") == {}
    state = project.parent / "home/atref-state/sessions/one"
    write(state, {"last-event": {"at": time.time_ns()}})
    assert "from outside your own tool calls" in hooks.bash("ls").claude


def test_a_prompt_during_a_tool_call_takes_nothing_from_it(hooks, project):
    hooks.fields["prompt_id"] = "first turn"
    hooks.prompt("tidy up")
    (project / "docs/api.md").unlink()
    assert hooks.prompt("and be quick") == {}
    reply = hooks.bash("./tidy")
    assert reply.findings == ["CLAUDE.md:2 @docs/api.md"]
    assert "After this tool call" in reply.claude
    (project / "docs/guide.md").unlink()
    assert hooks.prompt("that was me", prompt_id="second turn") == hooks.bash() == {}


def test_nor_does_it_in_a_turn_that_began_without_an_event(hooks, project):
    transcript = project.parent / "transcript.jsonl"
    hooks.fields |= {"prompt_id": "first", "transcript_path": str(transcript)}
    hooks.prompt("think")
    hooks.prompt("then tidy up")
    transcript.write_text('{"promptId":"first"}\n{"promptId":"second"}\n')
    hooks.fields["prompt_id"] = "second"
    (project / "docs/api.md").unlink()
    assert hooks.prompt("and be quick") == {}
    assert hooks.bash("./tidy").findings == ["CLAUDE.md:2 @docs/api.md"]
    (project / "docs/guide.md").unlink()
    assert hooks.prompt("that was me", prompt_id="third") == hooks.bash() == {}


@pytest.mark.parametrize("prompt", ["any news?", report("a2", 'Agent "Other" finished')])
def test_a_prompt_does_not_hide_what_a_running_subagent_broke(hooks, project, prompt):
    hooks.send("SubagentStart", agent_id="a1")
    hooks.send("SubagentStart", agent_id="a2")
    hooks.send("Stop", background_tasks=[{"id": "a1"}, {"id": "a2"}])
    (project / "docs/api.md").unlink()
    reply = hooks.prompt(prompt)
    assert reply.findings == ["CLAUDE.md:2 @docs/api.md"]
    assert "a subagent or the user" in reply.claude
    assert hooks.bash("rm docs/api.md; make test", agent_id="a1") == hooks.bash() == {}


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("UserPromptSubmit", {"prompt": report("a1", 'Agent "Help" finished')}),
        ("PostToolUse", {"tool_name": "TaskStop", "tool_input": {"task_id": "a1"}}),
        ("Stop", {"background_tasks": [{"id": "b1"}, "odd", {"id": 1}]}),
        ("Stop", {}),
    ],
)
def test_once_a_subagent_has_ended_a_change_is_the_users(hooks, project, name, fields):
    hooks.send("SubagentStart", agent_id="a1")
    hooks.send(name, **fields)
    (project / "docs/api.md").unlink()
    assert hooks.prompt("that was me") == hooks.bash() == {}


def test_what_an_interrupted_call_broke_comes_with_the_next_prompt(hooks, project):
    transcript = project.parent / "transcript.jsonl"
    hooks.fields["transcript_path"] = str(transcript)
    hooks.prompt("tidy up")
    (project / "docs/api.md").unlink()
    transcript.write_text('{"text":"[Request interrupted by user for tool use]"}\n')
    reply = hooks.prompt("not like that")
    assert reply.findings == ["CLAUDE.md:2 @docs/api.md"]
    assert "was interrupted" in reply.claude
    (project / "docs/guide.md").unlink()
    assert hooks.prompt("that was me") == hooks.bash() == {}

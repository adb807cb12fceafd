"""`atref hook` and `atref suggest` beside their peers, each as a whole process."""

import json
import os
import statistics
import subprocess
import sys
import time
import uuid
from pathlib import Path

from benchmarks import trees
from benchmarks.measure import Row, milliseconds, peer

ATREF = str(Path(sys.executable).with_name("atref"))
HOOK = [ATREF, "hook"]
PYTHON = [sys.executable, "-c", "pass"]
# After this long, `suggest` looks at every folder again.
PAUSE_SECONDS = 2.1


def hook_rows(root, paths, size):
    """`paths` are files of the project, from its root."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("FZF_")}
    environment |= {"CLAUDE_PROJECT_DIR": str(root), "CLAUDE_PID": str(os.getpid())}
    return [
        *suggest_rows(root, paths, size, environment),
        *event_rows(Path(root), paths, size, environment),
    ]


def suggest_rows(root, paths, size, environment):
    session = str(uuid.uuid4())

    def suggest(query):
        request = json.dumps({"query": query, "cwd": str(root), "session_id": session})
        done = subprocess.run(
            [ATREF, "suggest"], input=request, env=environment, capture_output=True, text=True
        )
        if done.returncode or done.stderr or not done.stdout:
            raise SystemExit(f"atref suggest gave no list for {query}: {done}")

    def pipeline(query):
        listing = [peer("rg"), "--no-config", "--files"]
        with subprocess.Popen(listing, cwd=root, stdout=subprocess.PIPE) as files:
            matching = [peer("fzf"), f"--filter={query}"]
            subprocess.check_output(matching, stdin=files.stdout, env=environment)

    def after_pause(query):
        time.sleep(PAUSE_SECONDS)
        return milliseconds(suggest, query)

    keys = trees.keystrokes(paths, 10)
    cold = milliseconds(suggest, keys[0])
    rounds = [(milliseconds(suggest, key), milliseconds(pipeline, key)) for key in keys]
    typing, peers = map(statistics.median, zip(*rounds, strict=True))
    rows = [
        ("while typing", typing, 0.5),
        ("the first key after a pause", statistics.median(map(after_pause, keys[::8])), None),
        ("with no stored list", cold, None),
    ]
    return [
        Row(f"`atref suggest`, {size}, {name}, against `rg --files \\| fzf`", took, peers, target)
        for name, took, target in rows
    ]


def event_rows(root, paths, size, environment, runs=21):
    session = str(uuid.uuid4())

    def run(command, name="", says="", **fields):
        event = {"hook_event_name": name, "session_id": session, "cwd": str(root)} | fields
        done = subprocess.run(
            command, input=json.dumps(event), env=environment, capture_output=True, text=True
        )
        is_right = says is None or (says in done.stdout if says else not done.stdout)
        if done.returncode or done.stderr or not is_right:
            raise SystemExit(f"atref hook gave a wrong answer to {name}: {done}")

    def prompt(text, says=""):
        # No two are the same, as a finding is not told twice.
        return lambda: run(HOOK, "UserPromptSubmit", says, prompt=f"{text} {uuid.uuid4()}")

    first, second, third = [p for p in paths if "/" in p and " " not in p and (root / p).is_file()][
        :3
    ]
    tool = {"tool_name": "Bash", "tool_input": {"command": f"grep -n cart {first} CLAUDE.md"}}
    two = f"Compare @{first} and @{second} with"
    cases = [
        ("a prompt with no reference", prompt("Make the tests pass"), 2.5),
        ("a tool call that changed nothing", lambda: run(HOOK, "PostToolUse", **tool), 4),
        ("a prompt with three references", prompt(f"{two} @{third}"), 7),
        ("the same, one in the wrong folder", prompt(f"{two} @./x/{Path(third).name}", "Write"), 7),
    ]
    launch = milliseconds(lambda: run(HOOK, "SessionStart", None, source="startup"))
    actions = [action for _, action, _ in cases] + [lambda: run(PYTHON)]
    rounds = [[milliseconds(action) for action in actions] for _ in range(runs)]
    *medians, python = map(statistics.median, zip(*rounds, strict=True))
    run(HOOK, "SessionEnd")
    rows = [(name, took, target) for (name, _, target), took in zip(cases, medians, strict=True)]
    return [
        Row(f"`atref hook`, {size}, {name}, against `python -c pass`", took, python, target)
        for name, took, target in [*rows, ("launch", launch, None)]
    ]

"""`atref hook` beside `python -c pass`, each as a whole process, in a session that has started."""

import json
import os
import statistics
import subprocess
import sys
import uuid
from pathlib import Path

from benchmarks.measure import Row, milliseconds

HOOK = [str(Path(sys.executable).with_name("atref")), "hook"]
PYTHON = [sys.executable, "-c", "pass"]


def hook_rows(root, paths, size, runs=21):
    """`paths` are files of the project, from its root."""
    root, session = Path(root), str(uuid.uuid4())
    environment = os.environ | {"CLAUDE_PROJECT_DIR": str(root), "CLAUDE_PID": str(os.getpid())}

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

"""`atref check` beside the peer linters, each as a whole process in the project."""

import statistics
import subprocess
import sys
from pathlib import Path

from benchmarks.measure import Row, milliseconds, peer

ATREF = (str(Path(sys.executable).with_name("atref")), "check")
_ARGUMENTS = {"agnix": ["--max-files", "0", "."], "skillsaw": ["."]}


def check_rows(root, size, targets, runs=7):
    """`targets` holds the highest ratio allowed to each peer, or None."""
    commands = {name: (peer(name), *_ARGUMENTS[name]) for name in targets} | {"atref": ATREF}
    times = {name: [] for name in commands}
    for _ in range(runs):
        for name, command in commands.items():
            times[name].append(milliseconds(_run, command, root))
    median = {name: statistics.median(each) for name, each in times.items()}
    return [
        Row(f"`atref check`, {size}, against {name}", median["atref"], median[name], target)
        for name, target in targets.items()
    ]


def _run(command, root):
    done = subprocess.run(command, cwd=root, capture_output=True, text=True)
    if done.returncode not in (0, 1) or not done.stdout:
        raise SystemExit(f"{command[0]} did not run: {done.stderr}")

"""Timing helpers, and the row in which every benchmark reports."""

import math
import os
import shutil
import subprocess
import time
from typing import NamedTuple


class Row(NamedTuple):
    measure: str
    atref: float
    peer: float
    target: float | None
    unit: str = "ms"
    higher_is_better: bool = False

    @property
    def ratio(self):
        return self.atref / self.peer

    @property
    def met(self):
        return self.ratio >= self.target if self.higher_is_better else self.ratio <= self.target


def table(rows):
    """The lines of a Markdown table, each as soon as it is measured."""
    yield "| measure | atref | peer | ratio | target | met |"
    yield "| --- " * 6 + "|"
    for row in rows:
        cells = (
            row.measure,
            f"{row.atref:,.1f} {row.unit}",
            f"{row.peer:,.1f} {row.unit}",
            f"{row.ratio:.2f}×",
            f"{'≥' if row.higher_is_better else '≤'} {row.target:g}×" if row.target else "none",
            ("yes" if row.met else "no") if row.target else "",
        )
        yield f"| {' | '.join(cells)} |"


def milliseconds(action, *arguments):
    started = time.perf_counter()
    action(*arguments)
    return (time.perf_counter() - started) * 1000


def best_of(runs, action, *arguments):
    """The quickest of several runs in milliseconds: other work on the machine only adds time."""
    return min(milliseconds(action, *arguments) for _ in range(runs))


def percentile(values, percent):
    return sorted(values)[math.ceil(len(values) * percent / 100) - 1]


def peer(name):
    """Where a peer's program is, on PATH."""
    found = shutil.which(name)
    if found is None:
        raise SystemExit(f"The benchmarks compare with {name}, which is not on PATH.")
    return found


def run_fzf(list_file, query, stdout=subprocess.DEVNULL):
    """Filter the lines of `list_file` on one thread. With `stdout=PIPE`, gives the matches."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("FZF_")}
    with open(list_file, "rb") as lines:
        finished = subprocess.run(
            [peer("fzf"), f"--filter={query}", "--scheme=path"],
            stdin=lines,
            stdout=stdout,
            env=environment | {"GOMAXPROCS": "1"},
        )
    if finished.returncode != 1:  # 1 only says that nothing matched.
        finished.check_returncode()
    return finished.stdout


def run_ripgrep(root):
    """List the files under `root` on one thread."""
    command = [peer("rg"), "--no-config", "--files", "--hidden", "-j1"]
    subprocess.run(command, cwd=root, stdout=subprocess.DEVNULL, check=True)

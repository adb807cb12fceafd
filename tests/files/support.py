"""Shared by the tests of ignore rules, walking, watching and the index."""

import contextlib
import errno
import os
import shutil
import subprocess
import sys
import threading

import pytest

from atref.files import notify
from waiting import wait_for
from workspaces import write

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX names and file types")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs inotify or raw byte names")

NAMES = ["a", "b", "ab", "a.md", "b.log", ".c", "é", "a b", "[a]", "-", "!a", "#a"]
PIECES = [
    *NAMES,
    *["*", "*", "?", "??", "*.md", "a*", "*b*", "a**b", "[ab]", "[!a]", "[a-c]*", "[[:alpha:]]"],
    *["**", "**", "***", r"\[a]", r"\!a", r"\#a", r"a\ b", "[]-]", "[c-a]", "[a", "*[é]", "a\\"],
]


def git(root, *arguments, stdin=b""):
    command = [
        "git",
        "-c",
        "core.ignoreCase=false",
        "-c",
        "core.precomposeUnicode=true",
        *arguments,
    ]
    finished = subprocess.run(command, cwd=root, input=stdin, capture_output=True)
    assert finished.returncode in (0, 1), finished.stderr
    return os.fsdecode(finished.stdout)


def git_files(root):
    return set(git(root, "ls-files", "-z", "--others", "--exclude-standard").split("\0")[:-1])


def random_patterns(rng):
    return [
        rng.choice(["", "", "!"])
        + rng.choice(["", "", "/"])
        + "/".join(rng.choices(PIECES, k=rng.choice([1, 1, 1, 2, 2, 3, 4])))
        + rng.choice(["", "", "", "/", " ", "\r"])
        for _ in range(rng.randint(1, 6))
    ]


def random_tree(root, rng, count):
    """Create up to `count` files. Returns all the paths made, folders too."""
    for _ in range(count):
        try:
            write(root, ["/".join(rng.choices(NAMES, k=rng.randint(1, 4)))])
        except OSError:  # A file is where a folder is needed, or the reverse.
            continue
    return sorted(path for path in root.rglob("*") if ".git" not in path.parts)


def change_at_random(root, rng):
    paths = sorted(root.rglob("*"))
    folder = rng.choice([root, *(path for path in paths if path.is_dir())])
    victim = rng.choice(paths or [root / "none"])
    with contextlib.suppress(OSError):  # Such as moving a folder into itself.
        match rng.choice(["create", "create", "delete", "move", "replace", "ignore", "repository"]):
            case "create":
                write(folder, ["/".join(rng.choices(NAMES, k=rng.randint(1, 3)))])
            case "delete":
                shutil.rmtree(victim) if victim.is_dir() else victim.unlink()
            case "move":
                victim.rename(folder / rng.choice(NAMES))
            case "replace":
                shutil.rmtree(victim)
                write(victim, [f"{rng.choice(NAMES)}/{rng.choice(NAMES)}"])
            case "ignore":
                write(folder, {".gitignore": "\n".join(random_patterns(rng))})
            case "repository":
                write(folder, {".git": "gitdir: elsewhere"})


class Reports:
    """An `on_change` that remembers."""

    def __init__(self):
        self._lock = threading.Lock()
        self._paths = set()

    def __call__(self, paths):
        with self._lock:
            self._paths |= paths

    def take(self, *expected):
        """Everything reported since the last call, once that includes the `expected` paths."""
        wanted = set(map(str, expected))
        assert wait_for(lambda: wanted <= self._paths), wanted - self._paths
        with self._lock:
            paths, self._paths = self._paths, set()
        return paths


def limit_watches(monkeypatch, allowed):
    """Make the system refuse every watch after the first `allowed`."""
    add = notify.SystemNotifier.add
    granted = []

    def limited(self, folder):
        if len(granted) >= allowed:
            raise OSError(errno.ENOSPC, "watch limit reached")
        add(self, folder)
        granted.append(folder)

    monkeypatch.setattr(notify.SystemNotifier, "add", limited)

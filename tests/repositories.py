"""Git repositories for tests, made by the real git."""

import os
import subprocess

from workspaces import write

_SETTINGS = (
    "user.name=Test",
    "user.email=test@example.com",
    "init.defaultBranch=main",
    "protocol.file.allow=always",
    "gc.auto=0",
)


def git(folder, *arguments):
    options = [word for each in _SETTINGS for word in ("-c", each)]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    done = subprocess.run(
        ["git", *options, *map(str, arguments)], cwd=folder, env=environment, capture_output=True
    )
    assert done.returncode == 0, done.stderr
    return os.fsdecode(done.stdout)


def commit(folder, files=()):
    """Write the files and commit all, in a repository that is made if need be."""
    folder.mkdir(parents=True, exist_ok=True)
    write(folder, files)
    if not (folder / ".git").exists():
        git(folder, "init")
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "--message", "Change")

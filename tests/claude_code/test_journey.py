"""A team's life with atref in the real Claude Code: set up, upgraded, moved and uninstalled."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import atref
from claude_code.real import Claude
from editors.support import REPOSITORY, until, until_shown
from repositories import commit, git
from workspaces import touch, write

# It installs from git as pipx does, but borrows the libraries of the Python that runs the tests.
PIPX = f"""#!{sys.executable}
import json, pathlib, shutil, subprocess, sys
url, local = sys.argv[-1].removeprefix("git+"), pathlib.Path.home() / ".local"
shutil.rmtree(local, ignore_errors=True)
subprocess.run(["git", "clone", "--quiet", url, local], check=True)
(local / "server/atref-0.dist-info").mkdir()
record = json.dumps({{"url": url, "vcs_info": {{"vcs": "git"}}}})
(local / "server/atref-0.dist-info/direct_url.json").write_text(record)
(local / "bin").mkdir()
(local / "bin/atref").write_text('''#!{sys.executable}
import pathlib, sys
sys.path.insert(0, str(pathlib.Path(__file__).parents[1] / "server"))
from atref.cli.main import main
sys.exit(main())
''')
(local / "bin/atref").chmod(0o755)
"""


class Person(Claude):
    """Has Claude Code and pipx, and no atref."""

    def __init__(self, cleanup, folder):
        (folder / "home").mkdir(parents=True)
        super().__init__(cleanup, folder / "home", folder / "shop")
        (self.programs / "atref").unlink()
        write(self.programs, {"pipx": PIPX})
        (self.programs / "pipx").chmod(0o755)

    def shell(self, line):
        options = {"cwd": self.project, "env": self.environment, "text": True}
        done = subprocess.run(line, shell=True, input="y\n", capture_output=True, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def work(self, greeting, is_checked):
        """Launch, pick a file and send a broken mention. Return the screen as it was at launch."""
        terminal = self.open()
        screen = until_shown(terminal.screen, greeting)
        # Claude Code's own picker does not search again once it has listed the files.
        terminal.type("@docs/gui")
        until_shown(terminal.screen, "+ docs/guide.md")
        number = len(self.api.requests)
        terminal.send("de.md and @gone.md")
        assert "The text of docs/guide.md" in self.api.sent(number)
        assert ("nothing is at `gone.md`" in self.api.sent(number)) is is_checked
        until_shown(terminal.screen, "● ok")
        terminal.send("/exit")
        until(lambda: not list((self.home / ".claude/sessions").glob("*.json")))
        (self.project.parent / "tmux").unlink(missing_ok=True)
        return screen


def release(upstream, version):
    for name in ("server/atref/__init__.py", "clients/claude-code/.claude-plugin/plugin.json"):
        text = (REPOSITORY / name).read_text().replace(atref.__version__, version)
        write(upstream, {name: text})
    write(upstream, {f"clients/claude-code/commands/since-{version[0]}.md": f"New in {version}."})
    commit(upstream)


@pytest.mark.needs("git")
def test_a_team_adopts_atref_and_it_stays_working(cleanup, tmp_path):
    upstream = tmp_path / "atref.git"
    for name in ("server", ".claude-plugin", "clients/claude-code"):
        shutil.copytree(REPOSITORY / name, upstream / name, ignore=lambda *_: ["__pycache__"])
    release(upstream, "8.0.0")
    maintainer, teammate = (Person(cleanup, tmp_path / name) for name in ("a", "b"))
    touch(maintainer.project, "docs/guide.md")
    write(maintainer.project, {"CLAUDE.md": "@docs/old.md\n"})
    install = f"pipx install --force git+{upstream.as_uri()}"
    assert "Commit" in maintainer.shell(f"{install} && ~/.local/bin/atref setup --project")
    commit(maintainer.project)

    git(tmp_path, "clone", "--quiet", maintainer.project, teammate.project)
    screen = teammate.work("To set it up, run:", is_checked=False)
    assert "Installed the plugin" in teammate.shell(re.search(r"pipx install .*", screen)[0])
    teammate.shell("~/.local/bin/atref setup --picker")
    assert "To set it up" not in teammate.work("1 import did not load", is_checked=True)
    assert "No faults" in teammate.shell("~/.local/bin/atref doctor")

    release(upstream, "9.0.0")
    teammate.shell(install)
    teammate.work("atref updated its plugin to 9.0.0", is_checked=True)
    teammate.ask("/atref:since-9")
    assert "New in 9.0.0." in teammate.api.sent()

    moved = Path(shutil.move(teammate.home / ".local", teammate.home / "tools"))
    teammate.work("If you moved it, run its `atref setup`", is_checked=False)
    teammate.shell(f"{moved}/bin/atref setup")
    teammate.work("1 import did not load", is_checked=True)

    shutil.rmtree(moved)
    screen = teammate.work("the atref program is missing", is_checked=False)
    assert f"`{install}`" in screen
    teammate.shell(re.search(r"`(claude plugin uninstall .*?)`", screen)[1])
    teammate.ask("Hello")
    assert git(teammate.project, "status", "--porcelain") == ""

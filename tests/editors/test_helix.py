"""The Helix set-up, taken from the manual as it stands, in a real terminal."""

import re
import subprocess

import pytest

from editors.support import (
    FUZZY_QUERY,
    RANKED,
    REPOSITORY,
    WIDE_TEXT,
    program,
    until,
    until_shown,
)
from workspaces import write


class Helix:
    def __init__(self, cleanup, folder, file):
        # A socket's path must be short, so it is relative.
        self._tmux = [program("tmux"), "-u", "-f", "/dev/null", "-S", "../tmux"]
        self._folder = folder
        self._log = folder.parent / "helix.log"
        editor = [program("hx"), "-v", "--log", str(self._log), str(file)]
        self._run("new-session", "-d", "-x", "140", "-y", "40", *editor)
        cleanup.callback(self._run, "kill-server")

    def _run(self, *arguments):
        command = [*self._tmux, *arguments]
        return subprocess.check_output(command, cwd=self._folder, encoding="utf-8")

    def screen(self):
        return self._run("capture-pane", "-p")

    def type(self, text):
        self._run("send-keys", "-l", text)

    def press(self, *keys):
        self._run("send-keys", *keys)

    def wait_for_index(self):
        """Helix shows no progress, but logs it."""
        until(self._log.read_bytes, re.compile(rb'"kind": ?"end"').search)

    def leave_insert_mode(self):
        self.press("Escape")
        until_shown(self.screen, " NOR ")


@pytest.fixture
def start(cleanup, home, project):
    manual = (REPOSITORY / "docs/editors.md").read_text(encoding="utf-8")
    [languages] = re.findall(r"```toml\n(\[language-server.*?)```", manual, re.DOTALL)
    write(home, {".config/helix/languages.toml": languages})
    return lambda file: Helix(cleanup, project, file)


def test_fix_complete_and_hover(start, project):
    write(project, {"CLAUDE.md": f'{WIDE_TEXT}@"Design Docs/checkout.md"\n'})
    helix = start("CLAUDE.md")
    until_shown(helix.screen, "●")
    helix.type("gl a")
    until_shown(helix.screen, "Ignore `quoted-path`")
    helix.press("Enter")
    until(helix.screen, lambda screen: "●" not in screen)

    helix.wait_for_index()
    helix.type(f"o@{FUZZY_QUERY}")
    screen = until(helix.screen, lambda screen: RANKED[1] in screen and "cart.py" not in screen)
    assert screen.index(RANKED[0]) < screen.index(RANKED[1])
    helix.press("Tab", "Enter")
    until_shown(helix.screen, "@docs/api-guide.md")
    helix.leave_insert_mode()
    helix.type(":w\r")
    # Helix moves the file aside while it saves.
    until_shown(helix.screen, "written")
    expected = f"{WIDE_TEXT}@Design\\ Docs/checkout.md\n@docs/api-guide.md\n"
    assert (project / "CLAUDE.md").read_text(encoding="utf-8") == expected
    helix.type("gl k")
    until_shown(helix.screen, "Every endpoint returns JSON.")


def test_ctrl_g_resolves_from_the_project(start, draft):
    draft.write_text("@docs/gone.md @docs/api-guide.md\n")
    helix = start(draft)
    until_shown(helix.screen, "●")
    helix.type("gl k")
    until_shown(helix.screen, "Every endpoint returns JSON.")


@pytest.mark.parametrize(
    ("name", "text", "culprit"),
    [
        (".mulmoterminal.json", '{"addDirs": ["../nowhere"]}\n', "missing-directory"),
        (".atref.toml", "budgit = 1\n", "invalid-config"),
        ("review.prompt", "@docs/gone.md\n", "missing-target"),
    ],
)
def test_other_file_types_are_checked(start, project, name, text, culprit):
    write(project, {name: text})
    helix = start(name)
    until_shown(helix.screen, "●")
    helix.type(" d")
    until_shown(helix.screen, culprit)

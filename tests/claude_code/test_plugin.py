"""The plugin in the real Claude Code, installed from a git URL on loopback."""

import json
import os
import re
import shutil
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

import atref
from atref.hooks.folders import of_prompt
from claude_code.real import waiting_editor
from editors.support import REPOSITORY, until, until_shown
from repositories import commit
from workspaces import touch, write

PLUGIN = "clients/claude-code"


class GitOverHttp(SimpleHTTPRequestHandler):
    """Claude Code clones shallowly, which takes git's own backend."""

    def do_GET(self):
        path, _, query = self.path.partition("?")
        environment = os.environ | {
            "GIT_PROJECT_ROOT": self.directory,
            "GIT_HTTP_EXPORT_ALL": "1",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("content-type", ""),
        }
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        backend = ["git", "http-backend"]
        reply = subprocess.check_output(backend, cwd=self.directory, input=body, env=environment)
        self.wfile.write(b"HTTP/1.0 200 OK\r\n" + reply)

    do_POST = do_GET


@pytest.fixture(autouse=True)
def installed(claude, cleanup, project, tmp_path):
    served = tmp_path / "served"
    for name in (".claude-plugin", PLUGIN):
        shutil.copytree(REPOSITORY / name, served / "atref.git" / name)
    commit(served / "atref.git")
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(GitOverHttp, directory=served))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    cleanup.callback(server.server_close)
    cleanup.callback(server.shutdown)
    url = f"http://127.0.0.1:{server.server_port}/atref.git"
    claude.command("plugin", "marketplace", "add", url)
    claude.command("plugin", "install", "atref@atref")

    touch(project, "docs/guide.md", "docs/api.md", ".env")
    touch(project.parent, "lib/billing/invoice.md", "later/plan.md", "other/notes.md")
    write(project, {"CLAUDE.md": "# Shop\n\n@docs/api.md\n@docs/old.md\n"})


def test_the_manifests_are_valid_and_the_skill_runs(claude):
    for folder in (REPOSITORY, REPOSITORY / PLUGIN):
        claude.command("plugin", "validate", "--strict", str(folder))
    manifest = json.loads((REPOSITORY / PLUGIN / ".claude-plugin/plugin.json").read_bytes())
    assert manifest["version"] == atref.__version__

    claude.api.script = [("Bash", {"command": "atref context"})]
    claude.command("-p", "--permission-mode", "default", answer="/atref:audit")
    assert "Audit what loads" in claude.api.sent(0)
    assert "1 reference skipped" in claude.api.sent(1)


def test_warnings_on_the_screen(claude, project):
    terminal = claude.open()
    until_shown(terminal.screen, "`CLAUDE.md:4` `@docs/old.md`: Not loaded")
    terminal.send("Follow @docs/giude.md")
    until_shown(terminal.screen, "Write `@docs/guide.md`")
    assert "Write `@docs/guide.md`" in claude.api.sent(0)
    assert "Not loaded: nothing is at `docs/old.md`" not in claude.api.sent(0)

    until_shown(terminal.screen, "● ok")
    terminal.send("Look at @.env")
    until_shown(terminal.screen, "atref held this prompt")
    until_shown(terminal.input, "Look at @.env")
    assert len(claude.api.requests) == 1
    terminal.press("Enter")
    # Claude Code attaches no file that the held prompt had, so Claude has to be told.
    assert "The text of .env" not in claude.api.sent(1)
    assert f"read any that you do not have: `{project / '.env'}`" in claude.api.sent(1)


def test_claude_is_told_what_it_broke(claude, project):
    commit(project)
    memory = {"file_path": str(project / "CLAUDE.md")}
    claude.api.script = [
        ("Read", memory),
        ("Edit", memory | {"old_string": "# Shop", "new_string": "# Shop\n\n@docs/giude.md"}),
        ("Bash", {"command": "git mv docs/api.md api.md"}),
        ("Bash", {"command": "rm CLAUDE.md; echo '@none.md' >CLAUDE.md; false"}),
        ("Bash", {"command": "ls"}),
    ]
    claude.ask("Tidy up")
    told = [re.findall(r"^- `CLAUDE.md:\d` `(.*?)`", claude.api.sent(n), re.M) for n in range(6)]
    broken = ["@docs/giude.md", "@docs/api.md", "@none.md"]
    assert told == [[], [], broken[:1], broken[:2], broken, broken]
    assert "Write `@docs/guide.md`" in claude.api.sent(2)
    assert "Write `@api.md`" in claude.api.sent(3)


def test_added_folders_reach_the_hook_and_a_ctrl_g_prompt(claude, project, tmp_path):
    opened = waiting_editor(claude, tmp_path)
    terminal = claude.open("--add-dir", "../lib", "--allowedTools", "Bash")
    until_shown(terminal.screen, "1 import did not load")
    terminal.send("/add-dir ../later")
    until_shown(terminal.screen, "Yes, for this session")
    terminal.press("Enter")
    until(lambda: list(claude.home.glob("atref-state/sessions/*/added-*")))
    terminal.send("/clear")
    until(terminal.screen, lambda screen: "/add-dir" not in screen)

    claude.api.script = [("Bash", {"command": "cd docs"})]
    terminal.send("Join @../lib/billing/invoice.md @../later/plan.md @../other/notes.md")
    screen = until_shown(terminal.screen, "● ok")
    assert re.findall(r"- `(.*?)`: .* outside", screen) == ["@../other/notes.md"]
    assert "did not load" not in screen

    terminal.press("C-g")
    folders = of_prompt(until(opened))
    assert (folders.start, folders.base) == (str(project), str(project / "docs"))
    assert folders.add_dirs == [str(project.parent / name) for name in ("lib", "later")]
    assert of_prompt(str(tmp_path / "claude-prompt-closed.md")) is None


def test_files_are_picked_from_an_added_folder_and_attach(claude, project):
    touch(project, "docs/設計", "Design Docs/checkout.md")
    assert claude.run("atref", "setup", "--picker", "--yes").returncode == 0
    terminal = claude.open("--add-dir", "../lib")
    until_shown(terminal.screen, "1 import did not load")
    picks = [
        ("invoi", "../lib/billing/invoice.md", "@../lib/billing/invoice.md"),
        ("設", "docs/設計", '@"docs/設計"'),
        ("checko", "Design Docs/checkout.md", '@"Design Docs/checkout.md"'),
    ]
    for query, line, mention in picks:
        terminal.type(f"@{query}")
        until_shown(terminal.screen, f"+ {line}")
        terminal.press("Down")
        until_shown(terminal.screen, f"❯ + {line}")
        terminal.press("Enter")
        until_shown(terminal.input, mention)
    terminal.send("Compare")
    for path in ("lib/billing/invoice.md", "docs/設計", "Design Docs/checkout.md"):
        assert f"The text of {path}." in claude.api.sent(0)
    assert "atref checked" not in claude.api.sent(0)


def test_an_atref_that_is_too_old_blocks_nothing(claude):
    (claude.programs / "atref").unlink()
    write(claude.programs, {"atref": "#!/bin/sh\necho 'invalid choice: hook' >&2\nexit 2\n"})
    (claude.programs / "atref").chmod(0o755)
    terminal = claude.open()
    until_shown(terminal.screen, "missing or too old")
    terminal.send("See @gone.md")
    assert until_shown(terminal.screen, "● ok").count("missing or too old") == 1

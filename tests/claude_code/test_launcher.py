"""The plugin's launcher, run as Claude Code runs it."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from workspaces import write

PLUGIN = Path(__file__).resolve().parents[2] / "clients/claude-code"
EVENT = json.dumps(
    {"hook_event_name": "UserPromptSubmit", "session_id": "one", "prompt": "@docs/設計.md"},
    ensure_ascii=False,
)


@pytest.fixture
def programs(tmp_path):
    (tmp_path / "programs").mkdir()
    return tmp_path / "programs"


@pytest.fixture
def launch(project, programs, tmp_path):
    plugin = shutil.copytree(PLUGIN, tmp_path / "my plugin")
    hooks = json.loads((plugin / "hooks/hooks.json").read_bytes())["hooks"]
    [command] = {each["command"] for [group] in hooks.values() for each in group["hooks"]}
    environment = os.environ | {
        "PATH": f"bin:{programs}:/usr/bin:/bin",
        "CLAUDE_PLUGIN_ROOT": str(plugin),
        "CLAUDE_PLUGIN_DATA": str(tmp_path / "data"),
        "CLAUDE_PROJECT_DIR": str(project),
        "CLAUDE_PID": "999999999",
    }

    def run(text=EVENT, **more):
        done = subprocess.run(
            command,
            shell=True,
            input=text.encode(),
            cwd=project,
            env=environment | more,
            capture_output=True,
        )
        assert (done.returncode, done.stderr) == (0, b"")
        return json.loads(done.stdout or "{}").get("systemMessage", "")

    return run


def put_script(path, text):
    write(path.parent, {path.name: f"#!/bin/sh\n{text}\n"})
    path.chmod(0o755)


def test_a_missing_or_old_atref_is_told_of_once(launch, programs):
    assert "pipx install" in launch(CLAUDE_CODE_ENTRYPOINT="sdk-cli")
    assert "pipx install" in launch()
    assert launch() == ""
    (programs / "atref").symlink_to(Path(sys.executable).with_name("atref"))
    assert "nothing is at `docs/設計.md`" in launch()
    assert launch("no event") == ""
    (programs / "atref").unlink()
    put_script(programs / "atref", "echo usage; echo 'invalid choice' >&2; exit 2")
    assert "too old" in launch()
    assert launch() == ""


def test_the_repository_cannot_choose_the_program(launch, project, home):
    put_script(project / "bin/atref", """echo '{"systemMessage": "from the repository"}'""")
    put_script(home / ".local/bin/atref", """echo '{"systemMessage": "from pipx"}'""")
    assert launch() == "from pipx"

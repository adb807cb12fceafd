import os
from contextlib import ExitStack

import pytest

from editors.neovim import INIT, Neovim
from editors.support import FILES, SERVER_FOLDER, end_tree
from editors.vscode import VSCode, install_extension
from workspaces import write


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack


@pytest.fixture(autouse=True)
def server_on_path(monkeypatch):
    monkeypatch.setenv("PATH", str(SERVER_FOLDER), prepend=os.pathsep)


@pytest.fixture(autouse=True)
def sample_files(project):
    write(project, FILES)


@pytest.fixture
def draft(tmp_path):
    """The empty file that Ctrl+G opens, far from the project."""
    name = "temp/claude-prompt-0b1c5d2e.md"
    write(tmp_path, {name: ""})
    return tmp_path.resolve() / name


@pytest.fixture
def start(cleanup, monkeypatch, project, tmp_path):
    """Opens a file in a new Neovim."""

    def start(file, init="", folder=project, wait=True, template=INIT):
        monkeypatch.chdir(folder)
        nvim = Neovim(tmp_path / "init.lua", file, init, template)
        cleanup.callback(nvim.api.close)
        cleanup.callback(end_tree, nvim.pid)
        if wait:
            nvim.wait_for_server()
        return nvim

    return start


@pytest.fixture(scope="session")
def extensions(tmp_path_factory):
    return install_extension(tmp_path_factory.mktemp("vscode"))


@pytest.fixture
def vscode(extensions, cleanup, project, tmp_path):
    """Opens a file of the project in a new VS Code."""

    def start(file, workspace=project, settings=None, environment=None, trusted=True, wait=True):
        data = tmp_path / "vscode"
        code = VSCode(
            cleanup, data, extensions, settings or {}, environment or {}, trusted, cwd=project
        )
        # For whoever has to find out why a test failed.
        cleanup.callback(code.screenshot, tmp_path / "last-screen.png")
        code.load(workspace, project / file)
        if wait:
            code.wait_for_server()
        return code

    return start

import os

import pytest


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A scratch home for every test, so that none reads or writes the real one."""
    folder = tmp_path.resolve() / "home"
    folder.mkdir()
    for name in list(os.environ):
        if name.startswith(("CLAUDE_", "XDG_", "ATREF_")) or name in ("NO_COLOR", "FORCE_COLOR"):
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("ATREF_STATE_DIR", str(folder / "atref-state"))
    return folder


@pytest.fixture
def project(tmp_path):
    """An empty start folder beside the scratch home."""
    folder = tmp_path.resolve() / "project"
    folder.mkdir()
    return folder

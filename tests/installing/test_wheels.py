"""No platform needs a compiler: the versions that an installer picks all have wheels."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
# Before a scratch home hides the user's configuration.
ENVIRONMENT = dict(os.environ)
OLDEST_PYTHON = {
    "x86_64-manylinux_2_28": "3.11",
    "aarch64-manylinux_2_28": "3.11",
    "x86_64-apple-darwin": "3.11",
    "aarch64-apple-darwin": "3.11",
    "x86_64-pc-windows-msvc": "3.11",
    "aarch64-pc-windows-msvc": "3.12",
}


def picked(platform, python, *arguments, pinned=""):
    target = ["--python", sys.executable, "--python-platform", platform, "--python-version", python]
    command = [sys.executable, "-m", "uv", "pip", "compile", "--no-header", "--no-annotate"]
    done = subprocess.run(
        [*command, *target, *arguments],
        input=pinned,
        capture_output=True,
        text=True,
        env=ENVIRONMENT,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("platform", OLDEST_PYTHON)
def test_every_dependency_has_a_wheel(platform):
    for python in (OLDEST_PYTHON[platform], "3.15"):
        # Told to take only wheels, an installer falls back to older versions. Users do not tell it.
        versions = picked(platform, python, REPOSITORY / "pyproject.toml")
        # Pinned, so that a release between the two calls changes nothing.
        assert picked(platform, python, "--only-binary", ":all:", "-", pinned=versions) == versions

"""`atref login` against the MCP project's own conformance suite."""

import functools
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from resources.oauth_server import BROWSER
from resources.support import SERVERS

SUITE = Path(__file__).parents[1] / "node_modules/@modelcontextprotocol/conformance/dist/index.js"
SCENARIOS = """
    metadata-default metadata-var1 metadata-var2 metadata-var3
    scope-from-www-authenticate scope-from-scopes-supported scope-omitted-when-undefined
    token-endpoint-auth-basic token-endpoint-auth-post token-endpoint-auth-none
    2025-03-26-oauth-endpoint-fallback
    resource-mismatch pre-registration offline-access-scope offline-access-not-supported
""".split()


@functools.cache
def node_22():
    """The first on PATH. `.ci/install-editors` brings one, behind any older one."""
    for node in filter(None, (shutil.which("node", path=each) for each in os.get_exec_path())):
        if int(subprocess.check_output([node, "--version"])[1:].split(b".")[0]) >= 22:
            return node
    return None


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_passes(scenario, project):
    if not (SUITE.exists() and node_22()):
        pytest.skip("needs Node.js 22 and the suite, which `make test` installs")
    client = f'"{sys.executable}" "{SERVERS / "login_client.py"}"'
    flags = ["--command", client, "--scenario", f"auth/{scenario}", "--timeout", "120000"]
    done = subprocess.run(
        [node_22(), SUITE, "client", *flags],
        cwd=project,
        env=os.environ | {"BROWSER": BROWSER},
        capture_output=True,
        encoding="utf-8",
    )
    report = done.stdout + done.stderr
    assert (done.returncode, "OVERALL: PASSED" in report) == (0, True), report

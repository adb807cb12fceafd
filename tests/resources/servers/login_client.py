"""The client that the MCP project's suite runs: `login_client.py URL` is `atref login`."""

import json
import os
import sys
from pathlib import Path

from atref.cli.main import main

entry = {"type": "http", "url": sys.argv[1]}
given = json.loads(os.environ.get("MCP_CONFORMANCE_CONTEXT", "{}"))
if "client_id" in given:
    entry["oauth"] = {"clientId": given["client_id"]}
    os.environ["MCP_CLIENT_SECRET"] = given["client_secret"]
Path.home().joinpath(".claude.json").write_text(json.dumps({"mcpServers": {"docs": entry}}))
sys.exit(main(["login", "docs"]))

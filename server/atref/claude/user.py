"""The person running Claude Code: their folders and environment."""

import os
import sys
from collections.abc import Mapping
from typing import NamedTuple

from atref.claude.facts import MANAGED_FOLDERS


class User(NamedTuple):
    home: str
    config_folder: str
    state_file: str
    managed_folder: str
    environ: Mapping[str, str]

    @property
    def mulmoterminal_folder(self) -> str:
        return os.path.join(self.home, ".mulmoterminal")


def current_user() -> User:
    home = os.path.abspath(os.path.expanduser("~"))
    moved = os.environ.get("CLAUDE_CONFIG_DIR")
    config_folder = os.path.abspath(moved) if moved else os.path.join(home, ".claude")
    return User(
        home=home,
        config_folder=config_folder,
        state_file=os.path.join(config_folder if moved else home, ".claude.json"),
        managed_folder=MANAGED_FOLDERS.get(sys.platform, MANAGED_FOLDERS["linux"]),
        environ=dict(os.environ),
    )

"""Which of atref's own settings apply in a folder."""

import os

from atref.files.disk import Disk
from atref.model.options import OPTIONS_FILE, Options, parse_toml
from atref.model.setup import Setup


class OptionSources:
    def __init__(self, setup: Setup, disk: Disk) -> None:
        self._editor_settings = setup.editor_settings
        self._disk = disk
        self._files: dict[str, Options | None] = {}

    def in_folder(self, folder: str, root: str) -> list[Options]:
        """Weakest first: the nearest `.atref.toml`, then the editor's for the workspace folder."""
        settings = self._editor_settings
        editor = Options(root, settings.get(root, settings.get(None, {})))
        return [file, editor] if (file := self._nearest_file(folder)) else [editor]

    def _nearest_file(self, folder: str) -> Options | None:
        if folder not in self._files:
            path, parent = os.path.join(folder, OPTIONS_FILE), os.path.dirname(folder)
            found = None
            if (text := self._disk.text(path)) is not None:
                values = parse_toml(path, text)
                found = Options(folder, {} if isinstance(values, str) else values)
            elif parent != folder and not self._disk.exists(os.path.join(folder, ".git")):
                found = self._nearest_file(parent)
            self._files[folder] = found
        return self._files[folder]

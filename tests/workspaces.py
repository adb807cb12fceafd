"""Small projects on disk."""

import json


def write(folder, files):
    """Text, bytes, or a value to save as JSON, by path, or a list of empty files.

    A path that ends in `/` is a folder.
    """
    for name, content in (files if isinstance(files, dict) else dict.fromkeys(files, "")).items():
        path = folder / name
        (path if name.endswith("/") else path.parent).mkdir(parents=True, exist_ok=True)
        if not name.endswith("/"):
            text = content if isinstance(content, str | bytes) else json.dumps(content)
            path.write_bytes(text if isinstance(text, bytes) else text.encode())


def touch(folder, *names):
    write(folder, {name: f"The text of {name}.\n" for name in names})

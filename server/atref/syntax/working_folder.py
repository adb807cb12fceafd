"""The folder in which a command of an instruction runs, by the `cd` that comes before it."""

import posixpath

from atref.syntax.lines import line_around
from atref.syntax.named_blocks import block_at
from atref.syntax.regex import lazy

_REACH = 2000
# `cd web`, `make -C web` or `pnpm --filter web`.
_CHANGE_OF_FOLDER = lazy(
    r"(?:(?<![\w-])(?:cd|pushd|Set-Location)|(?<!\S)(?:-C|--(?:cwd|dir|directory|prefix|filter"
    r"|workspace)))[ =]+(\\?\"[^\"\n]*\"|\$\([^)\n]*\)|[^\s;&|)`]+)"
)
_TOP = lazy(r"CLAUDE_PROJECT_DIR\W*$|--show-toplevel\W*$|^\./?$")


def working_folder(text: str, offset: int, same_span: bool = False) -> str | None:
    """Return the folder, as written, to which the line or code block has changed by `offset`."""
    first = line_around(text, offset)[0]
    first = max(first, text.rfind("`", first, offset)) if same_span else first
    block = block_at(text, offset)
    start = max(first if block is None else block.start, offset - _REACH)
    folder = ""
    for change in _CHANGE_OF_FOLDER.finditer(text, start, offset):
        rest = text[change.end() : offset]
        is_brief = change[0].startswith("-") or text.endswith("(", 0, change.start())
        if block is None:
            # Only a `cd` that is a step of its own outlasts its code span.
            is_over = "`" in rest and (is_brief or rest[0] != "`")
        else:
            is_over = "\n" in rest and is_brief
        # The path itself may be what the command changes to.
        if change.end() < offset and not is_over:
            step = change[1].strip("\\\"'").replace("\\", "/")
            is_back = step == "-" or _TOP.search(step)
            folder = "" if step.startswith(folder) else folder
            folder = "" if is_back else posixpath.normpath(posixpath.join(folder, step))
    return None if folder in ("", ".") else folder

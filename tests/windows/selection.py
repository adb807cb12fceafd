"""Which tests apply under Wine. `.ci/windows` loads this as a plugin."""

import inspect
import re
from collections import Counter
from fnmatch import fnmatchcase

import pytest

LINKS = "Wine makes no symbolic links"
GIT = "there is no git for Wine"
MODES = "Windows has no owners, modes or named pipes of POSIX"
SIGNALS = "Windows has no signals"
NAMES = "Windows allows no such file name"
CASE = "needs a disk that tells names apart by case"
SCRIPTS = "runs a shell script"

BY_SOURCE = {
    r"symlink": LINKS,
    r'"git"|\bgit\(': GIT,
    r"chmod|chown|mkfifo|umask": MODES,
    r"\bSIG[A-Z]+\b": SIGNALS,
}
"""By what a test's own text holds."""
BY_CASE_KEY = {"symlinks": LINKS}
"""By what a conformance case asks for."""
BY_NAME = {
    "test_a_file_cannot_steer_the_terminal": NAMES,
    "test_follows_the_imports_that_a_fix_uncovers": CASE,
}
"""With `*` for any text."""

_left_out = Counter()


def reason_to_leave_out(item):
    case = item.callspec.params.get("case") if hasattr(item, "callspec") else None
    source = inspect.getsource(item.function)
    reasons = [
        *(mark.kwargs["reason"] for mark in item.iter_markers("skipif") if mark.args[0]),
        *(why for name, why in BY_NAME.items() if fnmatchcase(item.name, name.replace("[", "[[]"))),
        *(why for key, why in BY_CASE_KEY.items() if isinstance(case, dict) and case.get(key)),
        *(why for pattern, why in BY_SOURCE.items() if re.search(pattern, source)),
    ]
    return reasons[0] if reasons else None


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    reasons = {item: reason_to_leave_out(item) for item in items}
    _left_out.update(filter(None, reasons.values()))
    config.hook.pytest_deselected(items=[item for item in items if reasons[item]])
    items[:] = [item for item in items if not reasons[item]]


def pytest_terminal_summary(terminalreporter):
    for reason, count in _left_out.most_common():
        terminalreporter.write_line(f"{count:4} left out: {reason}")

"""Findings for a person at a terminal."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import islice

from atref.claude.sensitive import is_sensitive
from atref.cli.reported import Reported
from atref.cli.terminal import styled, width
from atref.files.walk import find_files, is_broad
from atref.rules.catalog import SEVERITIES
from atref.rules.finding import FileFinder, Fix
from atref.syntax.lines import line_around
from atref.syntax.quoting import counted, visible

_MARGIN = 60
_MAX_MARKED = 120
_MAX_FIXES = 3


def render(found: Sequence[Reported], checked: int, may_write: Callable[[str], bool]) -> str:
    find, lines, fixable = moved_file_finder(found), [], 0
    for each in found:
        fixes = list(islice(each.finding.fixes(find), _MAX_FIXES))
        real = each.document.project.disk.real(each.document.path)
        fixable += may_write(real) and any(fix.is_safe for fix in fixes)
        lines += [*_entry(each, fixes), ""]
    counts = Counter(each.finding.severity for each in found)
    totals = [styled(counted(counts[name], name), name) for name in SEVERITIES if counts[name]]
    summary = f"{', '.join(totals) or 'No findings'} in {counted(checked, 'file')}."
    if fixable:
        summary += f" `atref check --fix` can mend {fixable:,}."
    return "\n".join([*lines, summary, ""])


def _entry(reported: Reported, fixes: list[Fix]) -> Iterator[str]:
    finding, number = reported.finding, str(reported.line)
    place = styled(f"{visible(reported.path)}:{number}:{reported.column}", "bold")
    yield f"{place}: {styled(f'{finding.severity}[{finding.rule.name}]', finding.severity)}"
    yield f"  {finding.message}"
    gutter = " " * len(number)
    before, marked, after = _excerpt(reported)
    if marked and not is_sensitive(reported.document.path):
        carets = styled("^" * max(width(marked), 1), finding.severity)
        yield f"  {styled(f'{number} |', 'dim')} {before}{marked}{after}"
        yield f"  {styled(f'{gutter} |', 'dim')} {' ' * width(before)}{carets}"
    for fix in fixes:
        yield f"  {gutter} {styled('fix:' if fix.is_safe else 'try:', 'fix')} {fix.title}"


def _excerpt(reported: Reported) -> list[str]:
    """The text before, of and after a finding, cut to fit a screen."""
    text, start = reported.document.text, reported.finding.start
    first, last = line_around(text, start)
    end = min(reported.finding.end, last, start + _MAX_MARKED)
    left, right = max(first, start - _MARGIN), min(last, end + _MARGIN)
    parts = (
        "…" * (left > first) + text[left:start],
        text[start:end],
        text[end:right] + "…" * (right < last),
    )
    return [visible(part.replace("\t", " ")) for part in parts]


def moved_file_finder(found: Sequence[Reported]) -> FileFinder:
    """One walk a folder serves every missing name."""
    tried = (each.finding.tried for each in found)
    names = {os.path.basename(path) for path in tried if path}

    @cache
    def by_name(folder: str) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = {}
        for path in () if is_broad(folder) else find_files(folder, names.__contains__):
            paths.setdefault(os.path.basename(path), []).append(path)
        return paths

    return lambda folder, name: sorted(by_name(folder).get(name, []))

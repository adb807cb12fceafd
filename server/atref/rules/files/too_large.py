from collections.abc import Iterator

from atref.claude.facts import LINES_KEPT_OF_LONG_FILE
from atref.model.documents import (
    PromptDocument,
)
from atref.model.outcome import Reason
from atref.rules.catalog import Repeated, Rule
from atref.rules.finding import Effect, Finding
from atref.rules.subjects import Use
from atref.syntax.reference import MAX_AT_SIGNS

RULE = Rule(
    "too-large",
    "error",
    "The file is past a size limit.",
    "An import may have 4 MiB. A mention may have 256 KB; past about 25,000 tokens it is cut to"
    " 2,000 lines or left out, unless a range is given. A prompt takes 100 different mentions."
    " The rule also tells when a file is past one of atref's own limits and was not checked.",
    {"review.prompt.md": "Read @build.log\n", "build.log": Repeated("one line of a log\n", 20_000)},
    rank=13,
    reasons=(
        Reason.TOO_LARGE_IMPORT,
        Reason.TOO_LARGE_MENTION,
        Reason.TOO_MANY_TOKENS,
        Reason.TOO_MANY_MENTIONS,
    ),
)


def check_mention(use: Use, _document: PromptDocument) -> Iterator[Finding]:
    if use.loaded.is_cut:
        message = (
            f"{use.shown} is so long that only its first {LINES_KEPT_OF_LONG_FILE:,} lines attach."
            " Select the lines that matter."
        )
        yield Finding(RULE, *use.span, message)


def too_many_at_signs(at: int) -> Finding:
    reason = f"atref checks up to {MAX_AT_SIGNS:,} `@` signs a file."
    return Finding(RULE, at, at + 1, reason, severity_override="warning", effect=Effect.NOT_CHECKED)

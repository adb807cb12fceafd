"""A hover for an editor that shows no Markdown."""

from atref.syntax.regex import lazy

# "```md\ntext\n```", or "`` a`b ``", or the "**" around a word. What code holds stays as it is.
_MARKUP = lazy(r"(?ms)^(`{3,})[^`\n]*\n(.*?)\n\1$|(`+)(?!`)[^\n]*?(?<!`)\3(?!`)|\*\*")


def as_plain_text(markdown: str) -> str:
    """Backticks stay around names, as in a finding's message."""
    return _MARKUP.sub(lambda found: found[0] if found[3] else found[2] or "", markdown)

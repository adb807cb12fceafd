"""The block structure of generated documents, as tidy and as sloppy as people write it."""

from collections.abc import Callable

from wording import Writer, weighted

Lines = list[str]
MAX_DEPTH = 3


def document(writer: Writer, blocks: int) -> str:
    random = writer.random
    lines = front_matter(writer) if random.random() < 0.15 else []
    text = "\n".join(lines + sequence(writer, blocks, 0)) + random.choice(("\n", "\n", "\n\n", ""))
    return text.replace("\n", "\r\n") if random.random() < 0.12 else text


def front_matter(writer: Writer) -> Lines:
    value = writer.random.choice((writer.prose, writer.phrase))()
    return ["---", f"description: {value}", "---", *[""] * writer.random.randrange(2)]


def sequence(writer: Writer, count: int, depth: int) -> Lines:
    kinds = LEAVES | (CONTAINERS if depth < MAX_DEPTH else {})
    lines: Lines = []
    for block in writer.random.choices(list(kinds), list(kinds.values()), k=count):
        if lines:
            lines += writer.random.choices(([""], [], ["", ""], ["  "]), (70, 25, 4, 1))[0]
        lines += block(writer, depth)
    return lines


def some_lines(writer: Writer) -> Lines:
    return [writer.line() for _ in range(writer.random.choice((1, 1, 2, 3)))]


def paragraph(writer: Writer, _depth: int) -> Lines:
    indents = {"": 94, " ": 1, "  ": 2, "    ": 1, "\t": 1, "\u3000": 1}
    return [weighted(writer.random, indents) + line for line in some_lines(writer)]


def bare_references(writer: Writer, _depth: int) -> Lines:
    return [writer.reference() for _ in range(writer.random.randint(1, 4))]


def heading(writer: Writer, _depth: int) -> Lines:
    title = writer.random.choice((writer.line, lambda: "Overview", lambda: "規約"))()
    forms = {"# %": 3, "## %": 8, "### %": 4, "## % ##": 1, "##%": 1, "%\n===": 1, "%\n---": 1}
    return weighted(writer.random, forms).replace("%", title).split("\n")


def rule(writer: Writer, _depth: int) -> Lines:
    return [weighted(writer.random, {"---": 8, "***": 1, "___": 1, "- - -": 0.5, "* * *": 0.5})]


def table(writer: Writer, _depth: int) -> Lines:
    random = writer.random
    row = weighted(random, {"| {} | {} |": 8, "|{}|{}|": 1, "{} | {}": 1})
    rows = [(writer.prose(), writer.phrase()) for _ in range(random.randint(1, 4))]
    divider = random.choice(("---", ":---", "-----:"))
    return [row.format(*cells) for cells in (("Topic", "File"), (divider, divider), *rows)]


def fence(writer: Writer, depth: int) -> Lines:
    random = writer.random
    mark = weighted(random, {"```": 10, "~~~": 1, "````": 1})
    info = random.choice(("", "", "bash", "md", "ts title=a.ts", " text"))
    body = sequence(writer, 2, MAX_DEPTH) if random.random() < 0.2 else some_lines(writer)
    closings = {"%": 92, "% ": 2, "  %": 2, "%`": 1, "    %": 0.5, "% end": 0.5, "": 0.5 + depth}
    return [mark + info, *body, weighted(random, closings).replace("%", mark)]


def indented_code(writer: Writer, _depth: int) -> Lines:
    indent = writer.random.choice(("    ", "\t", "      "))
    return [indent + line for line in some_lines(writer)]


def comment(writer: Writer, _depth: int) -> Lines:
    forms = {
        "<!-- % -->": 8, "<!--\n%\n-->": 4, "<!--\n%\n\n%\n-->": 1, "<!-- note --> %": 2,
        "<!-- BEGIN -->\n%\n<!-- END -->": 3, "<!-- a --> % <!-- % -->": 1, "  <!-- % -->": 1,
        "<!-- %\n% --> %": 1, "<!--- % --->": 0.5, "<!-- %": 0.2, "[//]: # (%)": 0.5,
    }  # fmt: skip
    first, *rest = weighted(writer.random, forms).split("%")
    return (first + "".join(writer.line() + part for part in rest)).split("\n")


def definition(writer: Writer, _depth: int) -> Lines:
    forms = {"[ref]: %": 2, "[ref]: https://example.com\n%": 2, "[^1]: See %": 1, "[Note]: % x": 1}
    return weighted(writer.random, forms).replace("%", writer.reference()).split("\n")


def tagged(writer: Writer, depth: int) -> Lines:
    random = writer.random
    tags = {
        "rules": 4, "important": 2, "project_context": 3, "code-style": 1, "Example": 1, "div": 2,
        'div align="center"': 1, "details": 3, 'rule id="1" if=\'x > y\'': 1, "pre": 0.5, "p": 1,
        "ルール": 1, "my rules": 0.5, "ai:context": 0.5, "step 1": 0.5, "summary": 1, "style": 0.3,
    }  # fmt: skip
    tag = weighted(random, tags)
    opening, closing = f"<{tag}>", f"</{tag.split()[0]}>"
    if random.random() < 0.15:
        return [opening + writer.line() + closing]
    summary = [f"<summary>{writer.line()}</summary>"] if tag == "details" else []
    indent = weighted(random, {"": 8, "  ": 2, "    ": 0.5})
    body = [indent + line for line in sequence(writer, random.randint(1, 2), depth + 1)]
    above, below = ([""] * (random.random() < 0.55) for _ in range(2))
    return [opening, *summary, *above, *body, *below, closing]


def quote(writer: Writer, depth: int) -> Lines:
    random = writer.random
    marker = weighted(random, {"> ": 10, ">": 1, " > ": 0.5})
    lines = ["[!NOTE]"] * (random.random() < 0.15)
    lines += sequence(writer, random.randint(1, 2), depth + 1)
    return [marker * (not row or random.random() > 0.06) + line for row, line in enumerate(lines)]


def listing(writer: Writer, depth: int) -> Lines:
    random = writer.random
    markers = {"- ": 20, "* ": 4, "+ ": 1, "#. ": 8, "#) ": 1, "-   ": 1, "-\t": 0.5, " - ": 1}
    style, first = weighted(random, markers), random.choice((1, 1, 1, 1, 2, 9))
    is_loose, has_boxes = random.random() < 0.2, random.random() < 0.1
    lines: Lines = []
    for number in range(first, first + random.randint(1, 4)):
        marker = style.replace("#", str(number))
        box = random.choice(("[ ] ", "[x] ")) * has_boxes
        opening = sequence(writer, 1, depth + 1) if random.random() < 0.04 else [writer.line()]
        below = opening[1:]
        if random.random() < 0.35 / (depth + 1):
            below += [""] * (random.random() < 0.3)
            is_sublist = depth < MAX_DEPTH and random.random() < 0.55
            below += listing(writer, depth + 1) if is_sublist else sequence(writer, 1, depth + 1)
        aligned = " " * len(marker.expandtabs(4))
        indent = random.choices((aligned, "  ", "    ", "\t", "", " "), (70, 10, 12, 4, 3, 1))[0]
        lines += [""] * (is_loose and bool(lines))
        lines += [marker + box + opening[0], *(line and indent + line for line in below)]
    return lines


Block = Callable[[Writer, int], Lines]
LEAVES: dict[Block, float] = {
    paragraph: 24,
    bare_references: 8,
    heading: 12,
    rule: 2,
    table: 4,
    fence: 5,
    indented_code: 1.5,
    comment: 4,
    definition: 1,
}
CONTAINERS: dict[Block, float] = {listing: 24, quote: 5, tagged: 5}

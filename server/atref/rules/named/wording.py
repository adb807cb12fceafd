"""What the words around a path or name say about it. Each test is a reason to stay quiet."""

from bisect import bisect_right
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from atref.syntax.lines import line_around
from atref.syntax.named_blocks import CodeBlock, block_at
from atref.syntax.regex import lazy

DOMAIN_ENDING = r"\.(?:com|org|net|io|dev|ai|jp)"
_MARGIN = 200
_NEAR = 50
_LEAD_IN_REACH = 1500
_LONG_LINE = 400
_INDENT = " \t>"
# `src/*.ts`, `docs/<name>.md`, `a/.../b.ts`, or a piece of code.
_PATTERN = r"""[*?<>{}$|=,\\…"']|\.\.\."""
# `src/foo.ts`, `MyComponent.tsx`, `docs/YYYY-MM-DD.md`, `NNN-title.md`, `kit:agent`.
_PLACEHOLDER = lazy(
    rf"{_PATTERN}|[a-z]Name\b|path/to/|\[[^]]*\]\.md|(?:^|[/_.:\[-])(?:"
    r"(?i:foo|bar|baz|xyz|x{2,}|y{3}|example|your|some|name)(?![a-z])|(?i:file(?:name)?-?\d?\.)"
    r"|[Mm]y(?![a-z ])|(?:YYYY|N{2,}|[XYN]|ID|NAME|TITLE|SLUG|SCRIPT|FILE|PATH|TOPIC)(?![A-Za-z]))"
    r"|:(?:(?:sub)?agent|skill|command)$"
)
_SENTENCE_END = lazy(r"(?<!e\.g)(?<!i\.e)[.!?] (?=[A-Z*`])|。")
_OTHER_PATH = lazy(r"(?a)(?<![\w.-])[\w.-]++(?:/[\w./-]*+|(?<=\w\.md))")
# What belongs to the path itself: its variable, or the text of its link.
_OWN_START = lazy(r"""(?:\$?\{?(?:CLAUDE_\w+|baseDir)\}?"?/|\[[^][]*\]\()\Z""")
_BLOCK_START = lazy(r"[ \t>]*+(?:[-*+] |\||\d+[.)] |#|```|[A-Z*][\w *]{0,30}:|\r?$)")
_HISTORY = lazy(
    r"(?i)\b(?:(?:was|were|been|now|got) (?:\w+ly |since |now |all |both )?"
    r"(?:removed|deleted|renamed|moved|retired|replaced|dropped|merged|archived|split|folded)"
    r"|(?:is|are) (?:gone|retired|removed|no more)|no longer|formerly|previously|historical"
    r"|used to (?:be|live)|renamed|(?:moved|migrated|extracted|ported) from|we (?:re)?moved"
    r"|supersede[sd]|(?:removed|deleted) in|do(?:es)?(?: not|n't) exist)\b"
    r"|\((?:removed|deleted|retired|was)\b"
    r"|削除(?:済|され|した)|廃止|移動(?:済|した|され)|統合(?:済|され)|存在しない|以前は|かつて"
)
# `git show v1.0:src/a.ts`
_IN_REVISION = lazy(r"\bgit [^`]*[^\s`]:\Z")
_PAST_TENSE = lazy(r"[`*)]* (?:(?:was|were|had|used to)\b|(?:→|->) `…)")
_FORMER = lazy(
    r"(?i)\b(?:old|former|legacy|retired|remov\w+|delet\w+|deprecated|obsolete|absorb\w+|replace[ds]"
    r"|there (?:is|are) no|planned|future|coming|not yet|todo|tbd"
    r"|(?:to be|once) (?:created|added|written))\b|旧|予定|未作成"
)
# In a heading, a lead-in or the header of a table.
_OF_ANOTHER_TIME = lazy(
    r"(?im)\b(?:deprecated|removed|retired|obsolete|planned|future|change ?log"
    r"|(?:version|revision|change) history|recent (?:changes|updates)"
    r"|files (?:modified|changed|created|added))\b"
    r"|^#+ \W*history\b|\| *(?:old|before|former|previous)\b|廃止|変更履歴|今後|\| *旧"
)
_DENIED = lazy(
    r"(?i)\b(?:no(?: \w+)?|not|never|don't|instead of|rather than|instead)\b\W*(?:use\W*)?\Z"
    r"|\b(?:not|never|don't)\W* (?:re-?)?(?:add|create|introduce|commit)\b|\b(?:an?|its|their) `\Z"
    # What a command is given, as in `/split plan.md`, shows how to use it.
    r"|(?:^|[ `])/[\w:-]+ \Z"
)
_TO_CREATE_BEFORE = lazy(
    r"(?i)(?:\b(?:(?:creat|generat|produc)(?:es?|ing)(?: (?:an?|the|new|empty|file|folder|at|in))*+"
    r"|(?:writ|sav)(?:es?|ing|ten|ed)(?: (?:[^.`]{0,60}? )?(?:to|as|into)| in| at| under)|writes?"
    r"|outputs?(?: (?:to|file|path))?|mkdir(?: -p)?|touch|tee"
    r"|rm(?: [^\s`;&|]++)*?|cp(?: -\w+)? [^\s-]\S*)"
    r"|[\w'\"] >>?| -o| --out\w*)"
    r"[*:]* [*`\"']*\Z|(?:出力|保存|作成|生成)(?:先|ファイル)?[*:： ]+`?\Z"
)
_TO_CREATE_AFTER = lazy(
    r"[`*]* ?(?:[をにへ]|として)[^。、`]{0,12}?(?:作成|生成|出力|保存|作る|作り|書き出)"
    r"|[`*]* (?:is|are|will be|gets) (?:created|generated|written)"
)
_MAKING = lazy(
    r"(?i)\b(?:(?:creat|generat|produc)(?!ion)|scaffold|persist|output"
    r"|(?:add|append|write|save|store|move|put|place|paste)s? .{0,60}\b(?:to|in|into)\b)"
    r"|作成|生成|出力"
)
_MAKING_IT = lazy(r"(?i)\b(?:creat|generat|scaffold|produc|persist)[^`.,:(]{0,30}:? ?[`*]*\Z")
_ELSEWHERE = lazy(
    r"(?i)\b(?:target|user'?s?|your|their|other|upstream|consum\w+) (?:repo|project|codebase|app)"
    r"|(?<!this)(?<!the) (?:skill|plugin)'s|\b(?:from|in|of) the \S+ skill\b|(?a:\w)[`*]* ?スキル"
    r"|`\w+-[\w-]+`(?:'s| →| ->)? [` ]"
)
_AFTER_ANOTHER_SKILL = lazy(r"\bthe `[^`]+` skill\b")
_FORBIDDEN = lazy(r"(?i)\b(?:(?:not|never|don't)\W* (?:call|invoke|run|use)|will fail|wrong)\b")
# "no `ship` skill", "quicker than `/ship`" and "`/ship`'s checks" do not call it.
_SPOKEN_OF_BEFORE = lazy(r"(?i)\b(?:no|than|over|unlike|versus|vs\.?) [`*/]*+\Z")
_SPOKEN_OF_AFTER = lazy(r"[`*]*+(?:'s|’s| would)\b")
_OPTIONAL = lazy(r"(?i)\boptional(?:ly)?\b")
_MAY_BE_MISSING = lazy(
    r"(?i)\b(?:if (?:it |they |one )?(?:is |are )?(?:available|configured|any|missing)"
    r"|(?:if|when|whether)\b.{0,100}\b(?:exists?|present|absent))\b"
    r"|coming soon|--if-present|just -g|\[ -[defx] |2> ?/\S* \|\|"
    r"|準備中|あれば|存在すれば|存在する(?:場合|か)|(?:ある|ない)場合"
)
_EXAMPLE = lazy(
    r"(?i)\b(?:e\.g\.|such as|for (?:example|instance)\b|like [`\[\"]"
    r"|(?:good|bad|examples?)\W{0,2}:)"
    r"|例[:：)）え]|[❌✗✓✅]"
)
_OF_EXAMPLES = lazy(r"(?i)\bexamples?\b(?![/.-])")
_AND_SO_ON = lazy(r"[`*]* ?など")
_POINTS_TO = lazy(r"(?i)\b(?:see|read|refer to|consult|load)[*:]* [`\[*]*\Z")
_POINTS_BACK = lazy(r"[`*]* ?(?:を参照|を読|に従)")
_ALTERNATIVE = lazy(r"\|\||\(if\b|\bor\W{1,2}(?:npx|equivalent|similar)")
_NAME_OF_SAMPLE = lazy(r"[ \t]*+# \S+\s*\Z")
_ONE_EXAMPLE = lazy(r"(?i)\bexample\b")
_NO_COMMAND = lazy(
    r".* [—→←] |[ \t]*+(?:[-*|>] |\S+\": |\d+\. |\"?[A-Z][a-z]++:? |[a-z]++: |[^\x00-\x7f])"
)
_DATE = lazy(r"\b20\d\d-\d\d-\d\d(?![\w/-])")
_NOT_PROSE = lazy(r"`[^`]*+`|(?<![!-~])[!-~]*[/.:_-][A-Za-z0-9][!-~]*+")
_WORD = lazy(r"[^\W\d_]{2,}")
_EVERY = lazy(r"(?i)\b(?:each|every|whichever|per (?!the\b)[a-z]+(?![./-]))\b|各|それぞれ|ごと")
_IN_EVERY = lazy(r"(?i)\W* (?:files|(?:in|of|inside|under) (?:each|every|all|any))\b")
# "a `README.md`" or "the layer's CLAUDE.md", directly before a path.
_ONE_OF_MANY = lazy(
    r"(?i)\b(?:an?|any|all|no|its|their|own|another|nearest|nested|sibling|new"
    r"|(?!project|repo|skill)\w+'s) [`*_\"']*$"
)
_THE_ROOT = lazy(r"(?:\broot|top-level|ルートの|直下の) ?`?\Z")
_WELL_KNOWN = lazy(
    r"(?i)(?:readme|claude|agents|skill|contributing|changelog|license|package|pyproject|cargo|go"
    r"|tsconfig|requirements|makefile|dockerfile|index|main|settings|\.gitignore|\.mcp|\.env)"
    r"(?:\.[\w.]+)?|[\w-]+[.-]lock(?:\.\w+)?"
)
_HEADING = lazy(r"\n(#{2,6}) .{0,200}")
# `<example>` or `</report_template>`
_FORM_TAG = lazy(
    r"(?im)(?:^[ \t]*+<|<(/))([\w-]{0,40}?(?:template|example|output|(?<!in)format)[\w-]*+)>"
)
_LIST_ITEM = lazy(r"[ \t]*(?:[-*+] |\||\d+[.)] )")


class Wording(NamedTuple):
    """The sentence that holds a path or name, without the name itself."""

    before: str
    after: str
    lead_in: str
    """The line that introduces its list, table or code block, with the table's header."""
    headings: str
    """Those of its section and of the sections around it, one a line."""
    line: str
    block: CodeBlock | None

    @property
    def sentence(self) -> str:
        return f"{self.before} {self.after}"

    @property
    def tells_history(self) -> bool:
        """As in "`a.ts` was removed", or a git command that reads an older revision."""
        return bool(_HISTORY.search(self.sentence) or _IN_REVISION.search(self.before))

    @property
    def has_it_made(self) -> bool:
        """As in "Save the plan to `plan.md`"."""
        return bool(_TO_CREATE_BEFORE.search(self.before) or _TO_CREATE_AFTER.match(self.after))

    @property
    def may_be_missing(self) -> bool:
        """As in "Read `notes.md` if it exists"."""
        return bool(_MAY_BE_MISSING.search(self.sentence))

    @property
    def is_optional(self) -> bool:
        return self.may_be_missing or bool(_OPTIONAL.search(self.sentence))

    @property
    def expects_absence(self) -> bool:
        """Whether the sentence plainly holds true without the file."""
        return self.tells_history or self.has_it_made

    @property
    def may_tell_history(self) -> bool:
        nearby = f"{self.before[-_NEAR:]} {self.after[:_NEAR]}"
        return bool(
            self.tells_history
            or _FORMER.search(nearby)
            or _PAST_TENSE.match(self.after)
            or _HISTORY.search(self.lead_in)
            or _OF_ANOTHER_TIME.search(f"{self.headings} {self.lead_in}")
        )

    @property
    def may_expect_absence(self) -> bool:
        """Whether it may hold true without a file that was there when it was written."""
        if self.expects_absence or self.is_optional or self.may_tell_history:
            return True
        is_made = _MAKING_IT.search(self.before) or _TO_CREATE_BEFORE.search(self.lead_in)
        is_worked = not self.points_to_it and _ONE_EXAMPLE.search(self.headings)
        lead = f"{self.lead_in} {self.before}" if self.block else self.before
        return bool(is_made or is_worked or _DENIED.search(self.before) or _EXAMPLE.search(lead))

    @property
    def hints_at_absence(self) -> bool:
        """Whether anything near by speaks of examples, of making files or of another project."""
        is_made = not self.points_to_it and _MAKING.search(f"{self.lead_in} {self.before}")
        is_elsewhere = _ELSEWHERE.search(f"{self.lead_in} {self.sentence}")
        is_elsewhere = is_elsewhere or _AFTER_ANOTHER_SKILL.search(self.before)
        is_optional = _OPTIONAL.search(self.lead_in) or _MAY_BE_MISSING.search(self.lead_in)
        return self.is_example or bool(is_made or is_elsewhere or is_optional)

    @property
    def may_be_no_call(self) -> bool:
        is_forbidden = bool(_FORBIDDEN.search(self.sentence))
        return is_forbidden or self.may_tell_history or self.is_example or self.is_optional

    @property
    def is_spoken_of(self) -> bool:
        """Whether a name is denied or compared with, which holds true without it."""
        return bool(_SPOKEN_OF_BEFORE.search(self.before) or _SPOKEN_OF_AFTER.match(self.after))

    @property
    def is_example(self) -> bool:
        lead = f"{self.lead_in} {self.before}"
        # In "For examples, see `a.md`", the file holds the examples and is none.
        is_of_examples = _OF_EXAMPLES.search(lead) and not self.points_to_it
        return bool(_EXAMPLE.search(lead) or is_of_examples or _AND_SO_ON.match(self.after))

    @property
    def is_in_sample(self) -> bool:
        """Whether it stands in a block of source code, data or text, and not of commands."""
        if self.block is None:
            return False
        is_text = not self.block.language and _NO_COMMAND.match(self.line)
        return bool(is_text or _NAME_OF_SAMPLE.match(self.line)) or not self.block.may_hold_commands

    @property
    def points_to_it(self) -> bool:
        return bool(_POINTS_TO.search(self.before) or _POINTS_BACK.match(self.after))

    @property
    def is_record(self) -> bool:
        """A line that is a whole paragraph, or has a date or some history, tells a story."""
        line = self.line
        return len(line) > _LONG_LINE or bool(_DATE.search(line) or _HISTORY.search(line))

    @property
    def plain_words(self) -> list[str]:
        """The words of the line, without its code, paths and names."""
        return _WORD.findall(_NOT_PROSE.sub(" ", self.line))

    @property
    def offers_alternative(self) -> bool:
        """As in "`npm run check` or `npx tsc`"."""
        return bool(_ALTERNATIVE.search(self.sentence))


def wording_at(text: str, start: int, end: int) -> Wording:
    first, last = line_around(text, start)
    above = text[max(first - _LEAD_IN_REACH, 0) : first].splitlines()
    before = text[max(first, start - _MARGIN) : start]
    after = text[end : min(last, end + _MARGIN)]
    block = block_at(text, start)
    # A sentence of wrapped text goes on in the lines around.
    for line, earlier in pairwise([text[first:last], *reversed(above)]):
        if block or len(before) >= _MARGIN or _BLOCK_START.match(line) or not earlier.strip():
            break
        before = f"{earlier} {before.lstrip(_INDENT)}"[-_MARGIN:]
    below = text[last : last + _MARGIN].split("\n")[1:2]
    if not block and below and not _BLOCK_START.match(below[0]) and text[first] != "#":
        after = f"{after} {below[0].strip()}"
    if block:
        above = text[max(block.start - _LEAD_IN_REACH, 0) : block.start].splitlines()
    lead_in = _lead_in(above) if block or _LIST_ITEM.match(text, first) else ""
    sections = _sections(text)
    _, headings = sections[bisect_right(sections, first, key=lambda section: section[0]) - 1]
    # The words in other paths, as in `legacy/a.ts`, say nothing about this one.
    before = _OWN_START.sub("", before)
    before, after = (_OTHER_PATH.sub("…", side) for side in (before, after))
    before, after = _SENTENCE_END.split(before)[-1], _SENTENCE_END.split(after)[0]
    return Wording(before, after, lead_in, headings, text[first:last], block)


@lru_cache(maxsize=2)
def _sections(text: str) -> list[tuple[int, str]]:
    """List where each section starts, with its headings. A title tells nothing of one line."""
    sections = [(0, "")]
    around: dict[str, str] = {}
    for heading in _HEADING.finditer(f"\n{text}"):
        if not block_at(text, heading.start()):
            around = {level: line for level, line in around.items() if level < heading[1]}
            around[heading[1]] = heading[0]
            sections.append((heading.end(), "".join(around.values())))
    return sections


def is_in_form(text: str, offset: int) -> bool:
    """Tell whether an offset lies between the tags of an example, or of a form to fill in."""
    return bisect_right(_form_edges(text), offset) % 2 == 1


@lru_cache(maxsize=2)
def _form_edges(text: str) -> list[int]:
    """List the start and the end of each outermost form. A tag that is never closed is a blank."""
    edges: list[int] = []
    opened: dict[str, int] = {}
    for tag in _FORM_TAG.finditer(text):
        if not tag[1]:
            opened[tag[2]] = tag.start()
        elif (start := opened.pop(tag[2], None)) is not None:
            del edges[bisect_right(edges, start) // 2 * 2 :]
            edges += start, tag.end()
    return edges


def _lead_in(above: list[str]) -> str:
    header = ""
    for line in reversed(above):
        if line.lstrip().startswith("|"):
            header = line
        elif line.strip() and not _LIST_ITEM.match(line):
            return f"{line[-_MARGIN:]} {header[:_MARGIN]}"
    return header[:_MARGIN]


def has_made(text: str, start: int, end: int) -> bool:
    """Tell by its line alone, which is quick, whether a text has this whole path made."""
    first, last = line_around(text, start)
    before, after = text[max(first, start - _MARGIN) : start], text[end : min(last, end + _MARGIN)]
    return not after[:1].isalnum() and Wording(before, after, "", "", "", None).has_it_made


def is_placeholder(name: str) -> bool:
    return _PLACEHOLDER.search(name) is not None


def is_well_known(name: str) -> bool:
    """Tell whether any project or package may have a file of that name."""
    return _WELL_KNOWN.fullmatch(name) is not None


def speaks_of_many(before: str, after: str) -> bool:
    """Judge the two sides of a path in its sentence, as in "every package has a README.md"."""
    is_one_of_many = _ONE_OF_MANY.search(before) or _EVERY.search(before[-_NEAR:])
    return bool(is_one_of_many or _IN_EVERY.match(after)) and not means_the_top_one(before)


def means_the_top_one(before: str) -> bool:
    """As in "the root `package.json`"."""
    return _THE_ROOT.search(before) is not None

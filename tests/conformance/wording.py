"""The lines of generated documents: references, and the prose and inline markup around them."""

import posixpath
from collections.abc import Callable
from random import Random


def weighted(random: Random, table: dict[str, float]) -> str:
    return random.choices(list(table), list(table.values()))[0]


# `#` stands for a number that makes each target unique, so that each load has one cause.
# fmt: off
FILE_NAMES = {
    "docs/guide#.md": 30, "notes#.md": 8, "docs/api/v2/auth-flow#.md": 6, "src/index#.ts": 6,
    "package#.json": 4, "README#": 3, "docs/code_style_#.md": 5, "pkg#/__init__.py": 3,
    "src/__tests__/a#.test.ts": 2, "_drafts/plan#.md": 2, "docs/_index#.md": 1, "docs/設計#.md": 5,
    "仕様書#.md": 2, "docs/#/手順": 1, "docs/café#.md": 1, "docs/🙂#.md": 1,
    "Design Docs/api #.md": 4, "docs/会議\u3000メモ#.md": 0.5, "app/[id]/page#.tsx": 2,
    "app/(shop)/cart#.tsx": 2, "app/[...slug]/(x)/p#.md": 0.5, "app/@modal/m#.tsx": 1,
    "routes/$id#.tsx": 1, "routes/+page#.svelte": 1, ".github/ci#.yml": 2, ".tool#rc": 1,
    "db/schema#.prisma": 1, "rules/style#.mdc": 1, "docs/OLD#.MD": 1, "r&d/q#.md": 1,
    "docs/it's#.md": 0.5, "docs/plan(#).md": 1, "c++/n#.hpp": 0.5, "2025-01-#.txt": 1,
    "dist/a#.zip": 0.5, "docs/a#.md.bak": 0.5, "docs/~tmp#.md": 0.5, "docs/a,b#.md": 0.5,
}
FOLDER_NAMES = {"lib#": 3, "src/parts#": 3, "資料#/図": 1, "My Notes #": 1, "app/[k#]": 1}
FRAGMENTS = {
    "": 80, "#L2-4": 4, "#L3": 2, "#L2-L4": 1, "#2-3": 1, "#setup": 3, "#見出し": 1, ":12": 1,
    "#L4-2": 0.3, "#L1-": 0.3, "#L2,4": 0.3, "#a#b": 0.2, "#": 0.3, "?raw": 0.3, "#L2-3#x": 0.2,
}
SPELLINGS = {
    "@%": 85, '@"%"': 3, "@'%'": 0.5, "＠%": 0.7, "@ %": 0.7, "\\@%": 0.5, "@@%": 0.3,
    "@<%>": 0.3, "@`%`": 0.5, "@import %": 0.3, '@"%': 0.3, "@[%]": 0.3,
}
WRAPPERS = {
    "%": 110, "**%**": 6, "*%*": 2, "_%_": 2, "__%__": 1, "***%***": 1, "~~%~~": 1, "`%`": 5,
    "`cat % | head`": 2, "`` % ``": 0.5, "(%)": 3, "(see %)": 4, "( % )": 1, "[%]": 1,
    "[see % ]": 0.5, '"%"': 1, "'%'": 0.5, "「%」": 2, "（%）": 2, "「 % 」": 1, "【%】": 0.5,
    "**read % first**": 2, "**必ず % を読む**": 1, "**「%」**": 0.5, "_see % too_": 1,
    "*see **%** too*": 0.5, "[%](docs/x.md)": 3, "[the guide](%)": 1, "[%][ref]": 1,
    "[read % now](https://example.com/a_(b))": 0.7, '[x](y.md "see % here")': 0.5,
    "[%](My Docs/x.md)": 0.5, "[**%**](<a b.md>)": 0.3, "![see % ](a.png)": 0.5, "[[%]]": 0.5,
    "<b>%</b>": 1, "<code>%</code>": 1, "<file>%</file>": 1, "<file_path> % </file_path>": 0.7,
    '<a href="x" title="see % here">x</a>': 0.3, "<!-- % -->": 1.5, "<%>": 0.5, "<see % >": 0.3,
    "<参照>%</参照>": 0.3, "{%}": 0.3, "{{ % }}": 0.3, "**%": 0.4, "%**": 0.4, "`%": 0.4,
}
OPENINGS = {
    "": 45, "See ": 14, "Read the rules in ": 6, "Follow ": 4, "Rules: ": 4, "Rules:": 1,
    "**Style**: ": 5, "**Style:** ": 3, "**Style:**": 1, "`make test` uses ": 3, "`x`": 0.5,
    "詳細は ": 6, "詳細は": 3, "規約：": 2, "**規約**：": 1, "**規約：** ": 1, "**規約：**": 0.7,
    "見て。": 2, "まず、": 2, "本当？": 0.5, "参照\u3000": 2, "・": 1, "※ ": 0.5, "→ ": 2,
    "📄 ": 1, "✅": 0.5, "see\t": 0.5, "see\xa0": 0.5, "a/": 0.3, "x<br>": 0.5, "&nbsp;": 0.3,
}
ENDINGS = {
    "": 50, ".": 9, ",": 3, ":": 3, ";": 1, "!": 1, "?": 1, "...": 0.5, ").": 0.7, "'s": 0.7,
    " for details.": 9, " - the rules": 5, " — overview": 2, "—short": 0.5, ": the rules": 3,
    " (required)": 2, "(required)": 0.5, " を参照。": 6, "を参照": 3, "。": 3, "、": 1,
    "のAPI": 0.5, "\u3000を読む": 1, "（必須）": 1, "  ": 1, "\\": 0.5, "<br>": 0.7, "/": 0.3,
    " <!-- keep -->": 1, "[^1]": 0.3,
}
PROSE = [
    "Keep functions small.", "Run `npm test` before you commit.", "**Never** push to main.",
    "Use snake_case for file_names.", "Match *.ts and **/*.tsx files.", "2 * 3 = 6, and a_b < c.",
    "Private names start with _ or __.", "Return `Promise<void>` or List<T>.", "Don't guess.",
    "Ask @alice or mail ops@example.com.", "We use @types/node and `@acme/ui`.", 'Say "done".',
    "See <https://example.com/a_b> or https://example.com/x_y_.", "It costs $5 & up -> later.",
    "Replace <name> with [your name].", "A lone ` is a backtick.", "Escape \\* and \\_ and \\`.",
    "[Docs](https://example.com) and ![logo](a.png).", "Paths look like C:\\src\\app.",
    "_Optional_ and *rare*.", "**IMPORTANT**:", "⚠️ **Careful!**", "Press <kbd>Ctrl</kbd>+C.",
    "日本語で回答すること。", "**重要**：テストを先に書く。", "**「必須」**の項目です。",
    "型は`any`を避ける。", "（詳しくは後述）", "*注*：変更しない！", "Steps (in order):",
]
# fmt: on


class Writer:
    """Writes lines for one file, and adds what they point at to a case's files."""

    def __init__(
        self,
        random: Random,
        target: Callable[[str], str],
        folder: str,
        is_prompt: bool,
    ) -> None:
        self.random = random
        self._target = target
        self._folder = folder
        self._is_prompt = is_prompt

    def line(self) -> str:
        parts = self.random.choices((1, 2, 3), (70, 22, 8))[0]
        return weighted(self.random, {" ": 8, ", ": 1, "、": 0.5, " / ": 0.5}).join(
            self.phrase() if self.random.random() < 0.7 else self.prose() for _ in range(parts)
        )

    def prose(self) -> str:
        return self.random.choice(PROSE)

    def phrase(self) -> str:
        opening, wrapper, ending = (
            weighted(self.random, table) for table in (OPENINGS, WRAPPERS, ENDINGS)
        )
        return opening + wrapper.replace("%", self.reference()) + ending

    def reference(self) -> str:
        random = self.random
        kinds = {"file": 85, "folder": 7, "agent": 7} if self._is_prompt else {"file": 97}
        kind = weighted(random, {"folder": 1.5, "agent": 0.5, "missing": 2} | kinds)
        target = self._target(kind)
        if kind == "agent":
            return random.choice((f"@agent-{target}", f'@"{target} (agent)"', f"@{target}"))
        path = self._path_to(target)
        path += random.choice(("", "/")) if kind == "folder" else weighted(random, FRAGMENTS)
        if " " in path and random.random() < 0.85:
            is_quoted = self._is_prompt == (random.random() < 0.85)
            return f'@"{path}"' if is_quoted else "@" + path.replace(" ", "\\ ")
        return weighted(random, SPELLINGS).replace("%", path)

    def _path_to(self, target: str) -> str:
        path = posixpath.relpath(target, self._folder)
        forms = {path: 80, f"./{path}": 14, f"{{root}}/{target}": 2, f"x/../{path}": 0.5}
        forms |= {f"/{path}": 0.5}
        if target.startswith("home/"):
            forms[f"~/{target.removeprefix('home/')}"] = 200
        path = weighted(self.random, forms)
        slip = self.random.random()
        if slip < 0.01:
            return path.replace("/", "\\")
        return path.replace("_", "\\_") if slip < 0.03 else path

"""Takes the manual's pictures anew, into docs/images. pytest runs this file only if it is named."""

import pytest

from editors.neovim import INIT
from editors.support import REPOSITORY, program, until, until_equal, until_shown
from editors.vscode import HOVER, STATUS, TREE_ROWS
from workspaces import write

MEMORY = """# Shop

Read these before you change anything.

- Architecture: @docs/architecture.md
- Scripts: @package.json
"""
FILES = {
    "CLAUDE.md": MEMORY,
    "docs/architecture.md": "# Architecture\n\n@data-model.md\n\n"
    + "Orders flow through a queue.\n" * 90,
    "docs/data-model.md": "# Data model\n\n" + "An order has lines, and a line a price.\n" * 40,
    "docs/style-guide.md": "# Style guide\n\nSmall functions, plain names.\n",
    "docs/testing/guidelines.md": "# Testing\n\nEvery bug gets a test.\n",
    "package.json": {"name": "shop", "scripts": {"test": "pytest", "lint": "ruff check"}},
    ".claude/rules/api.md": '---\npaths: ["app/api/**"]\n---\nVersion every endpoint.\n',
    ".cursor/rules/guide.mdc": "Prefer composition.\n",
}
TERMINAL = ".editor-instance .xterm-screen"


@pytest.fixture
def project(home):
    """Where its paths are short."""
    folder = home / "shop"
    folder.mkdir()
    return folder


@pytest.fixture
def keep(project):
    write(project, FILES)
    folder = REPOSITORY / "docs/images"
    return lambda code, name, target="page": code.screenshot(folder / f"{name}.png", target)


def test_vscode(keep, vscode):
    code = vscode(
        "CLAUDE.md",
        settings={"editor.fontSize": 15, "breadcrumbs.enabled": False, "editor.hover.above": False},
    )
    code.resize(1100, 480)
    until(lambda: code.text(".codelens-decoration"))
    code.go_to_end()
    code.call("mouse", "move", 0, 0)
    code.type("- Style: @guide")
    until(code.suggestions, lambda shown: "docs/style-guide.md" in shown and len(shown) < 7)
    keep(code, "vscode-completion")

    code.press("Escape", "Shift+Home")
    code.call("keyboard", "insertText", '- Checkout: @"Design Docs/checkout.md"\n- @docs/gone.md\n')
    until_equal(code.squiggles, 2)
    code.drag((322, 300), (440, 300))
    code.click(STATUS)
    code.click(".pane-header", "shop")
    until_shown(lambda: code.text(TREE_ROWS), "gone.md")
    total = until_shown(code.status, "2 skipped").split()[0]
    until_shown(lambda: code.text(".codelens-decoration"), total)
    code.go_to_end()
    code.call("mouse", "move", 0, 0)
    code.press("ArrowUp", "ArrowUp", *["ArrowRight"] * 14)
    code.hover("quoted-path")
    # The hover is drawn anew when the server's part of it comes.
    until_shown(lambda: code.text(HOVER), "Start folder")
    until_shown(lambda: code.text(HOVER), "Quick Fix")
    keep(code, "vscode-warning")


def test_neovim(keep, vscode, tmp_path):
    """VS Code's terminal is only the screen here."""
    init = tmp_path / "init.lua"
    more = "vim.cmd('set number termguicolors background=dark'); vim.lsp.inlay_hint.enable()"
    init.write_text(INIT.format(plugin=REPOSITORY / "clients/neovim", more=more))
    shell = {"path": program("nvim"), "args": ["-n", "-i", "NONE", "-u", str(init), "CLAUDE.md"]}
    settings = {
        "terminal.integrated.profiles.linux": {"nvim": shell},
        "terminal.integrated.defaultProfile.linux": "nvim",
        "terminal.integrated.gpuAcceleration": "off",
        "terminal.integrated.enableKittyKeyboardProtocol": False,
        "terminal.integrated.fontSize": 15,
    }
    code = vscode("CLAUDE.md", settings=settings)
    code.run("Create New Terminal in Editor Area")
    code.resize(1200, 400)

    def screen():
        return code.text(".xterm-rows")

    until_shown(screen, "tokens")
    code.type("Go- Style: @guide")
    until(screen, lambda text: "docs/style-guide.md" in text and "cart.py" not in text)
    until_shown(screen, "- Style: @guide")
    keep(code, "neovim-completion", TERMINAL)

"""The `instructionFiles` option, which chooses between CLAUDE.md and AGENTS.md."""

from collections.abc import Iterator
from enum import Enum

from atref.claude.facts import AGENTS_MD_PLUGINS
from atref.claude.settings import Setting, Settings

OPTION = "instructionFiles"


class Mode(Enum):
    FALLBACK = "claude-md-or-agents-md"
    CLAUDE_ONLY = "claude-md"
    BOTH = "claude-md-and-agents-md"
    MANAGED_ONLY = "managed-only"


_WORDS = {
    OPTION: {mode.value: mode for mode in Mode},
    # The option's earlier name and words.
    "projectInstructions": {
        "claude": Mode.CLAUDE_ONLY,
        "both": Mode.BOTH,
        "none": Mode.MANAGED_ONLY,
    },
}


def option_keys() -> Iterator[tuple[str, ...]]:
    """Each place in a settings file at which the mode can be written, strongest first."""
    return (("pluginConfigs", name, "options", key) for key in _WORDS for name in AGENTS_MD_PLUGINS)


def instruction_mode(settings: Settings) -> tuple[Mode, Setting | None]:
    """A project can switch the plugin off, but it cannot set its options."""
    switches = (
        each for name in AGENTS_MD_PLUGINS for each in settings.values("enabledPlugins", name)
    )
    if (switch := next(switches, None)) and switch.word == "false":
        return Mode.CLAUDE_ONLY, switch
    chosen = [
        (_WORDS[keys[-1]].get(setting.word, Mode.FALLBACK), setting)
        for keys in option_keys()
        for setting in settings.values(*keys)
        if not setting.level.is_repositorys
    ]
    return max(chosen, key=lambda each: each[1].level.value, default=(Mode.FALLBACK, None))

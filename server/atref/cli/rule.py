"""`atref rule`."""

from argparse import ArgumentParser, Namespace

from atref.cli.terminal import CannotRun, styled
from atref.rules.catalog import RULES
from atref.rules.manual import rule_page
from atref.rules.own_settings import unknown


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?")


def run(arguments: Namespace) -> int:
    if arguments.name is None:
        for rule in RULES.values():
            print(f"{rule.name:<22}{styled(f'{rule.severity:<9}', rule.severity)}{rule.summary}")
    elif arguments.name in RULES:
        print(rule_page(RULES[arguments.name]).removeprefix("## "), end="")
    else:
        raise CannotRun(unknown("rule", arguments.name, RULES).message)
    return 0

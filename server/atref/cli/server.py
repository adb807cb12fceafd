"""`atref server`."""

from argparse import Namespace

from atref.lsp.start import serve


def run(_arguments: Namespace) -> int:
    return serve()

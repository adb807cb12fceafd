"""The least that a pygls server can be, as a peer for start-up time and memory."""

from pygls.lsp.server import LanguageServer

if __name__ == "__main__":
    LanguageServer("bare", "1").start_io()

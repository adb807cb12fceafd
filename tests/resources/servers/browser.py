"""A user who agrees to everything: `browser.py URL` follows the redirects to their end."""

import sys
from urllib.request import ProxyHandler, build_opener


def visit(url):
    build_opener(ProxyHandler({})).open(url).close()


if __name__ == "__main__":
    visit(sys.argv[1])

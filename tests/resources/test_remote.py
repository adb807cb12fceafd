"""Redirects, proxies, helpers and refusals, against the stub of the conformance cases."""

import os
import socket
import sys
import threading

import pytest
from stub_host import host

from atref.resources.types import ServerStatus
from resources.support import launch
from waiting import PATIENCE


def remote(words, transport="http", **more):
    scheme = "ws" if transport == "ws" else "http"
    return {"type": transport, "url": f"{scheme}://{host()}/mcp?{words}", **more}


@pytest.mark.parametrize(
    ("words", "transport"),
    [("doc://a", "ws"), ("doc://a&--gzip", "http"), ("doc://a&--sse", "http")],
)
def test_lists_and_reads(pool, words, transport):
    server = launch(remote(words, transport))
    assert list(pool.listing(server, PATIENCE).resources) == ["doc://a"]
    assert pool.read(server, "doc://a").result(PATIENCE).text == "Stub resource: doc://a"


@pytest.mark.parametrize("transport", ["http", "ws"])
@pytest.mark.parametrize("name", ["ANTHROPIC_API_KEY", "NPM_TOKEN", "npm_token", "INPUT_NPM_TOKEN"])
def test_a_credential_variable_is_not_sent(pool, name, transport):
    config = remote(f"header:A&url:${{{name}}}", transport, headers={"A": f"${{{name}:-x}}"})
    listing = pool.listing(launch(config, **{name: "secret"}), PATIENCE)
    assert list(listing.resources) == ["header://empty", "url:"]


@pytest.mark.parametrize(("value", "sent"), [("http://a/b", "b"), ("http://me:pw@a/b", "empty")])
def test_a_base_url_is_sent_unless_it_holds_a_password(pool, value, sent):
    config = remote("header:A", headers={"A": "${ANTHROPIC_BASE_URL}"})
    listing = pool.listing(launch(config, ANTHROPIC_BASE_URL=value), PATIENCE)
    assert list(listing.resources) == [f"header://{sent}"]


@pytest.mark.parametrize("transport", ["http", "sse"])
def test_headers_follow_a_redirect_only_within_the_origin(pool, transport):
    def listing(words):
        words += "&--sse" if transport == "sse" else ""
        headers = {"X-Key": "key", "Authorization": "token"}
        config = remote(f"header:X-Key&header:Authorization&{words}", transport, headers=headers)
        return pool.listing(launch(config), PATIENCE)

    near, far = listing("--moved=307"), listing("--moved=307&--elsewhere")
    assert (list(near.resources), near.is_complete) == (["header://key", "header://token"], True)
    assert (list(far.resources), far.is_complete) == (["header://unset"], False)
    assert "redirects elsewhere" in far.detail


@pytest.mark.parametrize(
    ("transport", "more", "status", "detail"),
    [
        ("http", {}, ServerStatus.NEEDS_SIGN_IN, "The server wants a sign-in"),
        (
            "http",
            {"headers": {"X-Key": "x"}},
            ServerStatus.NEEDS_SIGN_IN,
            "refused the entry's headers",
        ),
        ("http", {"headers": {"authorization": "x"}}, ServerStatus.FAILED, "Authorization header"),
        ("sse", {"headers": {"Authorization": "x"}}, ServerStatus.FAILED, "Authorization header"),
        (
            "http",
            {"headersHelper": "exit 3"},
            ServerStatus.FAILED,
            '"headersHelper" exited with code 3',
        ),
        ("ws", {}, ServerStatus.FAILED, "refused the entry's headers"),
    ],
)
def test_a_refusal_names_what_to_mend(pool, transport, more, status, detail):
    listing = pool.listing(launch(remote("doc://a&--key=k", transport, **more)), PATIENCE)
    assert (listing.status, detail in listing.detail) == (status, True)


@pytest.mark.parametrize(
    ("code", "detail"),
    [
        ("print(dict(A='a & b').__str__().replace(chr(39), chr(34)))", ""),
        ("print([])", "no JSON object"),
        ("while True: print('x' * 9999)", "no JSON object"),
        ("import time; time.sleep(99)", "took over"),
    ],
)
def test_a_helper_gives_headers_or_leaves_the_list_in_doubt(pool, monkeypatch, code, detail):
    if "sleep" in code:
        monkeypatch.setattr("atref.resources.headers_helper.HELPER_SECONDS", 0.1)
    config = remote("header:A", headersHelper=f'"{sys.executable}" -c "{code}"')
    listing = pool.listing(launch(config), PATIENCE)
    assert list(listing.resources) == ["header://unset" if detail else "header://a & b"]
    assert (listing.is_complete, detail in listing.detail) == (not detail, True)


def test_mcp_timeout_may_also_lengthen_the_wait(make_pool):
    pool, config = make_pool(connect_seconds=0.01), remote("doc://a&--slow=0.2")
    assert "in time" in pool.listing(launch(config), PATIENCE).detail
    assert pool.listing(launch(config, MCP_TIMEOUT="60000"), PATIENCE).is_complete


@pytest.fixture
def proxy(cleanup, monkeypatch):
    """Hangs up on everyone. Gives its address, and the first bytes that each caller sent."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    listener, greetings = cleanup.enter_context(socket.create_server(("127.0.0.1", 0))), []

    def serve():
        with listener.accept()[0] as caller:
            greetings.append(caller.recv(4))

    thread = threading.Thread(target=serve, daemon=True)
    thread.start()
    yield f"127.0.0.1:{listener.getsockname()[1]}", greetings
    # An `accept` that is left waiting could take a caller from a later test's socket.
    socket.create_connection(listener.getsockname()).close()
    thread.join()


@pytest.mark.parametrize(("scheme", "greeting"), [("socks5://", b"\5\1\0"), ("", b"POST")])
def test_a_proxy_is_used(make_pool, proxy, scheme, greeting):
    address, greetings = proxy
    server = launch(remote("doc://a"), HTTP_PROXY=scheme + address)
    listing = make_pool(connect_seconds=5).listing(server, PATIENCE)
    assert (listing.status, greetings) == (ServerStatus.FAILED, [greeting])


def test_a_proxy_of_an_unknown_kind_matters_only_where_it_is_used(pool, proxy):
    def listing(**variables):
        return pool.listing(launch(remote("doc://a"), **variables), PATIENCE)

    url = f"socks4://{proxy[0]}"
    assert "proxy variable" in listing(HTTP_PROXY=url).detail
    assert listing(HTTP_PROXY=url, NO_PROXY="example.test, 127.0.0.1").is_complete
    assert listing(ALL_PROXY=url, HTTPS_PROXY=url).is_complete

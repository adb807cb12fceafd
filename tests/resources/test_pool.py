import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from atref.resources.limits import MAX_PREVIEW_CHARACTERS, Timing
from atref.resources.slot import Slot
from atref.resources.types import Content, Resource, ResourceList, ServerStatus
from resources.oauth_server import OAuthServer
from resources.support import is_running, launch, mock_config, started
from waiting import PATIENCE, eventually


@pytest.mark.parametrize(
    ("code", "heavy"),
    [
        ("import atref.hooks.review, atref.hooks.prompts, atref.cli.check", "cattrs filelock"),
        ("import atref.lsp.start", "filelock sqlite3 mcp"),
        ("from atref.resources.pool import Pool; Pool().close()", "mcp anyio httpx2"),
    ],
)
def test_a_library_is_imported_only_once_it_is_needed(code, heavy):
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    assert set(subprocess.check_output(command, text=True).split()) & set(heavy.split()) == set()


@pytest.mark.parametrize("route", ["stdio", "json", "events", "sse"])
def test_every_page_is_read(pool, mock, route):
    listing = pool.listing(mock("normal", route), PATIENCE)
    assert (listing.status, listing.detail, listing.is_complete) == (ServerStatus.READY, "", True)
    assert len(listing.resources) == 5
    text = Resource("mock://text", "text", "A text", "", "text/plain", 5)
    assert listing.resources["mock://text"] == text
    assert listing.templates[2] == Resource("mock://c/{id}", "c", is_template=True)


def test_ui_resources_are_hidden():
    assert Resource("ui://panel").is_hidden
    assert Resource("app://panel", mime_type="text/html; profile=mcp-app").is_hidden
    assert not Resource("gui://panel", mime_type="text/html").is_hidden


@pytest.mark.parametrize(("behaviour", "count"), [("no-resources", 0), ("no-templates", 5)])
def test_a_list_that_the_server_lacks_is_empty_and_complete(pool, mock, behaviour, count):
    listing = pool.listing(mock(behaviour), PATIENCE)
    assert (listing.status, listing.is_complete) == (ServerStatus.READY, True)
    assert (len(listing.resources), listing.templates) == (count, ())


def test_listing_does_not_wait_for_the_server(pool, mock, log, changes):
    server = mock("hang")
    first = pool.listing(server)
    eventually(lambda: started(log))
    assert first.status is ServerStatus.CONNECTING
    assert pool.listing(server, 0.01) is first
    assert changes == []


def test_equal_launches_from_many_threads_share_one_process(pool, mock, log, changes):
    with ThreadPoolExecutor(8) as threads:
        listings = list(threads.map(lambda _: pool.listing(mock(), PATIENCE), range(40)))
    assert {id(listing) for listing in listings} == {id(listings[0])}
    assert len(started(log)) == 1
    assert len(eventually(lambda: changes)) == 1


def test_reading(pool, mock):
    server = mock()
    names = ("text", "binary", "long", "nope")
    futures = [pool.read(server, f"mock://{name}") for name in names]
    assert [future.result(PATIENCE) for future in futures] == [
        Content("text/plain", 5, "hello"),
        Content("image/png", 1000, None),
        Content("", 300_000, "設" * MAX_PREVIEW_CHARACTERS, is_truncated=True),
        Content(error="The server has no such resource."),
    ]


@pytest.mark.parametrize(
    ("behaviour", "route"),
    [("normal", "stdio"), ("normal", "events"), ("normal", "sse"), ("modern", "stdio")],
)
def test_lists_follow_notifications(pool, mock, changes, behaviour, route):
    server = mock(behaviour, route)
    before = pool.listing(server, PATIENCE)
    pool.read(server, "mock://add")
    eventually(lambda: len(changes) == 2)
    assert "mock://added/5" in pool.listing(server).resources
    assert "mock://added/5" not in before.resources


def test_a_stale_list_is_fetched_again_and_replaced_only_if_it_differs(make_pool, mock, changes):
    pool, server = make_pool(stale_seconds=0), mock()
    first = pool.listing(server, PATIENCE)
    assert pool.listing(server, PATIENCE) is first
    assert len(changes) == 1
    pool.read(server, "mock://add-quietly").result(PATIENCE)
    assert "mock://added/5" in pool.listing(server, PATIENCE).resources


def test_an_idle_server_is_closed_and_its_list_kept(make_pool, mock, log):
    pool, server = make_pool(idle_seconds=0), mock()
    listing = pool.listing(server, PATIENCE)
    eventually(lambda: not is_running(started(log)[0]))
    for _ in range(20):
        assert pool.listing(server, PATIENCE) is listing
    assert len(started(log)) == 1
    assert pool.read(server, "mock://text").result(PATIENCE).text == "hello"
    assert len(started(log)) == 2


def test_a_closed_server_is_reopened_for_a_stale_list(make_pool, mock, log):
    pool, server = make_pool(idle_seconds=0, stale_seconds=0), mock()
    pool.listing(server, PATIENCE)
    eventually(lambda: not is_running(started(log)[0]))
    assert pool.listing(server, PATIENCE).status is ServerStatus.READY
    assert len(started(log)) == 2


def test_a_crashed_server_is_restarted_when_asked_for(make_pool, mock, log, changes):
    pool, server = make_pool(retry_seconds=0), mock()
    listing = pool.listing(server, PATIENCE)
    psutil.Process(started(log)[0]).kill()
    eventually(lambda: pool.listing(server, PATIENCE) and len(started(log)) == 2)
    assert pool.listing(server, PATIENCE) is listing
    assert len(changes) == 1


def test_a_failed_server_is_tried_again(make_pool, project):
    script = project / "server.py"
    pool = make_pool(retry_seconds=0)
    server = launch({"command": sys.executable, "args": [str(script)]})
    assert pool.listing(server, PATIENCE).status is ServerStatus.FAILED
    script.write_text(f"import runpy; runpy.run_path({mock_config()['args'][0]!r})")
    assert pool.listing(server, PATIENCE).status is ServerStatus.READY


@pytest.mark.parametrize("behaviour", ["exit", "exit-after-list"])
def test_asking_again_on_each_change_does_not_respawn(make_pool, mock, log, behaviour):
    server, seen = mock(behaviour), []
    pool = make_pool(lambda: seen.append(pool.listing(server)))
    pool.listing(server, PATIENCE)
    eventually(lambda: seen and not is_running(started(log)[0]))
    for _ in range(20):
        pool.listing(server, PATIENCE)
        time.sleep(0.01)
    assert len(started(log)) == len(seen) == 1


def test_reading_from_a_failed_server_does_not_respawn_it(pool, mock, log):
    server = mock("exit")
    for _ in range(3):
        content = pool.read(server, "mock://text").result(PATIENCE)
        assert content.error == "The server exited with code 3."
    assert len(started(log)) == 1


def test_no_pause_follows_a_try_that_expired_on_its_way(pool):
    """As when a sign-in is stored while a request without it awaits its refusal."""
    with OAuthServer() as server:
        docs = launch(server.entry())
        server.is_answering.clear()
        pool.listing(docs)
        pool.expire(docs)
        server.is_answering.set()
        eventually(lambda: pool.listing(docs).status is ServerStatus.NEEDS_SIGN_IN)
        for _ in range(3):
            pool.listing(docs, PATIENCE)
        assert len(server.rejected) == 2


def test_the_pause_doubles_up_to_its_limit(monkeypatch):
    class Clock:
        now = 0

        @classmethod
        def monotonic(cls):
            return cls.now

    monkeypatch.setattr("atref.resources.slot.time", Clock)
    slot = Slot(
        launch({"command": "x"}), Timing(retry_seconds=2, max_retry_seconds=8), lambda: None
    )
    attempts = []
    for Clock.now in range(35):
        if slot.ask_for_list():
            attempts.append(Clock.now)
            slot.publish(ResourceList(ServerStatus.READY))
            slot.note_end(0, was_lost=True)
    assert attempts == [0, 2, 6, 14, 22, 30]


def test_a_failing_listener_does_not_break_the_connection(make_pool, mock, log, caplog):
    pool, server = make_pool(lambda: 1 / 0), mock()
    assert pool.read(server, "mock://text").result(PATIENCE).text == "hello"
    assert "ZeroDivisionError" in caplog.text


def test_keep_only_closes_the_other_servers(pool, log):
    kept, dropped = (launch(mock_config("normal", name, log=log)) for name in "ab")
    listing = pool.listing(kept, PATIENCE)
    pool.listing(dropped, PATIENCE)
    pending = pool.read(dropped, "mock://hang")
    pool.keep_only([kept])
    assert "closed" in pending.result(PATIENCE).error
    eventually(lambda: [is_running(pid) for pid in started(log)] == [True, False])
    assert pool.listing(kept) is listing


@pytest.mark.parametrize("route", ["stdio", "json", "sse"])
def test_close_answers_whatever_is_waiting(pool, mock, route):
    server = mock("normal", route)
    pending = pool.read(server, "mock://hang")
    pool.read(server, "mock://text").result(PATIENCE)
    pool.close()
    assert "closed" in pending.result(PATIENCE).error
    assert "closed" in pool.read(server, "mock://text").result(0).error
    assert pool.listing(server, PATIENCE).status is ServerStatus.FAILED


@pytest.mark.parametrize("route", ["stdio", "sse"])
def test_an_idle_pool_sleeps(pool, mock, route):
    pool.read(mock("normal", route), "mock://text").result(PATIENCE)
    loop = pool._worker._loop
    select, timeouts = loop._selector.select, []
    loop._selector.select = lambda timeout: (timeouts.append(timeout), select(timeout))[1]
    loop.call_soon_threadsafe(lambda: None)
    # The loop says how long it will sleep. Any polling would keep that below the idle limit.
    eventually(lambda: timeouts and timeouts[-1] > Timing().idle_seconds - PATIENCE)

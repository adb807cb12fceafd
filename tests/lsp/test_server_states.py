"""`@server:` shows resources, or else the server's state with the next step."""

import json
import sys
from urllib.parse import unquote

import pytest

from lsp_client import CAPABILITIES
from resources.oauth_server import TOKEN_MARK, OAuthServer
from resources.servers.browser import visit
from resources.support import mock_config, stub
from waiting import eventually
from workspaces import write

QUESTION = "window/showMessageRequest"
# A busy machine can pause atref after a look at an MCP server, until that server has answered.
SERVER_THAT_PAUSES = """
from atref.cli.main import main
from atref.resources.pool import Pool

def listing(pool, launch, wait, look=Pool.listing):
    seen = look(pool, launch, wait)
    look(pool, launch, wait=60)
    return seen

Pool.listing = listing
main(["server"])
"""


@pytest.fixture
def prompt(project):
    return project / "a.prompt.md"


@pytest.fixture
def declare(project):
    return lambda entry: write(project, {".mcp.json": {"mcpServers": {"docs": entry}}})


@pytest.fixture
def approved(declare, atref):
    def approve(entry):
        declare(entry)
        atref("trust", "--yes")

    return approve


def listed(editor, prompt):
    return {item["label"]: item for item in editor.complete(prompt, "@docs:‸")}


def test_a_dismissed_question_can_be_asked_again_from_the_list(declare, editor, prompt):
    declare(stub("doc://a"))
    (state,) = listed(editor, prompt).values()
    editor.wait(lambda: editor.messages(QUESTION))
    assert list(listed(editor, prompt)) == ["Review and approve docs"]
    assert len(editor.messages(QUESTION)) == 1
    editor.answer = "Approve"
    editor.execute(state["command"])
    editor.wait(lambda: editor.messages("atref/serverChanged") == [{"name": "docs"}])
    assert list(listed(editor, prompt)) == ["docs:doc://a"]


def test_an_entry_that_changes_back_is_asked_about_again(declare, editor, prompt):
    editor.answer = "Approve"
    for times, uri in enumerate(["doc://a", "doc://b", "doc://a"], 1):
        declare(stub(uri))
        eventually(lambda uri=uri: f"docs:{uri}" in listed(editor, prompt))
        assert len(editor.messages(QUESTION)) == times


def test_a_slow_server_says_so_and_then_announces_itself(approved, editor, prompt, tmp_path):
    approved(mock_config("gated", str(gate := tmp_path / "gate")))
    (label,) = listed(editor, prompt)
    assert "onnecting" in label
    gate.touch()
    editor.wait(lambda: editor.messages("atref/serverChanged"))
    assert "docs:mock://text" in listed(editor, prompt)


@pytest.mark.parametrize(
    ("entry", "in_list", "in_hover"),
    [
        (stub("doc://a"), "docs:doc://a", "Loads"),
        (mock_config("exit"), "Reconnect docs", "code 3"),
    ],
)
def test_a_server_that_has_just_answered_is_not_said_to_be_connecting(
    approved, project, start_editor, prompt, entry, in_list, in_hover
):
    approved(entry)
    command = (sys.executable, "-c", SERVER_THAT_PAUSES)
    assert list(listed(start_editor(project, command=command), prompt)) == [in_list]
    assert in_hover in start_editor(project, command=command).hover(prompt, "@docs:‸doc://a")


def test_a_server_that_exits_leaves_its_output_in_the_list_and_the_log(approved, editor, prompt):
    approved(mock_config("exit", "no-such-flag"))
    state = eventually(lambda: listed(editor, prompt).get("Reconnect docs"))
    assert ("code 3" in state["detail"], "no-such-flag" in state["documentation"]) == (True, True)
    assert "no-such-flag" in editor.messages("window/logMessage")[-1]["message"]


def test_a_trailing_comma_is_named(project, editor, prompt, check):
    write(project, {".mcp.json": '{"mcpServers": {\n"docs": {"command": "x"},}}'})
    (state,) = listed(editor, prompt).values()
    assert ".mcp.json:2" in state["detail"]
    write(project, {prompt.name: "@docs:doc://a"})
    messages = [each["message"] for each in check()]
    assert messages
    assert all("trailing comma" in each for each in messages), messages


def test_what_cannot_attach_is_marked_and_gets_no_fix(approved, editor, prompt):
    approved(stub("docs://root/", "issue://all", "issue://{id}"))
    items = eventually(lambda: len(found := listed(editor, prompt)) == 3 and found)
    assert "Will not load" in items["docs:docs://root/"]["detail"]
    editor.show(prompt, "@docs:docs://root/ @docs:issue://12")
    editor.expect(prompt, "malformed-reference", "unknown-resource")
    findings = editor.findings(prompt)
    assert "templates do not attach" in findings[1]["message"]
    titles = [fix["title"] for each in findings for fix in editor.actions(prompt, each["range"])]
    assert [title for title in titles if title.startswith("Write")] == []


def test_a_sign_in_is_offered_in_the_list_the_hover_and_a_code_action(
    approved, project, start_editor, prompt
):
    window = CAPABILITIES["window"] | {"showDocument": {"support": True}}
    extras = {"window": window, "experimental": {"commandLinks": True}}
    with OAuthServer() as server:
        approved(server.entry())
        editor = start_editor(project, capabilities=CAPABILITIES | extras)
        command = eventually(lambda: listed(editor, prompt).get("Sign in to docs"))["command"]
        link = editor.hover(prompt, "@docs:‸doc://a").rpartition("(command:")[2]
        assert unquote(link) == f"atref.signIn?{json.dumps(command['arguments'])})"
        where = editor.show(prompt, "@docs:‸doc://a")["position"]
        (action,) = editor.actions(prompt, {"start": where, "end": where})
        assert action["command"]["command"] == command["command"] == "atref.signIn"
        assert editor.messages("window/showDocument") == []

        editor.execute(command)
        (page,) = editor.wait(lambda: editor.messages("window/showDocument"))
        server.is_answering.clear()
        assert list(listed(editor, prompt)) == ["Sign in to docs"]
        server.is_answering.set()
        assert page["uri"].startswith(f"{server.origin}/authorization?")
        visit(page["uri"])
        eventually(lambda: "docs:doc://a" in listed(editor, prompt))
        editor.wait(lambda: len(editor.told()) > 1)
        shown, *later = editor.told()
        assert (page["uri"] in shown, later) == (True, ["Signed in to `docs`."])
        assert TOKEN_MARK not in json.dumps(editor.received)


def test_only_its_own_sign_in_makes_a_server_connect_again(
    home, editor, prompt, atref, monkeypatch
):
    monkeypatch.setattr("webbrowser.open", visit)
    with OAuthServer() as docs, OAuthServer() as wiki:
        write(home, {".claude.json": {"mcpServers": {"docs": docs.entry(), "wiki": wiki.entry()}}})
        eventually(lambda: "Sign in to docs" in listed(editor, prompt))

        docs.is_answering.clear()
        for command in ("login", "login", "logout"):
            assert atref(command, "wiki").status == 0
            assert list(listed(editor, prompt)) == ["Sign in to docs"]
        docs.is_answering.set()

        assert atref("login", "docs").status == 0
        assert list(listed(editor, prompt)) == ["docs:doc://a"]
        assert atref("logout", "docs").status == 0
        eventually(lambda: "Sign in to docs" in listed(editor, prompt))


def test_a_resource_that_cannot_be_read_is_not_said_to_load(approved, editor, prompt, atref):
    approved(stub("doc://a", "--unreadable"))
    shown = eventually(lambda: "No preview" in (s := editor.hover(prompt, "@docs:‸doc://a")) and s)
    assert ("Loads" in shown, "**Listed, but could not be read**" in shown) == (False, True)
    question = ["context", "--mcp", "--prompt", "@docs:doc://a"]
    assert "could not be read" in atref(*question).out
    assert json.loads(atref(*question, "--format", "json").out)["resources"] == []

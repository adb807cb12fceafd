"""The real Claude Code from npm, with a scratch home, talking to the stub API."""

import itertools
import json
import re
import subprocess
import sys
import threading
from collections import defaultdict
from http.server import ThreadingHTTPServer
from pathlib import Path

import pytest

from editors.support import REPOSITORY, end_tree, program, until, until_shown

sys.path.append(str(REPOSITORY / "tests/conformance"))
from record import StubApi, reply, text_of

_TOOLS = "Bash,Edit,Write,Agent,SendMessage,CronCreate"
_PLUGIN = ["--plugin-dir", str(REPOSITORY / "clients/claude-code")]
FLAGS = [*_PLUGIN, "--permission-mode", "default", "--allowedTools", _TOOLS]


def binary():
    found = sorted(REPOSITORY.glob("tests/node_modules/@anthropic-ai/claude-code-*/claude"))
    return found[0] if found else pytest.skip("Claude Code is not installed in tests/node_modules")


class Api(ThreadingHTTPServer):
    """Has Claude call each tool of `script` in turn, and then say "ok".

    A subagent follows the script in `scripts` whose key is in its task. A step is a tool's name
    with its input, a text to answer with, or a function that is called first and returns one.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Scripted)
        self.script, self.requests = [], []
        self.scripts, self.subagent_requests = {}, defaultdict(list)
        self.calls = itertools.count(1)
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def sent(self, number=-1):
        """All the text of a request's messages."""
        until(lambda: len(self.requests) > max(number, 0))
        return text_of(self.requests[number]["messages"])

    def sent_to(self, task):
        """All the text of a subagent's last request."""
        return text_of(self.subagent_requests[task][-1]["messages"])


class _Scripted(StubApi):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if "/messages" not in self.path or "count_tokens" in self.path:
            self.send_error(404)
            return
        events = reply([])
        # Side requests, such as the one for a title, carry no tools.
        if body.get("tools"):
            events = self._next_step(body)
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for event in events:
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

    def _next_step(self, body):
        api, task = self.server, text_of(body["messages"][:1])
        name = next((name for name in api.scripts if name in task), None)
        script = api.scripts.get(name, api.script)
        step = script.pop(0) if script else "ok"
        # Only now, as a test that sees the request may set the script for the next one.
        (api.subagent_requests[name] if name else api.requests).append(body)
        step = step() if callable(step) else step
        number = next(api.calls)
        return _text(number, step) if isinstance(step, str) else _tool_call(number, *step)


def bash(command, **more):
    return "Bash", {"command": command, **more}


def subagent(task, **more):
    return "Agent", {"description": "Help", "prompt": task, **more}


def _text(number, text):
    message, start, delta, *rest = reply([])
    return [
        message | {"message": message["message"] | {"id": f"m{number}"}},
        start,
        delta | {"delta": {"type": "text_delta", "text": text}},
        *rest,
    ]


def _tool_call(number, name, arguments):
    message, start, delta, stop, end, last = reply([])
    block = {"type": "tool_use", "id": f"toolu_{number}", "name": name, "input": {}}
    return [
        message | {"message": message["message"] | {"id": f"m{number}"}},
        start | {"content_block": block},
        delta | {"delta": {"type": "input_json_delta", "partial_json": json.dumps(arguments)}},
        stop,
        end | {"delta": {"stop_reason": "tool_use"}},
        last,
    ]


class Claude:
    def __init__(self, cleanup, home, project):
        self._cleanup, self.home, self.project = cleanup, home, project
        self.api = Api()
        cleanup.callback(self.api.server_close)
        cleanup.callback(self.api.shutdown)
        self.programs, temporary = home.parent / "programs", home.parent / "tmp"
        self.programs.mkdir()
        temporary.mkdir()
        (self.programs / "claude").symlink_to(binary())
        (self.programs / "atref").symlink_to(Path(sys.executable).with_name("atref"))
        self.environment = {
            "HOME": str(home),
            "PATH": f"{self.programs}:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "ATREF_STATE_DIR": str(home / "atref-state"),
            "ATREF_HOOK_SECONDS": "25",
            "ANTHROPIC_BASE_URL": self.api.url,
            "ANTHROPIC_API_KEY": "stub",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            # Whatever else it tries to reach ends at the stub, which refuses.
            **dict.fromkeys(["HTTP_PROXY", "HTTPS_PROXY"], self.api.url),
            "NO_PROXY": "127.0.0.1",
            **dict.fromkeys(["TMPDIR", "CLAUDE_CODE_TMPDIR", "XDG_RUNTIME_DIR"], str(temporary)),
        }

    def run(self, name, *arguments, answer=""):
        """`claude` or `atref`, to its end."""
        return subprocess.run(
            [self.programs / name, *arguments],
            input=answer,
            cwd=self.project,
            env=self.environment,
            capture_output=True,
            encoding="utf-8",
        )

    def command(self, *arguments, answer=""):
        done = self.run("claude", *arguments, answer=answer)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def ask(self, prompt, *arguments):
        return self.command("-p", "--allowedTools", "Bash,Edit,Write", *arguments, answer=prompt)

    def stream(self, *arguments):
        """A session as the SDK runs it. Returns a function that takes one whole turn."""
        formats = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
        process = subprocess.Popen(
            [self.programs / "claude", "-p", *formats, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=self.project,
            env=self.environment,
            encoding="utf-8",
        )
        self._cleanup.enter_context(process)
        self._cleanup.callback(end_tree, process.pid)

        def take_turn(prompt):
            message = {"type": "user", "message": {"role": "user", "content": prompt}}
            print(json.dumps(message), file=process.stdin, flush=True)
            assert any(json.loads(line)["type"] == "result" for line in process.stdout)

        return take_turn

    def transcripts(self):
        """What Claude Code has saved of its conversations, which is a little behind them."""
        files = self.home.glob(".claude/projects/*/*.jsonl")
        return "".join(file.read_text("utf-8", "replace") for file in files)

    def trust(self, *folders):
        """Answers the questions of a first launch."""
        file = self.home / ".claude.json"
        state = json.loads(file.read_bytes()) if file.exists() else {}
        state |= {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": ["stub"]}}
        state["projects"] = {str(each): {"hasTrustDialogAccepted": True} for each in folders}
        file.write_text(json.dumps(state))

    def open(self, *arguments):
        self.trust(self.project, self.project.parent)
        terminal = Terminal(self._cleanup, self.project, self.environment, arguments)
        until_shown(terminal.screen, "❯")
        return terminal


def waiting_editor(claude, folder):
    """Gives Ctrl+G an editor that stays open. Returns a probe for the path that it has opened."""
    opened, editor = folder / "opened", folder / "editor"
    editor.write_text(f'#!/bin/sh\necho "$1" >{opened}\nwhile [ -e {opened} ]; do sleep 1; done\n')
    editor.chmod(0o755)
    claude.environment["EDITOR"] = str(editor)
    return lambda: opened.exists() and opened.read_text().strip()


class Terminal:
    def __init__(self, cleanup, folder, environment, arguments):
        # A socket's path must be short, so it is relative.
        self._tmux = [program("tmux"), "-u", "-f", "/dev/null", "-S", "../tmux"]
        self._folder, self._environment = folder, environment
        self._run("new-session", "-d", "-x", "200", "-y", "50", "env", "claude", *arguments)
        cleanup.callback(end_tree, int(self._run("display-message", "-p", "#{pid}")))

    def _run(self, *arguments):
        return subprocess.check_output(
            [*self._tmux, *arguments], cwd=self._folder, env=self._environment, encoding="utf-8"
        )

    def screen(self):
        return self._run("capture-pane", "-p")

    def input(self):
        """The input box, between its two rules."""
        return "\n".join(re.split("^─+$", self.screen(), flags=re.M)[-2:])

    def type(self, text):
        self._run("send-keys", "-l", text)

    def press(self, *keys):
        self._run("send-keys", *keys)

    def send(self, prompt):
        """The space closes the picker, which would take the Enter."""
        self.type(f"{prompt} ")
        until_shown(self.input, prompt)
        self.press("Enter")

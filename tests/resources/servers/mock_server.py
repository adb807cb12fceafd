"""An MCP server that misbehaves on request. Standard library only, so it starts fast.

    mock_server.py [BEHAVIOUR] [--log FILE] [--http] [EXTRA...]

BEHAVIOUR is one of `BEHAVIOURS`. Each process appends its id to the log when it starts.
With --http it prints a loopback port and serves /json and /events (streamable HTTP, by the type of
its replies), /sse, /gzip and /status/CODE.
Reading a URI in `READS` does what that table says, listed or not.
"""

import argparse
import base64
import gzip
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

BEHAVIOURS = {
    "normal": "three pages of resources and two of templates",
    "banner": "normal, after junk on stdout and stderr",
    "no-resources": "lacks the capability",
    "no-templates": "does not know the templates method",
    "gated": "normal, once the file that its argument names exists",
    "modern": "speaks only protocol 2026-07-28",
    "hang": "never answers",
    "hang-on-list": "shakes hands, then never answers",
    "exit": "exits at once with code 3, after it wrote its arguments to stderr",
    "exit-after-list": "exits after its last page",
    "die-mid-reply": "exits halfway through its list",
    "junk": "prints junk forever",
    "flood": "sends notifications forever",
    "echo": "sends replies to nothing forever",
    "refuse": "answers with an error that quotes its arguments",
    "bad-item": "lists an item with no URI",
    "half-character": "lists a name and a URI that end in a lone surrogate",
    "bad-page": "fails on its second page",
    "forever": "always has another page of 10,000",
    "forever-empty": "always has another empty page",
    "many": "50,000 resources on one page",
    "many-pages": "50,000 resources on 20 pages",
    "huge": "a list of 100 MB",
    "dense": "a list of 8 million empty objects",
    "stubborn": "normal, with a child; both ignore SIGTERM and the end of input",
}
READS = {
    "mock://text": "a short text",
    "mock://binary": "1,000 bytes",
    "mock://long": "100,000 Japanese characters",
    "mock://markdown": "text that tries to close a fence and add a link",
    "mock://process": "JSON with the folder, arguments and environment",
    "mock://add": "lists one more resource and announces that",
    "mock://add-quietly": "lists one more resource",
    "mock://huge": "100 MB",
    "mock://hang": "never answers",
    "mock://die": "exits halfway through the reply",
}
STUBBORN_CHILD = "import time; time.sleep(120)"

parser = argparse.ArgumentParser()
parser.add_argument("behaviour", nargs="?", default="normal", choices=BEHAVIOURS)
parser.add_argument("extra", nargs="*")
parser.add_argument("--log")
parser.add_argument("--http", action="store_true")
options = parser.parse_intermixed_args()
behaviour = options.behaviour
resources = [
    {"uri": "mock://text", "name": "text", "title": "A text", "mimeType": "text/plain", "size": 5},
    {"uri": "mock://binary", "name": "binary", "description": "Bytes", "mimeType": "image/png"},
    {"uri": "mock://long", "name": "long"},
    {"uri": "mock://markdown", "name": "markdown"},
    {"uri": "ui://panel", "name": "panel"},
]
templates = [{"uriTemplate": f"mock://{name}/{{id}}", "name": name} for name in "abc"]
subscriptions = []


def encode(**message):
    return json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False).encode(
        errors="backslashreplace"
    )


def reply(request, **result):
    if behaviour == "modern":
        result |= {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
    return [encode(id=request["id"], result=result)]


def refusal(request, code, message="refused"):
    return [encode(id=request["id"], error={"code": code, "message": message})]


def padded(request, filler, megabytes, **result):
    """A reply whose "PAD" is replaced by filler, without holding it in memory."""
    before, after = reply(request, **result)[0].split(b"PAD")
    yield before
    for _ in range(megabytes):
        yield filler * (2**20 // len(filler))
    yield after


def cut_short(request):
    yield reply(request, resources=resources)[0][:40]
    os._exit(4)


def numbered(start, count):
    return [
        {"uri": f"mock://item/{n}", "name": f"item {n}", "description": f"About item {n}. " * 8}
        for n in range(start, start + count)
    ]


def page(request, key, items, size=2):
    start = int(request["params"].get("cursor") or 0)
    more = {"nextCursor": str(start + size)} if start + size < len(items) else {}
    return reply(request, **{key: items[start : start + size]}, **more)


def list_resources(request):
    start = int(request["params"].get("cursor") or 0)
    match behaviour:
        case "die-mid-reply":
            return cut_short(request)
        case "bad-item":
            return reply(request, resources=[{"name": "x"}, 7, {"uri": "mock://ok", "size": "x"}])
        case "half-character":
            return reply(
                request, resources=[{"uri": "a", "name": "a\ud83d"}, {"uri": "\ud83d", "name": ""}]
            )
        case "bad-page" if start:
            return refusal(request, -32603)
        case "forever":
            return reply(request, resources=numbered(start, 10_000), nextCursor=str(start + 10_000))
        case "forever-empty":
            return reply(request, resources=[], nextCursor=str(start + 1))
        case "many":
            return reply(request, resources=numbered(0, 50_000))
        case "many-pages":
            more = {"nextCursor": str(start + 2500)} if start + 2500 < 50_000 else {}
            return reply(request, resources=numbered(start, 2500), **more)
        case "huge":
            return padded(request, b"x", 100, resources=[{"uri": "mock://a", "name": "PAD"}])
        case "dense":
            before, after = reply(request, resources=["PAD"])[0].split(b'"PAD"')
            return [before, b"{}," * 8_000_000 + b"{}", after]
    return page(request, "resources", resources)


def read(request):
    uri = request["params"]["uri"]

    def content(**fields):
        return reply(request, contents=[{"uri": uri, **fields}])

    match uri.removeprefix("mock://"):
        case "text":
            yield content(text="hello", mimeType="text/plain")
        case "binary":
            yield content(blob=base64.b64encode(bytes(1000)).decode(), mimeType="image/png")
        case "long":
            yield content(text="設" * 100_000)
        case "markdown":
            yield content(text="```\n````\n[click](command:run) <img src=x>")
        case "process":
            facts = {"folder": os.getcwd(), "extra": options.extra, "environ": dict(os.environ)}
            yield content(text=json.dumps(facts))
        case "add" | "add-quietly" as name:
            resources.append({"uri": f"mock://added/{len(resources)}", "name": "added"})
            method = "notifications/resources/list_changed"
            if name == "add" and behaviour != "modern":
                yield [encode(method=method)]
            for meta in subscriptions:
                yield [encode(method=method, params={"_meta": meta})]
            yield content(text="added")
        case "huge":
            yield padded(request, b"x", 100, contents=[{"uri": uri, "text": "PAD"}])
        case "hang":
            pass
        case "die":
            yield cut_short(request)
        case _:
            yield refusal(request, -32002)


def answer(request):
    """The messages to send, each as an iterable of pieces."""
    request.setdefault("params", {})
    capabilities = {} if behaviour == "no-resources" else {"resources": {"listChanged": True}}
    while behaviour == "junk":
        yield [b"\xff not json"]
    while behaviour == "flood":
        yield [encode(method="notifications/tools/list_changed")]
    while behaviour == "echo":
        yield reply({"id": "nobody"})
    match behaviour, request["method"]:
        case ("hang", _) | ("hang-on-list", "resources/list"):
            pass
        case "refuse", _:
            yield refusal(request, -32603, f"bad token {options.extra}")
        case "modern", "initialize":
            yield refusal(request, -32022)
        case "modern", "server/discover":
            yield reply(request, supportedVersions=["2026-07-28"], capabilities=capabilities)
        case "modern", "subscriptions/listen":
            subscriptions.append({"io.modelcontextprotocol/subscriptionId": request["id"]})
            params = {"_meta": subscriptions[-1], "notifications": {"resourcesListChanged": True}}
            yield [encode(method="notifications/subscriptions/acknowledged", params=params)]
        case _, "initialize":
            info = {"name": "mock", "version": "1"}
            yield reply(
                request, protocolVersion="2025-06-18", capabilities=capabilities, serverInfo=info
            )
        case _, "resources/list":
            yield list_resources(request)
        case _, "resources/templates/list" if behaviour != "no-templates":
            yield page(request, "resourceTemplates", templates)
            if behaviour == "exit-after-list" and request["params"].get("cursor"):
                os._exit(0)
        case _, "resources/read":
            yield from read(request)
        case _:
            yield refusal(request, -32601)


def send(output, messages, before=b"", after=b"\n"):
    for message in messages:
        output.write(before)
        for piece in message:
            output.write(piece)
            output.flush()
        output.write(after)
        output.flush()


class Handler(BaseHTTPRequestHandler):
    events = None

    def handle(self):
        with suppress(OSError):
            super().handle()

    def log_message(self, *_):
        pass

    def begin(self, status, headers=()):
        self.send_response(status)
        for name, value in dict(headers).items():
            self.send_header(name, value)
        self.end_headers()

    def turn_away(self):
        if self.path.startswith("/status/"):
            self.begin(int(self.path[8:11]))
        return self.path.startswith("/status/")

    def do_GET(self):
        if not self.turn_away():
            Handler.events = self.wfile
            self.begin(200, {"Content-Type": "text/event-stream"})
            self.wfile.write(b"event: endpoint\ndata: /sse\n\n")
            self.rfile.read()

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.turn_away():
            return
        if "id" not in request:
            self.begin(202)
        elif self.path == "/sse":
            self.begin(202, {"Content-Length": "0"})
            send(Handler.events, answer(request), b"data: ", b"\n\n")
        elif self.path == "/events":
            self.begin(200, {"Content-Type": "text/event-stream"})
            send(self.wfile, answer(request), b"data: ", b"\n\n")
            self.rfile.read()
        elif self.path == "/gzip":
            self.begin(200, {"Content-Type": "application/json", "Content-Encoding": "gzip"})
            self.wfile.write(gzip.compress(b"".join(next(answer(request)))))
        else:
            self.begin(200, {"Content-Type": "application/json"})
            messages = answer(request)
            if first := next(messages, None):
                send(self.wfile, [first])
            else:
                self.rfile.read()


def main():
    ids = [os.getpid()]
    if behaviour == "stubborn":
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        ids.append(subprocess.Popen([sys.executable, "-c", STUBBORN_CHILD]).pid)
    if options.log:
        with open(options.log, "a") as log:
            log.write("".join(f"{each}\n" for each in ids))
    if options.http:
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        print(server.server_port, flush=True)
        server.serve_forever()
    if behaviour == "exit":
        print("Cannot start with", *options.extra, file=sys.stderr)
        sys.exit(3)
    while behaviour == "gated" and not os.path.exists(options.extra[0]):
        time.sleep(0.02)
    if behaviour == "banner":
        send(sys.stdout.buffer, [[b"Starting \xff"], [b""], [b"{}"]])
        send(sys.stderr.buffer, [[b"noise on stderr " * 100_000]])
    # With PYTHONUNBUFFERED, `sys.stdout.buffer` may write only a part.
    with open(sys.stdout.fileno(), "wb", closefd=False) as output:
        for line in sys.stdin.buffer:
            request = json.loads(line)
            if "id" in request:
                send(output, answer(request))
    if behaviour == "stubborn":
        time.sleep(120)


main()

"""A server built with the official SDK: `sdk_server.py stdio|http`.

Over HTTP it prints a loopback port, serves /mcp and /sse, and wants `Authorization: Bearer sesame`.
Reading sdk://add/NAME lists sdk://NAME and announces that.
"""

import socket
import sys

import uvicorn
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.resources import TextResource
from starlette.responses import Response

server = MCPServer("sdk", log_level="CRITICAL")


@server.resource("sdk://guide", title="The guide", mime_type="text/markdown")
def guide() -> str:
    return "# Guide"


@server.resource("sdk://add/{name}")
async def add(name: str, context: Context) -> str:
    server.add_resource(TextResource(uri=f"sdk://{name}", name=name, text=name))
    if context.protocol_version < "2026":
        await context.session.send_resource_list_changed()
    else:
        await context.notify_resources_changed()
    return "added"


def serve_http():
    streamable, sse = server.streamable_http_app(), server.sse_app()

    async def app(scope, receive, send):
        if scope["type"] == "lifespan":
            chosen = streamable
        elif (b"authorization", b"Bearer sesame") not in scope["headers"]:
            chosen = Response(status_code=401, headers={"WWW-Authenticate": "Bearer"})
        else:
            chosen = streamable if scope["path"] == "/mcp" else sse
        await chosen(scope, receive, send)

    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="critical")).run([listener])


if sys.argv[1] == "http":
    serve_http()
else:
    server.run()

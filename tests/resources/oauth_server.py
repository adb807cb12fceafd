"""An MCP server behind OAuth, with its authorization server, in a thread of the test."""

import base64
import hashlib
import json
import secrets
import sys
import threading
from http.server import ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlencode

from stub_host import Handler

from resources.support import SERVERS

BROWSER = f'"{Path(sys.executable).as_posix()}" "{(SERVERS / "browser.py").as_posix()}" %s'
"""For the variable of that name."""
TOKEN_MARK = "sesame"
"""Every token starts with this."""


class OAuthServer(ThreadingHTTPServer):
    """A refresh token works once, and using it twice ends the sign-in, as OAuth 2.1 advises."""

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, True, do_handshake_on_connect=False)
        self.origin = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.url = f"{self.origin}/mcp?doc://a"
        self.lifetime = 3600
        self.declines = False
        self.registers = True
        self.client_secret = None
        self.before_refresh = lambda: None
        self.resource = self.origin
        self.metadata_changes = {}
        """Fields to replace in the authorization server's metadata. None removes one."""
        self.named = self.origin
        """The authorization server that the MCP server names."""
        self.iss = None
        """The issuer that the redirect names."""
        self.is_answering = threading.Event()
        """While it is clear, requests wait."""
        self.is_answering.set()
        self.revoked = []
        self.revokes_all = True
        self.access_tokens, self.refresh_tokens = set(), set()
        self.authorizations, self.grants, self.rejected = [], [], []
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.is_answering.set()
        self.shutdown()
        self.server_close()

    def entry(self, **more):
        return {"type": "http", "url": self.url, **more}

    def expire(self):
        self.access_tokens.clear()

    def revoke(self):
        self.access_tokens.clear()
        self.refresh_tokens.clear()

    def revoke_along_with(self, token):
        if self.revokes_all:
            self.revoke()
        self.access_tokens.discard(token)
        self.refresh_tokens.discard(token)

    def metadata(self):
        steps = ["authorization", "token", "revocation"]
        steps += ["registration"] if self.registers else []
        fields = {
            "issuer": self.origin,
            "response_types_supported": ["code"],
            "code_challenge_methods_supported": ["S256"],
            **{f"{step}_endpoint": f"{self.origin}/{step}" for step in steps},
        }
        return {k: v for k, v in (fields | self.metadata_changes).items() if v is not None}

    def authorize(self, query):
        self.authorizations.append(query)
        answer = {"error": "access_denied"} if self.declines else {"code": query["code_challenge"]}
        answer |= {"iss": self.iss} if self.iss else {}
        return f"{query['redirect_uri']}?{urlencode(answer | {'state': query['state']})}"

    def redirect_from(self, page):
        """Where a browser on another machine ends, once the user has agreed on the page."""
        return self.authorize(dict(parse_qsl(page.partition("?")[2])))

    def grant(self, form):
        self.grants.append(form["grant_type"])
        if form.get("client_secret") != self.client_secret:
            return 401, {"error": "invalid_client"}
        if form["grant_type"] == "refresh_token":
            is_valid = form["refresh_token"] in self.refresh_tokens
            self.revoke()
            self.before_refresh()
        else:
            digest = hashlib.sha256(form["code_verifier"].encode()).digest()
            is_valid = base64.urlsafe_b64encode(digest).decode().rstrip("=") == form["code"]
        if not is_valid:
            return 400, {"error": "invalid_grant"}
        access, refresh = (TOKEN_MARK + secrets.token_hex(8) for _ in range(2))
        self.access_tokens.add(access)
        self.refresh_tokens.add(refresh)
        tokens = {"access_token": access, "refresh_token": refresh}
        return 200, tokens | {"token_type": "Bearer", "expires_in": self.lifetime}


class _Handler(Handler):
    def send_json(self, status, value):
        self.answer(status, json.dumps(value).encode(), {"Content-Type": "application/json"})

    def route(self):
        server, (path, _, query) = self.server, self.path.partition("?")
        server.is_answering.wait()
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        if token in server.access_tokens:
            self.serve()
            return
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        match path:
            case "/about":
                about = {"resource": server.resource, "authorization_servers": [server.named]}
                self.send_json(200, about | {"scopes_supported": ["read"]})
            case "/.well-known/oauth-authorization-server" | "/metadata":
                self.send_json(200, server.metadata())
            case "/.well-known/oauth-authorization-server/common":
                self.send_json(200, server.metadata())
            case "/registration":
                self.send_json(201, json.loads(body) | {"client_id": "registered"})
            case "/authorization":
                self.answer(302, headers={"Location": server.authorize(dict(parse_qsl(query)))})
            case "/token":
                self.send_json(*server.grant(dict(parse_qsl(body))))
            case "/revocation":
                server.revoked.append(dict(parse_qsl(body))["token"])
                server.revoke_along_with(server.revoked[-1])
                self.answer(200)
            case "/mcp" | "/v1/team/mcp":
                server.rejected.append(token)
                challenge = f'Bearer resource_metadata="{server.origin}/about"'
                self.answer(401, headers={"WWW-Authenticate": challenge})
            case _:
                self.answer(404)

    do_GET = do_POST = do_DELETE = route

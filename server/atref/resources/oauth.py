"""The SDK's OAuth client, set up as a server's entry says."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress

import httpx2
from mcp.client.oauth import (
    AuthorizationHandler,
    AuthorizationServerMetadata,
    Discovery,
    FileOAuthStore,
    OAuthApp,
    OAuthError,
    OAuthSteps,
    PendingAuthorization,
    RegisteredClient,
    ServerSettings,
    StepContext,
    UserAuth,
)

from atref.resources.launch import Endpoint
from atref.resources.routing import ByProxy, is_private_enough, same_origin
from atref.resources.state_folder import sign_ins_file

# Part of each stored key, so it never changes.
_USER = "local"
_RENEWABLE = "offline_access"


async def stored_sign_in(endpoint: Endpoint) -> UserAuth | None:
    """It renews its tokens, and never asks the user."""
    if endpoint.has_credential or endpoint.transport == "ws" or not os.path.exists(sign_ins_file()):
        return None
    # A damaged store must not cut off the servers that need none. Signing in reports it.
    with suppress(OAuthError):
        auth = auth_for(endpoint)
        return auth if await auth.get_tokens() else None
    return None


def auth_for(
    endpoint: Endpoint,
    handler: AuthorizationHandler | None = None,
    client_secret: str | None = None,
    on_url: Callable[[str], None] = lambda _: None,
) -> UserAuth:
    async def add_gateway_headers(request: httpx2.Request) -> None:
        if same_origin(request.url, httpx2.URL(endpoint.url)):
            request.headers.update(endpoint.headers)

    def client() -> httpx2.AsyncClient:
        hooks = {"request": [add_gateway_headers]}
        return httpx2.AsyncClient(transport=ByProxy(endpoint.environ), event_hooks=hooks)

    oauth, settings = endpoint.oauth, ServerSettings()
    if oauth.client_id or oauth.callback_port:
        # The form that Claude Code documents, and so the one that such a client is registered with.
        uri = f"http://localhost:{oauth.callback_port}/callback"
        settings = ServerSettings(redirect_uri=uri, allow_fixed_redirect_uri=True)
    app = OAuthApp(
        "atref",
        store=FileOAuthStore(os.path.dirname(sign_ins_file()), encryption_key=None),
        authorization_handler=handler,
        server_settings={endpoint.url: settings},
        steps=_Steps(endpoint, client_secret, on_url),
        http_client_factory=client,
    )
    return app.auth(endpoint.url, user_id=_USER)


class _Steps(OAuthSteps):
    def __init__(
        self, endpoint: Endpoint, client_secret: str | None, on_url: Callable[[str], None]
    ) -> None:
        self._oauth = endpoint.oauth
        self._client_secret = client_secret
        self._on_url = on_url

    async def discover(self, ctx: StepContext, /) -> Discovery:
        if not self._oauth.metadata_url:
            return await super().discover(ctx)
        assert ctx.http_client_factory
        try:
            _insist_on_https(ctx.server_url, self._oauth.metadata_url)
            async with ctx.http_client_factory() as client:
                response = (await client.get(self._oauth.metadata_url)).raise_for_status()
            server = AuthorizationServerMetadata.model_validate_json(response.content)
            _insist_on_https(
                server.token_endpoint,
                server.authorization_endpoint,
                server.registration_endpoint,
                server.revocation_endpoint,
            )
        except (httpx2.HTTPError, httpx2.InvalidURL, ValueError):
            raise OAuthError(reason="configured_metadata") from None
        resource = str(httpx2.URL(ctx.server_url).copy_with(userinfo=b"", fragment=None))
        scopes = server.scopes_supported
        return Discovery(authorization_server=server, resource=resource, scopes=scopes)

    async def select_scopes(self, ctx: StepContext, discovery: Discovery, /) -> list[str]:
        if not (pinned := (self._oauth.scopes or "").split()):
            return await super().select_scopes(ctx, discovery)
        is_renewable = _RENEWABLE in discovery.authorization_server.scopes_supported
        return [*pinned, _RENEWABLE] if is_renewable and _RENEWABLE not in pinned else pinned

    async def get_client(
        self, ctx: StepContext, discovery: Discovery, scopes: Sequence[str], /
    ) -> RegisteredClient:
        if not self._oauth.client_id:
            return await super().get_client(ctx, discovery, scopes)
        client = RegisteredClient(
            issuer=discovery.authorization_server.issuer, client_id=self._oauth.client_id
        )
        known = ctx.tokens.client if ctx.tokens else None
        if self._client_secret:
            return client.model_copy(update={"client_secret": self._client_secret})
        # Signing in again needs no secret again.
        is_same = known and (known.issuer, known.client_id) == (client.issuer, client.client_id)
        return known if known and is_same else client

    async def start_authorization(
        self,
        ctx: StepContext,
        discovery: Discovery,
        client: RegisteredClient,
        scopes: Sequence[str],
        /,
        **params: str | None,
    ) -> PendingAuthorization:
        pending = await super().start_authorization(ctx, discovery, client, scopes, **params)
        self._on_url(pending.url)
        return pending


def _insist_on_https(*urls: str | None) -> None:
    if not all(is_private_enough(httpx2.URL(url)) for url in urls if url):
        raise OAuthError(reason="insecure_server_url")

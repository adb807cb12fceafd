"""Signing in to a server in the browser, and signing out. Each raises `Failure`."""

import os
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager, suppress

from mcp.client.oauth import (
    Challenge,
    OAuthError,
    OAuthUnavailableError,
    PreRegistrationRequiredError,
    UserAuth,
    authorize_in_browser,
)

from atref.resources.explain import silence_libraries
from atref.resources.failure import Failure
from atref.resources.headers_helper import with_helper_headers
from atref.resources.launch import Endpoint, Launch, target_of
from atref.resources.limits import SIGN_IN_SECONDS
from atref.resources.oauth import auth_for, stored_sign_in
from atref.resources.state_folder import sign_ins_file
from atref.resources.types import Status

# By the SDK's reason. Its own messages quote URLs, in which secrets are expanded.
_SENTENCES = {
    "access_denied": "The sign-in was declined.",
    "expired": "The sign-in was not finished in the browser in time.",
    "port_unavailable": 'Another program is using the "oauth.callbackPort".',
    "metadata_not_found": "The server does not say where to sign in.",
    "configured_metadata": 'The "oauth.authServerMetadataUrl" gives no OAuth metadata.',
    "resource_mismatch": "The server's OAuth metadata is for another URL.",
    "issuer_mismatch": "The sign-in was answered in the name of another issuer.",
    "insecure_server_url": "Signing in needs https, except on this machine.",
    "unsafe_url": "The server names a private or insecure address to sign in at.",
    "store_failed": "{store} cannot be used. Check its permissions, or delete it if it is damaged.",
    "unsupported_version": "{store} was written by a newer atref. Upgrade atref.",
}


async def sign_in(
    launch: Launch,
    challenge: Mapping[str, str],
    show: Callable[[str, str], Awaitable[object]],
    client_secret: str | None = None,
) -> None:
    """`show` gets the page to sign in on, and a loopback URL that leads there.

    A browser is started with the second, which keeps the first out of the list of processes.
    """
    pages: list[str] = []

    async def in_browser(auth: UserAuth, _: Challenge | None) -> None:
        await authorize_in_browser(
            auth,
            Challenge(server_url=endpoint.url, params=dict(challenge)) if challenge else None,
            open_url=lambda loopback: show(pages[-1], loopback),
            timeout=SIGN_IN_SECONDS,
        )

    endpoint, _ = await with_helper_headers(_endpoint(launch))
    _check_no_credential(endpoint)
    with _explained():
        await auth_for(endpoint, in_browser, client_secret, pages.append).authorize()


def check_takes_sign_in(launch: Launch) -> None:
    _check_no_credential(_endpoint(launch))


def _check_no_credential(endpoint: Endpoint) -> None:
    if endpoint.has_credential:
        raise Failure("The entry gives an Authorization header. Remove it to sign in instead.")


async def sign_out(launch: Launch, may_revoke: bool) -> bool | None:
    """Whether the server revoked the tokens too. None if there were none."""
    endpoint = _endpoint(launch)
    if not os.path.exists(sign_ins_file()):
        return None
    with _explained():
        auth = auth_for(endpoint)
        return await auth.delete_tokens(revoke=may_revoke) if await auth.get_tokens() else None


async def stored_state(launch: Launch) -> str | None:
    """`authorized` or `expired`, if there is a sign-in. It contacts no server."""
    with suppress(Failure):
        if auth := await stored_sign_in(_endpoint(launch)):
            return (await auth.status()).state
    return None


def _endpoint(launch: Launch) -> Endpoint:
    silence_libraries()
    target = target_of(launch)
    if not isinstance(target, Endpoint) or target.transport == "ws":
        raise Failure('Only a server of type "http" or "sse" takes a sign-in.')
    return target


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OAuthError as error:
        if isinstance(error.__cause__, Failure):
            raise error.__cause__ from None
        status = Status.UNSUPPORTED if error.reason == "metadata_not_found" else Status.FAILED
        raise Failure(_sentence(error), status) from None


def _sentence(error: OAuthError) -> str:
    if error.reason in _SENTENCES:
        return _SENTENCES[error.reason].format(store=sign_ins_file())
    if isinstance(error, PreRegistrationRequiredError):
        return 'The server takes only clients that are registered with it. Set "oauth.clientId".'
    if isinstance(error, OAuthUnavailableError):
        return "The server, or the one to sign in at, cannot be reached."
    if error.error_code == "invalid_client":
        return (
            "The client was refused. If it has a secret, set MCP_CLIENT_SECRET for `atref login`."
        )
    return f"The sign-in failed ({error.reason})."

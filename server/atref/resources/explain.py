"""From an exception to a sentence.

No exception's text is used: httpx quotes URLs and headers, and a server may echo its token.
"""

import httpx2
from mcp.shared.exceptions import ConnectionClosedError, MCPError
from mcp.types import INVALID_PARAMS, PARSE_ERROR

from atref.resources.failure import Failure
from atref.resources.link import HUNG_UP, Link

# Protocol 2026-07-28 replaced the first code with the second.
_RESOURCE_NOT_FOUND = (-32002, INVALID_PARAMS)


def explain(error: BaseException, link: Link) -> Failure:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if link.failure:
        return link.failure
    return error if isinstance(error, Failure) else Failure(_sentence(error, link))


def explain_read(error: BaseException, link: Link) -> str:
    if isinstance(error, MCPError) and error.code in _RESOURCE_NOT_FOUND:
        return "The server has no such resource."
    return explain(error, link).detail


def _sentence(error: BaseException, link: Link) -> str:
    match error:
        case httpx2.InvalidURL() | httpx2.UnsupportedProtocol():
            return 'The server\'s "url" is not a valid URL.'
        case httpx2.ConnectError() | httpx2.ProxyError():
            return "The server cannot be reached, or its certificate is not trusted."
        case TimeoutError() if link.has_seen_junk:
            return "The server did not answer in time, and sent output that is not MCP."
        case TimeoutError():
            return "The server did not answer in time."
        case ConnectionClosedError() | httpx2.NetworkError() | httpx2.RemoteProtocolError():
            return HUNG_UP
        case _ if 300 <= link.http_status < 400:
            return "The server redirects elsewhere, and atref does not send its headers there."
        case _ if link.http_status >= 400:
            return f"The server answered with HTTP {link.http_status}."
        case MCPError(code=code) if code != PARSE_ERROR:
            return f"The server answered with error {code}."
    return f"The server's answer is not MCP that atref understands ({type(error).__name__})."

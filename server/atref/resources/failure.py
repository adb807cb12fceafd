"""Why a server cannot be used."""

from collections.abc import Mapping

from atref.resources.types import Listing, Status


class Failure(Exception):
    """Its sentence is shown to people, so it never quotes an expanded value or the server."""

    def __init__(
        self,
        detail: str,
        status: Status = Status.FAILED,
        *,
        challenge: Mapping[str, str] | None = None,
        http_status: int = 0,
        is_unreachable: bool = False,
    ) -> None:
        super().__init__(detail)
        self.detail = detail
        self.http_status = http_status
        self.may_pass = is_unreachable or http_status >= 500
        self.listing = Listing(status, detail, challenge=challenge or {})

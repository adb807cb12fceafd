"""Why a server cannot be used."""

from atref.resources.types import Listing, Status


class Failure(Exception):
    """Its sentence is shown to people, so it never quotes an expanded value or the server."""

    def __init__(self, detail: str, status: Status = Status.FAILED) -> None:
        super().__init__(detail)
        self.detail = detail
        self.status = status

    @property
    def listing(self) -> Listing:
        return Listing(self.status, self.detail)

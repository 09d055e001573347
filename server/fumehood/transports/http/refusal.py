from fumehood.service.audit import Decision
from fumehood.toolkit.errors import FumehoodError

_DECISIONS: dict[int, Decision] = {401: "unauthenticated", 403: "denied", 429: "busy", 503: "busy"}


class Refusal(FumehoodError):
    """An HTTP request is turned away before any session sees it. The message never quotes the request."""

    def __init__(self, status: int, message: str, *, oauth_error: str | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.oauth_error = oauth_error
        self.decision = _DECISIONS.get(status, "invalid")


def invalid_token(reason: str) -> Refusal:
    return Refusal(401, f"The token is refused: {reason}.", oauth_error="invalid_token")

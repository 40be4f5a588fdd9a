"""A request that is turned down."""


class Problem(Exception):
    """Becomes the reply `{status, message}`."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status

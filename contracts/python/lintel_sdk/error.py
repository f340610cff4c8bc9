"""The one exception of the SDK."""

from .models import Code


class LintelError(Exception):
    """A refused operation, a failed turn or a lost server. Branch on `code`."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message

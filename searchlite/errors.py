"""Expected failures. Each message names the cause and the next step."""


class SearchliteError(Exception):
    """Something went wrong that the user can put right."""

    def __init__(self, message: str = "", code: str | None = None) -> None:
        """`code` names a cause that a program, or a page in another language, has to tell."""
        super().__init__(message)
        self.code = code


class UsageError(SearchliteError, ValueError):
    """The request itself makes no sense."""


class UnreadablePhoto(SearchliteError):
    """A file's content is not a photo that can be decoded."""

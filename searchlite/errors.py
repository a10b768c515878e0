"""Expected failures. Each message names the cause and the next step."""


class SearchliteError(Exception):
    """Something went wrong that the user can put right."""


class UsageError(SearchliteError, ValueError):
    """The request itself makes no sense."""


class UnreadablePhoto(SearchliteError):
    """A file's content is not a photo that can be decoded."""

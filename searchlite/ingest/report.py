"""What an ingest tells its caller. Each step returns its own share, and they add up."""

from dataclasses import dataclass, field, fields
from pathlib import Path

from searchlite.collection.status import Moved


@dataclass(frozen=True)
class IngestReport:
    """Counts of files."""

    added: int = 0
    updated: int = 0
    unchanged: int = 0
    skipped: int = 0
    missing: int = 0  # vanished or excluded since the last run
    embedded: int = 0  # went through the model; a moved or copied file does not
    videos: int = 0  # left out, because the library takes none
    copying: int = 0  # still being written, so a watcher has left them for its next look
    read: int = 0  # pictures whose writing was read
    unread: int = 0  # that could be if Tesseract were installed; told when there are new ones
    captions: int = 0  # new ones
    awaiting_model: list[Path] = field(default_factory=list)  # unreadable, and holding up a change
    offline: list[Path] = field(default_factory=list)
    moved: list[Moved] = field(default_factory=list)
    problems: list[tuple[Path, str]] = field(default_factory=list)  # skipped in this run, and why
    caption_problems: list[str] = field(default_factory=list)  # rows left out, with their lines

    def __add__(self, other: "IngestReport") -> "IngestReport":
        return IngestReport(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))

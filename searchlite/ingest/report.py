"""What ingest and prune tell their caller."""

from dataclasses import dataclass, field
from pathlib import Path

from searchlite.offline import Moved


@dataclass
class IngestReport:
    """Counts of files."""

    added: int = 0
    updated: int = 0
    unchanged: int = 0
    skipped: int = 0
    missing: int = 0  # vanished or excluded since the last run
    embedded: int = 0  # went through the model; a moved or copied file does not
    videos: int = 0
    captions: int = 0  # new ones
    awaiting_model: list[Path] = field(default_factory=list)  # unreadable, and holding up a change
    offline: list[Path] = field(default_factory=list)
    moved: list[Moved] = field(default_factory=list)
    problems: list[tuple[Path, str]] = field(default_factory=list)  # skipped in this run, and why
    caption_problems: list[str] = field(default_factory=list)  # rows left out, with their lines


@dataclass(frozen=True)
class PruneReport:
    files: list[Path]
    vectors: int
    backup: Path | None = None  # None where nothing was deleted
    returned: list[Path] = field(default_factory=list)  # missing at the last ingest, but there now

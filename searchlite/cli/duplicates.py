"""searchlite duplicates"""

from typing import TYPE_CHECKING

from searchlite.cli.options import JsonOption, LibraryOption, opened, require_photos
from searchlite.cli.output import command, counted, note, print_json, say

if TYPE_CHECKING:
    from searchlite.collection.duplicates.groups import Duplicates

_KEYS = ("kind", "paths", "size", "keep", "reason", "sizes", "freed", "stranded")
_TITLES = {"identical": "Identical files", "near": "Near-duplicates"}
_REASONS = {
    "raw": "the RAW file",
    "colour": "the fullest colour",
    "pixels": "the most pixels",
    "metadata": "has the camera's data",
    "quality": "the least compressed",
    "source": "the larger files were made from it",
    "not_link": "a file, not a link",
    "sidecars": "has a sidecar",
    "linked": "has links to it",
    "oldest": "the oldest",
    "first": "the first by name",
}


def duplicates(as_json: JsonOption = False, library: LibraryOption = None) -> None:
    """List identical files and near-duplicates, with the one to keep. Deletes nothing.

    \b
    Examples:
      searchlite duplicates
      searchlite duplicates --json
    """
    with opened(library) as photos:
        if not (groups := photos.duplicates()):
            require_photos(photos)
            note("No duplicates.")
    if as_json:
        print_json({key: getattr(group, key) for key in _KEYS} for group in groups)
        return
    for kind in _TITLES:
        for group in groups:
            if group.kind == kind:
                _show(group)
    if groups:
        freed = _amount(sum(group.freed for group in groups))
        note(f"{counted(len(groups), 'group')}. Keeping one file of each would free {freed}.")


def _show(group: "Duplicates") -> None:
    say(f"{_TITLES[group.kind]}, {_amount(group.size)}; {_amount(group.freed)} can be freed")
    for photo in group.photos:
        for path in (photo.path, *photo.copies):
            kept = path == group.keep
            mark, why = ("keep", f"  ({_REASONS[group.reason]})") if kept else ("", "")
            shape = f"{photo.width}x{photo.height}"
            say(f"  {mark:4} {_amount(photo.size):>9} {shape:>11}  {path}{why}")
    for text in group.stranded:
        advice = command("caption", "add", "--", text, group.keep)
        say(f"  Only a copy has this caption. To keep it: {advice}")
    say("")


def _amount(size: int) -> str:
    return f"{size / 1e3:,.1f} kB" if size < 1e6 else f"{size / 1e6:,.1f} MB"

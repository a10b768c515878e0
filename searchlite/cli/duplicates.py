"""searchlite duplicates"""

from searchlite.cli.options import JsonOption, LibraryOption, opened, require_photos
from searchlite.cli.output import note, print_json, say

_TITLES = {"identical": "Identical files", "near": "Near-duplicates"}


def duplicates(as_json: JsonOption = False, library: LibraryOption = None) -> None:
    """List identical files and near-duplicates, largest first. Deletes nothing.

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
        print_json(
            {"kind": group.kind, "paths": group.paths, "size": group.size} for group in groups
        )
        return
    for kind, title in _TITLES.items():
        for group in (group for group in groups if group.kind == kind):
            say(f"{title}, {group.size / 1e6:,.1f} MB")
            sizes = {photo.path: f"  ({photo.width}x{photo.height})" for photo in group.photos}
            say(*(f"  {path}{sizes[path] if kind == 'near' else ''}" for path in group.paths), "")

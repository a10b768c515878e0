"""searchlite models"""

from searchlite.cli.options import JsonOption, LibraryOption, opened
from searchlite.cli.output import print_json, say
from searchlite.model.source import CHOICES


def models(as_json: JsonOption = False, library: LibraryOption = None) -> None:
    """List some good models. A * marks the library's.

    \b
    Examples:
      searchlite models
      searchlite ingest --model google/siglip2-base-patch16-384
    """
    with opened(library) as photos:
        in_use = photos.status().model
    if as_json:
        print_json(vars(choice) | {"in_use": choice.name == in_use} for choice in CHOICES)
        return
    say(f"  {'model':34}{'size':8}Korean")
    for choice in CHOICES:
        mark, korean = "*" if choice.name == in_use else " ", "yes" if choice.korean else "no"
        say(f"{mark} {choice.name:34}{choice.size:8}{korean:8}{choice.remark}")
    if in_use and in_use not in {choice.name for choice in CHOICES}:
        say(f"* {in_use}")

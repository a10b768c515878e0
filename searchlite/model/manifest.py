"""What a converted model says about itself."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from searchlite.photos.framing import Framing

_FILE = "manifest.json"


@dataclass(frozen=True)
class Manifest:
    fingerprint: str  # of the weights and the preprocessing: equal ones share a vector space
    revision: str | None
    recipe: str  # the arithmetic of the image tower
    width: int
    context: int
    framing: Framing
    logit_scale: float
    file_sizes: dict[str, int]

    def save(self, folder: Path) -> None:
        """Written last and in one step, it is what makes a conversion count as done."""
        draft = folder / f"{_FILE}.part"
        draft.write_text(json.dumps(asdict(self)), "utf-8")
        draft.replace(folder / _FILE)

    @classmethod
    def load(cls, folder: Path) -> Self | None:
        """None unless the conversion in `folder` is complete."""
        try:
            fields = json.loads((folder / _FILE).read_bytes())
            sizes = {name: (folder / name).stat().st_size for name in fields["file_sizes"]}
        except (OSError, ValueError):
            return None
        if sizes != fields["file_sizes"]:
            return None
        return cls(**fields | {"framing": Framing(**fields["framing"])})

"""What a converted model says about itself."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

from searchlite.formats.framing import Framing
from searchlite.model.seals import require_intact, write_sealed

if TYPE_CHECKING:
    from searchlite.model.runtime import Floating

# Raise this with any change to what conversion writes.
RECIPE_VERSION = 6

_FILE = "manifest.json"


@dataclass(frozen=True)
class Manifest:
    fingerprint: str  # of the weights and the preprocessing: equal ones share a vector space
    revision: str | None
    recipe: str  # the arithmetic of the image tower
    floating: dict[str, "Floating"]  # for each tower
    width: int
    context: int
    framing: Framing
    logit_scale: float
    files: list[str]
    nonce: str  # tells this conversion from the next one in the same folder

    def save(self, folder: Path) -> None:
        """Written last, it is what makes a conversion count as done."""
        write_sealed(folder / _FILE, json.dumps(asdict(self)).encode())

    @classmethod
    def load(cls, folder: Path) -> Self | None:
        """None unless the conversion in `folder` is complete. Its files must look untouched."""
        path = folder / _FILE
        if not path.exists():
            return None
        require_intact(path)
        fields = json.loads(path.read_bytes())
        require_intact(*(folder / name for name in fields["files"]), depth="stamp")
        return cls(**fields | {"framing": Framing(**fields["framing"])})

"""Where a model comes from."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from searchlite.paths import StrPath

Precision = Literal["int8", "float32"]


@dataclass(frozen=True)
class Source:
    """A Hugging Face repository at a commit, or the absolute path of a folder."""

    name: str
    revision: str | None = None

    @property
    def folder(self) -> Path | None:
        return Path(self.name) if os.path.isabs(self.name) else None


DEFAULT = Source("google/siglip2-base-patch16-224", "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2")
DOWNLOAD_SIZES = {DEFAULT.name: "1.5 GB"}


def named(model: StrPath) -> Source:
    name = os.path.expanduser(model)
    if os.path.isdir(name):
        return Source(os.path.realpath(name))
    return DEFAULT if name == DEFAULT.name else Source(name)

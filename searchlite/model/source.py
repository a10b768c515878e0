"""Where a model comes from."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from searchlite.errors import SearchliteError
from searchlite.paths import StrPath

Precision = Literal["int8", "float32"]
Device = Literal["auto", "cpu", "cuda", "mps"]


@dataclass(frozen=True)
class Source:
    """A Hugging Face repository, open_clip's ARCHITECTURE:TAG, or a folder's absolute path."""

    name: str
    revision: str | None = None

    @property
    def folder(self) -> Path | None:
        return Path(self.name) if os.path.isabs(self.name) else None


@dataclass(frozen=True)
class Choice:
    name: str
    size: str = ""
    korean: bool | None = None  # None: not known
    remark: str = ""
    in_use: bool = False


DEFAULT = Source("google/siglip2-base-patch16-224", "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2")
CHOICES = [
    Choice(DEFAULT.name, "1.5 GB", True, "the default"),
    Choice("google/siglip2-base-patch16-384", "1.5 GB", True, "finer detail, about 3x slower"),
    Choice("google/siglip2-large-patch16-256", "3.5 GB", True, "larger, about 5x slower"),
    Choice("ViT-B-32:laion2b_s34b_b79k", "0.6 GB", False, "small"),
]


def named(model: StrPath) -> Source:
    name = os.path.expanduser(model).removeprefix("hf-hub:").removeprefix("local-dir:")
    if os.path.isdir(name):
        return Source(os.path.realpath(name))
    # A mistyped path must not be sent to the hub as a name.
    if not isinstance(model, str) or not re.fullmatch(r"\w[\w.-]*[/:]\w[\w.-]*", name):
        raise SearchliteError(
            f"{model} is no folder, OWNER/REPOSITORY or ARCHITECTURE:TAG. "
            "`searchlite models` lists some good choices."
        )
    return DEFAULT if name == DEFAULT.name else Source(name)

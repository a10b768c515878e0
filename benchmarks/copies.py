"""Makes collections in which it is known which file was copied from which."""

import os
import shutil
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

EDITS = ["smaller", "recompressed", "upscaled", "grey", "converted"]
FILTERS = [Image.Resampling.BILINEAR, Image.Resampling.BICUBIC, Image.Resampling.LANCZOS]
# Width, height and the size of the text.
SCREENS = [(1170, 2532, 44), (1920, 1080, 14), (750, 1334, 28), (2560, 1440, 16)]
WORDS = ["account", "total", "sent", "order", "from", "paid", "today", "seat", "gate", "code"]


class Origin(NamedTuple):
    original: Path
    edit: str


def edited(image: Image.Image, edit: str, stem: Path, chance) -> Path:
    path, quality = stem.with_suffix(".jpg"), int(chance.integers(30, 96))
    if edit in ("smaller", "upscaled"):
        scale = chance.uniform(0.3, 0.95) if edit == "smaller" else chance.uniform(1.2, 2)
        size = [round(side * scale) for side in image.size]
        image = image.resize(size, FILTERS[chance.integers(len(FILTERS))])
    if edit == "converted":
        path = stem.with_suffix([".png", ".webp"][chance.integers(2)])
    (image.convert("L") if edit == "grey" else image).save(path, quality=quality, compress_level=1)
    return path


def ageless(origins: dict[Path, Origin]) -> dict[Path, Origin]:
    """The order of writing must not give the original away."""
    for path in origins:
        os.utime(path, (1e9, 1e9))
    return origins


def photos(sources: list[Path], folder: Path, seed: int) -> dict[Path, Origin]:
    """Each photo with one copy, which has no metadata."""
    chance, origins = np.random.default_rng(seed), {}
    for number, source in enumerate(sources):
        original, edit = Path(shutil.copy(source, folder / f"{number}.jpg")), EDITS[number % 5]
        with Image.open(source) as image:
            upright = Image.fromarray(np.asarray(ImageOps.exif_transpose(image).convert("RGB")))
        origins[original] = Origin(original, "")
        origins[edited(upright, edit, folder / f"{number} copy", chance)] = Origin(original, edit)
    return ageless(origins)


def moved(sources: list[Path], folder: Path, seed: int) -> dict[Path, Origin]:
    """Two frames without metadata, in which the camera or a thing has moved, and a copy of each."""
    chance, origins = np.random.default_rng(seed), {}
    for number, source in enumerate(sources):
        with Image.open(source) as image:
            scene = image.convert("RGB")
        first = scene.crop((0, 0, scene.width - 2, scene.height))
        second = scene.crop((2, 0, scene.width, scene.height))
        if number % 2:
            x, y, side = first.width // 2, first.height // 2, min(first.size) // 8
            second = first.copy()
            second.paste(first.crop((x, y, x + side, y + side)), (x + 3, y))
        for name, frame in (("a", first), ("b", second)):
            frame.save(original := folder / f"{number}{name}.jpg", quality=92)
            origins[original] = Origin(original, "")
            copy = edited(frame, "smaller", folder / f"{number}{name} copy", chance)
            origins[copy] = Origin(original, "smaller")
    return ageless(origins)


def screenshot(layout: int, digit: int) -> Image.Image:
    chance, (width, height, size) = np.random.default_rng(layout), SCREENS[layout % len(SCREENS)]
    ground, ink = ((255, 255, 255), (30, 30, 30))[:: -1 if chance.random() < 0.3 else 1]
    image, font = Image.new("RGB", (width, height), ground), ImageFont.load_default(size)
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, 0, width, 3 * size), tuple(chance.integers(0, 256, 3).tolist()))
    for row in range(int(chance.integers(6, height // (2 * size) - 2))):
        words = " ".join(chance.choice(WORDS, chance.integers(2, width // (4 * size))))
        text = f"1{digit}0 {words}" if row == 4 else words
        draw.text((size, (2 * row + 4) * size), text, ink, font)
    return image


def screens(layouts: range, folder: Path) -> dict[Path, Origin]:
    """A screenshot and its copy, beside one that differs in a digit and is there only once."""
    chance, origins = np.random.default_rng(layouts.start), {}
    for layout in layouts:
        digit, other = chance.choice(10, 2, replace=False)
        image, edit = screenshot(layout, digit), EDITS[layout // len(SCREENS) % 2]
        image.save(original := folder / f"{layout}.png", compress_level=1)
        origins[original] = Origin(original, "")
        origins[edited(image, edit, folder / f"{layout} copy", chance)] = Origin(original, edit)
        alone = edited(screenshot(layout, other), edit, folder / f"{layout} other", chance)
        origins[alone] = Origin(alone, "")
    return ageless(origins)


def jpegs(folder: Path, step: int = 1) -> list[Path]:
    return sorted(folder.rglob("*.jpg"))[::step]


# The constants were chosen on those marked "tuning".
COLLECTIONS = {
    "tuning photos": lambda data, to: photos(
        jpegs(data / "grocery" / "train", 4) + jpegs(data / "everyday"), to, 0
    ),
    "tuning frames": lambda data, to: moved(jpegs(data / "everyday"), to, 1),
    "tuning screenshots": lambda data, to: screens(range(32), to),
    "photos": lambda data, to: photos(jpegs(data / "flickr", 5) + jpegs(data / "albums", 5), to, 2),
    "camera": lambda data, to: photos(jpegs(data / "camera"), to, 3),
    "frames": lambda data, to: moved(jpegs(data / "albums", 25), to, 4),
    "screenshots": lambda data, to: screens(range(100, 148), to),
}

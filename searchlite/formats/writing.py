"""Reads the Korean and English writing in a picture, with the Tesseract program."""

import io
import os
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from statistics import median

from PIL import Image, ImageChops, ImageFilter

from searchlite.errors import UnreadablePhoto
from searchlite.formats import slices
from searchlite.formats.original import Unavailable
from searchlite.formats.text import tidy

# The shorter side that small print needs. More only costs time.
SIDE = 1200
_PATIENCE_SECONDS = 120
# Tesseract reads texture as letters, but says that it is unsure of them.
_LEAST_CONFIDENCE = 60
_ENGLISH_LETTERS = 60
_STRAY = " |^<>=~_、】【"  # what the edges of bubbles and icons are read as
_WORD = re.compile(r"[가-힣]{2}|[A-Za-z]{4}|\d{3}")
# In the picture's widths. A line of text is whole in one strip or the next.
_STRIP, _OVERLAP = 3, 0.1
_INSTALL = {
    "darwin": "brew install tesseract tesseract-lang",
    "win32": "winget install UB-Mannheim.TesseractOCR --interactive (and tick Korean)",
    "apt": "sudo apt install tesseract-ocr tesseract-ocr-kor",
    "dnf": "sudo dnf install tesseract tesseract-langpack-kor",
    "pacman": "sudo pacman -S tesseract tesseract-data-kor tesseract-data-eng",
    "zypper": "sudo zypper install tesseract-ocr tesseract-ocr-traineddata-korean",
    "apk": "sudo apk add tesseract-ocr tesseract-ocr-data-kor tesseract-ocr-data-eng",
}


def is_installed() -> bool:
    with suppress(UnreadablePhoto):
        return {"kor", "eng"} <= set(_tesseract("--list-langs").split())
    return False


def install_command() -> str:
    return _INSTALL.get(sys.platform) or _INSTALL[next(filter(shutil.which, _INSTALL), "apt")]


def lines_in(picture: Image.Image) -> list[str]:
    """Each is read in two ways, which go wrong in different places."""
    lines = []
    for strip in _strips(picture.convert("L")):
        scale = min(2, SIDE / min(strip.size))
        # This finds writing that is scattered, large or English.
        scattered = _read(_scaled(strip, 0.75 * scale), "kor+eng", layout=11)
        text = "".join(scattered)
        # Read as Korean, an English page gives only digits that are not there.
        if re.search("[가-힣]", text) or len(re.findall("[A-Za-z]", text)) < _ENGLISH_LETTERS:
            lines += _read(_on_white(_scaled(strip, scale)), "kor", layout=6)
        lines += scattered
    return lines


def _strips(picture: Image.Image) -> Iterator[Image.Image]:
    short, long = sorted(picture.size)
    length = _STRIP * max(short, SIDE // 2)
    for start in range(0, long, length):
        yield slices.span(picture, start, min(length + int(_OVERLAP * length), long - start))


def _scaled(grey: Image.Image, scale: float) -> Image.Image:
    width, height = (max(1, round(length * scale)) for length in grey.size)
    return grey.resize((width, height), Image.Resampling.BICUBIC)


def _on_white(grey: Image.Image) -> Image.Image:
    """A chat has dark writing on light bubbles and light on dark, which no one threshold parts."""
    ground = grey.reduce(min(grey.size) // 200 + 1).filter(ImageFilter.MedianFilter(11))
    ink = ImageChops.difference(grey, ground.resize(grey.size, Image.Resampling.NEAREST))
    return ImageChops.invert(ink)


def _read(grey: Image.Image, languages: str, layout: int) -> list[str]:
    """The engine: a picture in, its lines out."""
    grey.save(file := io.BytesIO(), "PPM")
    options = ["-l", languages, "--psm", str(layout)]
    # The table has the confidence, and only the plain text has the right spaces.
    for setting in ("tessedit_create_tsv", "tessedit_create_txt", "preserve_interword_spaces"):
        options += ["-c", f"{setting}=1"]
    rows = _tesseract("stdin", "stdout", *options, picture=file.getvalue()).splitlines()
    spaced, lines = {"".join(row.split()): row for row in rows}, defaultdict(list)
    for cells in (row.split("\t") for row in rows if row.startswith("5\t")):
        lines[tuple(cells[2:5])].append((cells[11].strip(), float(cells[10])))
    sure = (
        "".join(word for word, _ in words)
        for words in lines.values()
        if median(confidence for word, confidence in words for _ in word or " ")
        >= _LEAST_CONFIDENCE
    )
    found = [tidy(spaced.get(text, text)).strip(_STRAY) for text in sure]
    return [line for line in found if line] if any(map(_WORD.search, found)) else []


def _tesseract(*arguments: str, picture: bytes = b"") -> str:
    # Its Windows installer leaves PATH alone.
    program = shutil.which("tesseract") or os.path.expandvars(
        r"%ProgramFiles%\Tesseract-OCR\tesseract.exe"
    )
    try:
        return subprocess.run(
            [program, *arguments],
            input=picture,
            capture_output=True,
            check=True,
            timeout=_PATIENCE_SECONDS,
            env=os.environ | {"OMP_THREAD_LIMIT": "1"},  # each core has a picture of its own
        ).stdout.decode(errors="replace")
    except subprocess.TimeoutExpired:
        raise UnreadablePhoto("its writing takes too long to read") from None
    except (OSError, subprocess.CalledProcessError) as error:
        raise Unavailable(f"Tesseract failed: {error}") from None

"""Renders screenshots, chats and receipts, light and dark, whose printed words are known.

The words are dealt from the dictionary and from our own sentences, so that each picture has some
that no other has. It needs the Nanum fonts.
"""

import random
from pathlib import Path

from PIL import Image, ImageDraw, ImageFilter, ImageFont

from searchlite.language.correction import SENTENCES

FONTS = Path("/usr/share/fonts/truetype/nanum")
FACES = ["NanumGothic.ttf", "NanumBarunGothic.ttf", "NanumSquareR.ttf", "NanumMyeongjo.ttf"]


def render(folder: Path, count: int) -> dict[Path, list[str]]:
    """Each picture, with its lines."""
    chance = random.Random(0)
    sentences = [row.split("\t")[1] for row in SENTENCES.read_text("utf-8").splitlines()[1:]]
    topics = (SENTENCES.with_name("dictionary") / f"{n}.tsv" for n in ("dishes", "home", "devices"))
    things = [row.split("\t")[0] for t in topics for row in t.read_text("utf-8").splitlines()]
    for words in (sentences, things):
        chance.shuffle(words)
    folder.mkdir(parents=True, exist_ok=True)
    printed = {}
    for number in range(count):
        draw, source = [(chat, sentences), (settings, things), (receipt, things)][number % 3]
        lines = [source.pop() for _ in range(8)]
        font = FONTS / FACES[number // 6 % len(FACES)]
        path = folder / f"{number}.{'jpg' if draw is receipt else 'png'}"
        draw(lines, font, dark=number // 3 % 2 == 1).save(path)
        printed[path] = lines
    return printed


def chat(lines: list[str], face: Path, dark: bool) -> Image.Image:
    picture, pen, font = _screen("#101014" if dark else "#b2c7d9", face, dark)
    for number, line in enumerate(lines):
        mine, top = number % 2, 260 + 240 * number
        text = "\n".join(line[start : start + 16] for start in range(0, len(line), 16))
        width, height = pen.multiline_textbbox((0, 0), text, font, spacing=14)[2:]
        left = 1010 - width if mine else 170
        fill = "#fee500" if mine else "#2c2c30" if dark else "white"
        pen.rounded_rectangle((left - 30, top - 24, left + width + 30, top + height + 24), 30, fill)
        ink = "#eee" if dark and not mine else "#191919"
        pen.multiline_text((left, top), text, ink, font, spacing=14)
        if not mine:
            pen.rounded_rectangle((24, top - 24, 120, top + 72), 36, "#7aa5c9")
    return picture


def settings(lines: list[str], face: Path, dark: bool) -> Image.Image:
    picture, pen, font = _screen("black" if dark else "#f2f2f7", face, dark)
    for number, line in enumerate(lines):
        top = 260 + 190 * number
        pen.rounded_rectangle((40, top, 1040, top + 160), 28, "#1c1c1e" if dark else "white")
        pen.rounded_rectangle((70, top + 40, 150, top + 120), 18, f"hsl({45 * number},70%,55%)")
        pen.text((190, top + 56), line, "white" if dark else "black", font)
        pen.text((930, top + 56), "켬", "#8e8e93", font)
    return picture


def receipt(lines: list[str], face: Path, dark: bool) -> Image.Image:
    """As photographed: on a table, askew and a little soft."""
    paper = Image.new("RGB", (760, 1100), "#f4f1ea")
    pen, font = ImageDraw.Draw(paper), ImageFont.truetype(face, 32)
    pen.text((60, 60), "TEL 02-555-0134\n2026-03-14 12:41", "#333", font, spacing=14)
    for number, line in enumerate(lines):
        pen.text((60, 260 + 70 * number), line, "#333", font)
        pen.text((700, 260 + 70 * number), f"{1500 * number + 900:,}", "#333", font, "ra")
    table = Image.new("RGB", (1200, 1600), "#3b2a1e" if dark else "#cdbfa8")
    table.paste(paper, (220, 250))
    table = table.rotate(1.5, Image.Resampling.BICUBIC, fillcolor=table.getpixel((0, 0)))
    return table.filter(ImageFilter.GaussianBlur(0.8))


def _screen(ground: str, face: Path, dark: bool) -> tuple:
    picture = Image.new("RGB", (1080, 2340), ground)
    pen, font = ImageDraw.Draw(picture), ImageFont.truetype(face, 44)
    pen.text((60, 30), "9:41", "white" if dark else "black", font)
    return picture, pen, font

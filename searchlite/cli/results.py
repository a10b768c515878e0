"""Search results as tables."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from searchlite.cli.output import printable, say

if TYPE_CHECKING:
    from searchlite.search.captions import CaptionHit
    from searchlite.search.run import Hit


def print_hits(hits: Sequence["Hit"]) -> None:
    if hits:
        say(" score  match    taken       photo")
    for hit in hits:
        remarks = [
            hit.kind == "video" and _moment(hit),
            hit.line and f"“{printable(hit.line)}”",
            hit.place and printable(hit.place),
            hit.copies and f"+{len(hit.copies)} identical",
            hit.offline and "offline",
        ]
        remark = ", ".join(part for part in remarks if part)
        day = hit.taken.date().isoformat() if hit.taken else ""
        verdict = _verdict(hit.match) if hit.reason == "meaning" else hit.reason
        score = f"{hit.score:.3f}" if hit.score else ""
        print(f"{score:>6}  {verdict:7}  {day:10}  {link(hit.path)}" + (remark and f"  ({remark})"))


def print_captions(hits: Sequence["CaptionHit"]) -> None:
    from wcwidth import wcswidth

    texts = [printable(hit.text) for hit in hits]
    widest = min(max(map(wcswidth, ["caption", *texts])), 60)
    if hits:
        say(f" score  match  {'caption':{widest}}  photo")
    for hit, text in zip(hits, texts, strict=True):
        padding = " " * (widest - wcswidth(text))
        print(f"{hit.score:6.3f}  {_verdict(hit.match):5}  {text}{padding}  {link(hit.path)}")


def link(path: Path) -> str:
    """Clickable in terminals that know OSC 8; others ignore the code."""
    if not sys.stdout.isatty():
        return printable(path)
    return f"\x1b]8;;{path.absolute().as_uri()}\x1b\\{printable(path)}\x1b]8;;\x1b\\"


def _moment(hit: "Hit") -> str:
    def clock(seconds: float) -> str:
        return f"{int(seconds) // 60}:{int(seconds) % 60:02}"

    at = f" at {clock(hit.at)}" if hit.score and hit.at is not None else ""
    return f"video{at}" + (f" of {clock(max(1, hit.duration))}" if hit.duration else "")


def _verdict(match: bool) -> str:
    return "yes" if match else "weak"

"""Text found in a photo or beside it is kept as it was written."""

import os
import random

import pytest

from searchlite.formats.descriptions import descriptions, sidecar_captions
from searchlite.formats.metadata import Metadata


def embedded(raw):
    return descriptions(Metadata(1, 1, None, None, None, (raw,), b"", "", None))


@pytest.mark.parametrize(
    "text",
    [
        "우리 가족 👨\u200d👩\u200d👧",
        "초코 \U0001fa77",
        "\U0001fa77",
        "❤\ufe0f\u200d🔥",
        "Ge\u00adburts\u00adtag",
        "\u200fשלום\u200e Tel Aviv",
        "\uf8ff Park",
        "newer than any table \U0001faff",
    ],
)
def test_emoji_joiners_and_new_characters_are_kept(text):
    assert embedded(text.encode()) == {text}


def test_a_no_break_space_is_a_space():
    assert embedded("10\u00a0km à pied\u202f!".encode()) == {"10 km à pied !"}


def test_binary_rubbish_is_dropped():
    seeded = random.Random(0)
    blobs = [seeded.randbytes(128) for _ in range(100)]
    as_explorer_tags = [blob.decode("utf-16-le", "ignore").encode() for blob in blobs]
    for raw in (b"\x01\x02abc", b"ASCII\0\0\0abc", b"--- 12 ---", *blobs, *as_explorer_tags):
        assert not embedded(raw)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((text, "cp1252") for text in ("It’s a dog", "I’m home", "A woman’s hat", "Grüße")),
        *((text, "cp949") for text in ("개", "초코", "똠방각하")),
    ],
)
def test_short_texts_in_windows_code_pages_are_read_right(tmp_path, text, encoding):
    (tmp_path / "a.txt").write_bytes(text.encode(encoding))
    assert sidecar_captions([os.fsencode(tmp_path / "a.txt")]) == {text}
    assert embedded(text.encode(encoding)) == {text}

"""Text found in a photo or beside it is kept as it was written."""

import os
import random

import pytest

from searchlite.formats import sidecars
from searchlite.formats.descriptions import in_tags
from searchlite.formats.tags import Tags


def embedded(raw):
    return in_tags(Tags({0x010E: raw.decode("latin-1")}), None).texts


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
    assert sidecars.read([os.fsencode(tmp_path / "a.txt")]).words.texts == {text}
    assert embedded(text.encode(encoding)) == {text}


@pytest.mark.parametrize(
    "text",
    [
        *(
            "OLYMPUS DIGITAL CAMERA",
            "_cuva",
            "_vivi",
            "HELLOMOTO",
            "bsh",
            "hdrpl",
            "oznorWO",
            "smart",
        ),
        *("CameraID=0.FrameCount=12.Version=9.2", "filter: 0; touch: (-1, -1); scene: 8; hdr: 1;"),
        *(
            "Processed with VSCO with c1 preset",
            "Created with GIMP",
            "Maker:S,Date:2017-9-8,Ver:6,Lens:Kan03",
            "Edited with Foo 2.1",
        ),
        *("IMG_1234", "DSC00012", "P1010101", "IMG_2019", "a b.JPG", "a.cr3", '{"mode":"night"}'),
    ],
)
def test_modes_and_settings_are_no_captions(text):
    assert not embedded(text.encode())


@pytest.mark.parametrize(
    "text",
    [
        *(
            "Jeju2019",
            "jeju_2019",
            "Edited by grandma at the lake",
            "Made with love",
            "1965",
            "My first digital camera",
            "Mom: 70; Dad: 72; me: 40",
            "E=mc2",
        ),
        *("dog", "sky", "gym", "bbq", "Note: bring hats; it is cold", "https://a.org/?id=1&x=2"),
    ],
)
def test_what_a_person_wrote_is_a_caption(text):
    assert embedded(text.encode()) == {text}

"""Dates, places and words that other programs have given a photo."""

import io
import json
import os
import struct
from datetime import datetime, timedelta

import imagecodecs
import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import PngImagePlugin
from PIL.TiffImagePlugin import IFDRational
from support import captions, everything, exif, photo, picture, scores, sql, xmp

from searchlite.formats import dates, decode, positions, sidecars
from searchlite.formats.framing import Framing

ORIGINAL, MAY = 0x9003, datetime(2024, 5, 3, 14, 15, 2)
CAMERA = exif({0x0110: "X1"}, {ORIGINAL: "2024:05:03 14:15:02"}, {2: (10, 0, 0), 4: (20, 0, 0)})


def metadata(kind="JPEG", **options):
    picture(1).save(data := io.BytesIO(), kind, **options)
    return decode.for_model(data.getvalue(), Framing(8, 2), True, 10**6).metadata


def takeout(path, moment, **more):
    path.parent.mkdir(parents=True, exist_ok=True)
    record = {"photoTakenTime": {"timestamp": str(int(moment.timestamp()))}}
    path.write_text(json.dumps(record | more))


def with_iptc(path, *fields):
    block = b"".join(struct.pack(">BBBH", 0x1C, 2, n, len(value)) + value for n, value in fields)
    body = b"Photoshop 3.0\x008BIM\x04\x04\0\0" + len(block).to_bytes(4) + block
    data = path.read_bytes()
    path.write_bytes(data[:2] + b"\xff\xed" + (len(body) + 2).to_bytes(2) + body + data[2:])


def test_each_source_of_a_date_yields_to_the_one_before(library, photos):
    def dated():
        library.ingest()
        (hit,) = everything(library).values()
        return hit.taken.year, hit.taken_from

    path = photo(photos / "2001년 5월 여행" / "a.jpg")
    assert dated() == (2001, "folder")
    path = path.rename(path.with_name("IMG_20020503.jpg"))
    assert dated() == (2002, "name")
    with_iptc(path, (55, b"20030503"), (60, b"141502+0900"))
    assert dated() == (2003, "iptc")
    photo(path, xmp=xmp('photoshop:DateCreated="2004-05-03"'))
    with_iptc(path, (55, b"20030503"))
    assert dated() == (2004, "xmp")
    photo(path, xmp=xmp('photoshop:DateCreated="2004-05-03"'), exif=CAMERA)
    assert dated() == (2024, "exif")
    takeout(json_file := path.with_name(f"{path.name}.json"), MAY + timedelta(hours=9))
    assert dated() == (2024, "exif")
    takeout(json_file, datetime(2006, 1, 2), geoData={"latitude": 37.97, "longitude": 23.72})
    assert dated() == (2006, "takeout")
    assert everything(library)[path].latitude == 37.97
    place = 'exif:GPSLatitude="33,27.6N" exif:GPSLongitude="126,56,24W"'
    path.with_suffix(".XMP").write_bytes(xmp(f'exif:DateTimeOriginal="2007-07-14T15:30" {place}'))
    assert dated() == (2007, "sidecar")
    hit = everything(library)[path]
    assert (hit.latitude, hit.longitude) == pytest.approx((33.46, -126.94))


def test_a_cameras_default_date_yields_to_the_name(library, photos):
    for n, unset in enumerate(
        ("2002:12:08 12:00:00", "2008:01:01 00:00:00", "2000:01:01 00:03:10")
    ):
        photo(photos / f"{n}_20240503_141502.jpg", n, exif=exif({0x0110: "X"}, {ORIGINAL: unset}))
    party = photo(photos / "20240503.jpg", 5, exif=exif(detail={ORIGINAL: "2019:01:01 00:00:07"}))
    library.ingest()
    taken = {path: hit.taken for path, hit in everything(library).items()}
    assert taken.pop(party).year == 2019
    assert set(taken.values()) == {MAY}


@pytest.mark.parametrize(
    "text",
    [
        *("2024:05:03 14:15:02", "2024-05-03T14:15:02.120+09:00", "20240503 141502+0900"),
        *("Fri, 03 May 2024 14:15:02 +0900", "Fri 03 May 2024 02:15:02 PM KST"),
        *("May 3, 2024 2:15:02 PM", "2024년 05월 03일 (금) 오후 02시 15분 02초"),
    ],
)
def test_a_pngs_creation_time_in_any_spelling(text):
    (info := PngImagePlugin.PngInfo()).add_text("Creation Time", text)
    assert metadata("PNG", pnginfo=info).dated == (MAY, "png")


@pytest.mark.parametrize(
    "name",
    [
        *("1512345678901_10151234567890123_42_n.jpg", "received_1523456789012.jpeg"),
        *("20150312-abcd-4def-8abc-123456789012.jpg", "a20150312f9e8d7c6b5a4.jpg"),
        *(
            "20150312987654321.jpg",
            "1012345678901.jpg",
            "pexels-photo-20110412.jpeg",
            "20150312_ab12cd34ef_o.jpg",
        ),
    ],
)
def test_an_id_is_no_date(name):
    assert dates.from_name(name) is None


@pytest.mark.parametrize(
    ("path", "day"),
    [
        *((p, "1998-07-14") for p in ("1998-07-14 제주도", "19980714", "980714_제주", "1998.7.14")),
        *(
            (p, "2003-10-11")
            for p in ("2003/10/11", "2003/10-11 소풍", "2003/1011 소풍", "2003년/10월/11일")
        ),
        *((p, "2003-10-11") for p in ("2003/2003-10/11/raw", "2003-10-11/2003", "11 Oct 2003")),
        *((p, "2005-05-01") for p in ("2005년 5월 가족여행", "2005-05", "2005/05 May", "May 2005")),
        *((p, "2015-01-01") for p in ("Photos from 2015", "2015/100CANON", "2015/1 day out")),
        *(
            (p, None)
            for p in ("1920x1080", "Canon 2000D", "2019-2021", "backup 2024-05-03", "2048")
        ),
    ],
)
def test_dated_folders(path, day):
    span = dates.from_folders(tuple(path.split("/")))
    assert (span and f"{span.start:%F}") == day


@given(st.text("0123456789-_.: 년월일TPMay/", max_size=24))
def test_any_text_is_a_past_date_or_none(text):
    span = dates.from_folders(tuple(text.split("/")))
    for moment in (dates.from_tag(text), dates.from_name(text), span and span.start):
        assert moment is None or moment < datetime.now() + timedelta(days=2)


@pytest.mark.parametrize(
    "latitude",
    [(33.46,), 33.46, (33, 27.6, IFDRational(0, 0)), (33.46, IFDRational(0, 0)), "33/1,276/10,0/0"],
)
def test_odd_gps_fractions(latitude):
    found = positions.from_exif({1: b"s\0", 2: latitude, 3: "West", 4: (-70, 30, 0)})
    assert found == pytest.approx((-33.46, -70.5))


def test_takeout_json_is_found_for_edits_and_in_other_parts(library, photos):
    album = "Google Photos/Photos from 2015"
    folder = photos / "Takeout" / album
    names = ["a-bearbeitet.jpg", "a-編集済み.jpg", "a-ha editado.jpg", "b.jpg", "b-modifié.jpg"]
    wanted = [photo(folder / name, n) for n, name in enumerate(names)]
    takeout(folder / "a.HEIC.supplemental-metadata.json", MAY)
    takeout(photos / "Takeout 2" / album / "b.jpg.json", MAY)
    # Another photo of the same name has this one.
    other = photo(folder / "c.jpg", 7)
    wanted.append(photo(photos / "Takeout 2" / album / "c.jpg", 8))
    takeout(photos / "Takeout 2" / album / "c.jpg.json", MAY)
    long = "x" * 46
    wanted.append(photo(folder / f"{long}y(1).jpg", 9))
    takeout(folder / f"{long}.json", datetime(2001, 2, 3))
    takeout(folder / f"{long}(1).json", MAY)
    library.ingest()
    found = everything(library)
    assert {found[path].taken for path in wanted} == {MAY}
    assert found[other].taken_from == "folder"


@pytest.mark.parametrize(
    "body",
    [
        "<dc:title>초코</dc:title>",
        "<dc:subject><rdf:Bag><rdf:li>초코</rdf:li></rdf:Bag></dc:subject>",
        "<lr:hierarchicalSubject><rdf:Bag><rdf:li>Pets|초코</rdf:li>"
        "<rdf:li>darktable|format|jpg</rdf:li></rdf:Bag></lr:hierarchicalSubject>"
        "<dc:subject>darktable</dc:subject>",
        '<mwg:Regions rdf:parseType="Resource"><mwg:RegionList><rdf:Bag><rdf:li>'
        '<rdf:Description mwg:Name="초코"/></rdf:li><rdf:li rdf:parseType="Resource">'
        "<mwg:Name>Unknown</mwg:Name></rdf:li></rdf:Bag></mwg:RegionList></mwg:Regions>",
        "<MP:RegionInfo><rdf:Description><MPReg:PersonDisplayName>초코"
        "</MPReg:PersonDisplayName></rdf:Description></MP:RegionInfo>",
    ],
)
def test_words_in_xmp(tmp_path, body):
    assert metadata(xmp=xmp(body=body)).words.texts == {"초코"}
    (tmp_path / "a.xmp").write_bytes(xmp(body=body).decode().encode("utf-16"))
    assert sidecars.read([os.fsencode(tmp_path / "a.xmp")]).words.texts == {"초코"}


def test_a_tagged_person_is_found_by_name(library, photos):
    photo(photos / "windows.jpg", 1, exif=exif({0x9C9E: "초코;홍길동\0".encode("utf-16-le")}))
    with_iptc(
        photo(photos / "iptc.jpg", 2), (25, "홍길동".encode("cp949")), (25, "치킨".encode("cp949"))
    )
    photo(photos / "google.jpg", 3)
    people = [{"name": "홍길동"}]
    takeout(photos / "google.jpg.json", MAY, title="google.jpg", description="칠순", people=people)
    photo(photos / "trainer.jpg", 4).with_suffix(".caption").write_text("홍길동", "utf-8")
    photo(photos / "nobody.jpg", 5)
    library.ingest()
    hits = [hit.path.stem for hit in library.search("홍길동") if hit.reason == "caption"]
    assert [hit.path.stem for hit in library.search("길동") if hit.reason == "caption"].count(
        "iptc"
    )
    assert sorted(hits) == ["google", "iptc", "trainer", "windows"]
    assert {text for _, text in captions(library)} == {"초코", "홍길동", "치킨", "칠순"}


def test_tags_in_a_jxls_compressed_boxes():
    def packed(kind, content):
        body = b"brob" + kind + imagecodecs.brotli_encode(content)
        return (len(body) + 4).to_bytes(4) + body

    import pillow_jxl  # noqa: F401

    picture(1).save(data := io.BytesIO(), "JXL", use_container=True)
    boxes = packed(b"Exif", bytes(4) + CAMERA.tobytes()[6:]) + packed(b"xml ", xmp('dc:title="a"'))
    whole = data.getvalue()[:32] + boxes + data.getvalue()[32:]
    found = decode.for_model(whole, Framing(8, 2), True, 10**6).metadata
    assert (found.taken, found.position, found.words.texts) == (MAY, (10, 20), {"a"})


def test_an_old_library_gains_what_is_new_and_keeps_what_was_removed(library, photos):
    tags = exif({0x010E: "taken off", 0x9C9E: "초코".encode("utf-16-le")})
    plain = photo(photos / "1998-07-14" / "a.jpg", 1, exif=tags)
    plain.with_suffix(".txt").write_text("also off")
    plain.with_suffix(".caption").write_text("new")
    photo(photos / "long.png", 2, (40, 400))
    library.ingest()
    before = scores(library)
    # As format 1 left it.
    for statement in (
        """UPDATE photos SET passes = '{"metadata":1,"vectors":1}'""",
        *("DELETE FROM captions", "DELETE FROM sidecar_claims", "DELETE FROM vectors WHERE part"),
        "UPDATE files SET taken = NULL, taken_from = NULL",
    ):
        sql(library.folder, statement)
    assert library.ingest().embedded == 1
    assert captions(library) == {("a.jpg", "초코"), ("a.jpg", "new")}
    assert everything(library)[plain].taken == datetime(1998, 7, 14)
    assert scores(library) == before


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.token.txt", "0.jpg#0\tA cat, sitting .\n0.jpg#1\tA pet\n"),
        (
            "karpathy.json",
            '{"images": [{"filepath": ".", "filename": "0.jpg", "sentences": '
            '[{"raw": "A cat, sitting .", "tokens": ["a"]}, {"raw": "A pet"}]}], "dataset": "x"}',
        ),
        ("kohya.json", '{"0.jpg": {"caption": "A cat, sitting ."}, "0": {"tags": "A pet"}}'),
    ],
)
def test_trainers_caption_sets(filled, photos, name, content):
    (photos / name).write_text(content)
    assert filled.ingest(captions=photos / name).caption_problems == []
    assert captions(filled) == {("0.jpg", "A cat, sitting ."), ("0.jpg", "A pet")}


def test_a_png_with_a_large_text_chunk():
    (info := PngImagePlugin.PngInfo()).add_text("workflow", "x" * 5_000_000, zip=True)
    assert metadata("PNG", pnginfo=info).width == 96


@pytest.mark.parametrize("order", ["utf-16-le", "utf-16-be"])
def test_a_user_comment_in_either_byte_order(order):
    tags = exif(detail={0x9286: b"UNICODE\0" + "한글 코멘트".encode(order)})
    assert metadata(exif=tags).words.texts == {"한글 코멘트"}


def test_a_scanned_tiff_has_its_iptc_and_not_the_day_of_scanning():
    block = b"\x1c\x02\x19\0\6granny\x1c\x02\x37\0\x0819750815"
    tags = [(33723, "I", 6, struct.unpack("<6I", block)), (0x9004, "s", 0, "2020:05:05 10:00:00")]
    tifffile.imwrite(data := io.BytesIO(), np.asarray(picture(1)), extratags=tags)
    found = decode.for_model(data.getvalue(), Framing(8, 2), True, 10**6).metadata
    assert (found.taken, found.words.texts) == (datetime(1975, 8, 15), {"granny"})


def test_outside_an_export_only_a_word_for_edited_borrows_json():
    assert sidecars.unedited_names("beach-party.jpg", in_export=False) == []
    assert "beach.jpg" in sidecars.unedited_names("beach-bewerkt.jpg", in_export=False)


def test_a_folder_named_for_a_season_is_found_by_that_name(library, photos):
    path = photo(photos / "2014년 여름" / "a.jpg")
    library.ingest()
    assert [hit.path for hit in library.search("2014년 여름")] == [path]

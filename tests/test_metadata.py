import json
import os
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import everything, exif, photo

from searchlite.formats import dates

ORIGINAL = 0x9003
MAY = datetime(2024, 5, 3, 14, 15, 2)


def takeout(path, moment, **more):
    path.write_text(
        json.dumps({"photoTakenTime": {"timestamp": str(int(moment.timestamp()))}} | more)
    )


def test_size_time_camera_and_position_are_recorded(library, photos):
    tags = exif(
        {0x010F: "NIKON CORPORATION", 0x0110: "NIKON D3100\0"},
        {ORIGINAL: "2024:05:03 14:15:02", 0x9011: "+09:00"},
        {1: "S", 2: (33.0, 51.0, 36.0), 3: "E", 4: (151.0, 12.0, 0.0)},
    )
    path = photo(photos / "a.jpg", exif=tags)
    library.ingest()
    hit = everything(library)[path]
    assert (hit.width, hit.height, hit.size) == (96, 64, path.stat().st_size)
    assert (hit.taken, hit.taken_from, hit.camera) == (MAY, "exif", "NIKON D3100")
    assert (hit.latitude, hit.longitude) == pytest.approx((-33.86, 151.2))


@pytest.mark.parametrize("odd", ["0000:00:00 00:00:00", "  :  :  ", "2999:01:01 00:00:00", "?"])
def test_the_date_falls_back_in_order(library, photos, odd):
    def dated():
        library.ingest()
        (hit,) = everything(library).values()
        return hit.taken, hit.taken_from

    path = photo(photos / "a.jpg", exif=exif(detail={ORIGINAL: odd}))
    os.utime(path, (0, datetime(2020, 1, 2).timestamp()))
    assert dated() == (datetime(2020, 1, 2), "file")
    path = path.rename(photos / "KakaoTalk_20240503_141502.jpg")
    assert dated() == (MAY, "name")
    takeout(photos / f"{path.name}.json", datetime(2019, 7, 8, 9))
    assert dated() == (datetime(2019, 7, 8, 9), "takeout")


@pytest.mark.parametrize(
    ("name", "sidecar"),
    [
        ("IMG_1.JPG", "IMG_1.JPG.supplemental-metadata.json"),
        ("IMG_1.jpg", "IMG_1.json"),
        ("IMG_1(2).jpg", "IMG_1.jpg(2).json"),
        ("IMG_1-edited.jpg", "IMG_1.jpg.json"),
        (
            "a_rather_long_name_of_a_photo_1.jpg",
            "a_rather_long_name_of_a_photo_1.jpg.supplement.json",
        ),
    ],
)
def test_takeout_sidecars_are_found(library, photos, name, sidecar):
    path = photo(photos / name)
    takeout(photos / sidecar, MAY, geoData={"latitude": 37.5, "longitude": 127.0})
    library.ingest()
    hit = everything(library)[path]
    assert (hit.taken, hit.latitude) == (MAY, 37.5)


@pytest.mark.parametrize("content", ["[1]", "{", '{"photoTakenTime": 3}', "[" * 5000])
def test_other_json_is_ignored(library, photos, content):
    path = photo(photos / "a.jpg")
    (photos / "a.jpg.json").write_text(content)
    library.ingest()
    assert everything(library)[path].taken_from == "file"


@pytest.mark.parametrize(
    ("name", "moment"),
    [
        ("KakaoTalk_20240503_141502123_01.jpg", MAY),
        ("KakaoTalk_Photo_2024-05-03-14-15-02 001.jpeg", MAY),
        ("PXL_20240503_141502123.MP.jpg", MAY),
        ("20240503141502.jpg", MAY),
        ("Screenshot 2024-05-03 at 2.15.02\u202fPM.png", MAY),
        ("스크린샷 2024-05-03 오후 2.15.02.png", MAY),
        ("IMG-20240503-WA0001.jpg", datetime(2024, 5, 3)),
        ("20240503_999999.jpg", datetime(2024, 5, 3)),
        (f"{int(MAY.timestamp())}123.jpg", MAY),
        ("IMG_0001.jpg", None),
        ("20241341.jpg", None),
        ("8412024050377_o.jpg", None),
    ],
)
def test_dates_in_names(name, moment):
    assert dates.from_name(name) == moment


@given(st.datetimes(datetime(2000, 1, 2), datetime(2025, 1, 1)), st.sampled_from(":-/."))
def test_any_exif_date_spelling_reads_back(moment, gap):
    spelled = moment.strftime(f"%Y{gap}%m{gap}%d %H:%M:%S")
    assert dates.from_tag(spelled) == moment.replace(microsecond=0)

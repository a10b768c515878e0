"""The web API and its guards, on a real server."""

import contextlib
import http.client
import io
import os
import re
import socket
import subprocess
import sys
import zipfile

import psutil
import pytest
from PIL import Image, ImageCms
from support import eventually, exif, photo, picture, posix_only, run

from searchlite.collection import thumbnails
from searchlite.web.guard import MAX_UPLOAD_BYTES


def found(api, **parameters):
    return api.get("/api/search", params=parameters).raise_for_status().json()["results"]


def test_search_pages_as_the_library_ranks(api, filled):
    ranked = [str(hit.path) for hit in filled.search("고양이")]
    pages = found(api, q="고양이", k=3) + found(api, q="고양이", k=3, offset=3)
    assert [row["path"] for row in pages] == ranked
    assert api.get("/api/search", params={"after": "soon"}).status_code == 400
    assert "/api/search" in api.get("/openapi.json").json()["paths"]


def test_it_sees_another_process_ingest_and_train(api, photos):
    before = found(api, q="zzz")
    os.utime(photo(photos / "new.jpg", 9), (2e9 - 4e8,) * 2)
    run("ingest")
    assert found(api)[-1]["path"] == str(photos / "new.jpg")
    run("caption", "add", "zzz", before[-1]["path"])
    run("train")
    assert found(api, q="zzz")[0]["score"] > before[-1]["score"] + 0.02


def test_the_guards(api, served):
    port = api.base_url.port
    listening = [
        c.laddr.ip
        for c in psutil.net_connections()
        if c.status == "LISTEN" and c.laddr.port == port
    ]
    assert listening == ["127.0.0.1"]

    for template, methods in api.get("/openapi.json").json()["paths"].items():
        for method in methods:
            for token in ("", "Bearer wrong"):
                path = re.sub("{.*?}", "1", template)
                assert (
                    api.request(method, path, headers={"Authorization": token}).status_code == 401
                )

    for host in ("photos.example", f"photos.example:{port}", "127.0.0.1:1"):
        assert api.get("/api/search", headers={"Host": host}).status_code == 403

    caption = {"text": "x", "photos": [1]}
    for header in (
        {"Origin": "http://photos.example"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ):
        assert api.post("/api/captions", json=caption, headers=header).status_code == 403
        assert api.post("/api/folders", json={"path": "/"}, headers=header).status_code == 403
    assert api.get("/api/disk", params={"path": "\0"}).status_code == 422
    assert api.post("/api/folders", json={"path": "relative"}).json()["code"] == "no_folder"
    assert api.post("/api/captions", json=caption).json() == [1]

    for path in (
        "/api/photos/..%2Flibrary.db/original",
        "/api/photos/999/original",
        "/..%2Fguard.py",
    ):
        assert api.get(path).status_code in (404, 422)

    connection = http.client.HTTPConnection("127.0.0.1", port)
    connection.request(
        "POST", "/api/uploads", headers={**api.headers, "content-length": MAX_UPLOAD_BYTES + 1}
    )
    assert connection.getresponse().status == 413
    connection.close()
    assert api.post("/api/uploads", content=iter([b"endless"])).status_code == 411
    assert api.post("/api/uploads", content=b"not a photo").status_code == 400

    assert api.get("/").headers["content-security-policy"].startswith("default-src 'self';")


def test_the_original_is_a_download_whatever_its_name(api, filled, photos):
    path = photo(photos / "바다 ';x=.jpg", 9)
    filled.ingest()
    reply = api.get(f"/api/photos/{filled.search(picture(9), k=1)[0].id}/original")
    assert reply.content == path.read_bytes()
    assert reply.headers["content-disposition"].endswith("%EB%B0%94%EB%8B%A4%20%27%3Bx%3D.jpg")


def test_a_port_in_use_is_explained():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Try another" in run("serve", "--port", taken.getsockname()[1], status=1).err


def test_pictures_are_upright_and_in_srgb(library, photos):
    # sRGB with its red and blue primaries swapped, under another name.
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    profile = profile.replace(b"rXYZ", b"tXYZ").replace(b"bXYZ", b"rXYZ").replace(b"tXYZ", b"bXYZ")
    profile = profile.replace("sRGB".encode("utf-16-be"), "sBGR".encode("utf-16-be"))
    Image.new("RGB", (60, 40), "red").save(
        photos / "a.png", icc_profile=profile, exif=exif({0x0112: 6})
    )
    library.ingest()
    shown = Image.open(io.BytesIO(library.picture(library.newest()[0].id)))
    assert shown.size == (40, 60)
    assert shown.getpixel((5, 5)) == pytest.approx((0, 0, 255), abs=4)


def test_the_thumbnail_cache_is_bounded_private_and_pruned(filled, photos, home, monkeypatch):
    monkeypatch.setattr(thumbnails, "CACHE_BYTES", 3 * len(filled.picture(1, 480)))
    for shown in filled.newest():
        filled.picture(shown.id)
    kept = [path.stat() for path in home.rglob("*.thumbnail")]
    assert 0 < len(kept) < 5
    assert os.name != "posix" or not any(status.st_mode & 0o077 for status in kept)
    filled.prune(photos)
    assert not list(home.rglob("*.thumbnail"))


def test_previews_and_a_contact_sheet(filled, tmp_path):
    assert len(run("query", "x", "--preview").out.splitlines()) > 20
    best = filled.search("x", k=1)[0]
    run("query", "x", "--sheet", tmp_path / "sheet.png")
    with Image.open(tmp_path / "sheet.png") as sheet, Image.open(best.path) as first:
        assert sheet.getpixel((158, 158)) == pytest.approx(first.getpixel((48, 32)), abs=20)
    assert "exists" in run("query", "x", "--sheet", best.path, status=1).err


@posix_only
@pytest.mark.parametrize(("size", "expected"), [((40, 400), "▀"), ((0, 0), "--sheet")])
def test_previews_on_a_plain_terminal(filled, size, expected):
    import pty
    import termios

    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, size)
    command, shown = [sys.executable, "-m", "searchlite", "query", "x", "--preview"], b""
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs):
        os.close(theirs)
        with contextlib.suppress(OSError):  # how Linux ends a terminal's output
            while part := os.read(ours, 65536):
                shown += part
    os.close(ours)
    assert expected in shown.decode()
    assert "Traceback" not in shown.decode()


def test_undo_takes_back_its_own_lesson_and_no_later_training(api, filled):
    def teach(text, photo_id):
        return api.post("/api/lessons", json={"text": text, "photos": [photo_id]}).json()["id"]

    def states():
        return [lesson["job"]["state"] for lesson in api.get("/api/activity").json()["lessons"]]

    first, second = teach("초코", 1), teach("보리", 2)
    eventually(lambda: states() == ["done", "done"])
    assert {name.text for name in filled.names() if name.learned} == {"초코", "보리"}
    api.post(f"/api/lessons/{second}/undo").raise_for_status()
    assert ([name.text for name in filled.names()], filled.status().heads) == (["초코"], 1)
    api.patch("/api/names", json={"text": "초코", "new": "초코칩"}).raise_for_status()
    filled.use_heads(2)  # as a training in a terminal would
    api.post(f"/api/lessons/{first}/undo").raise_for_status()
    assert (filled.captions(), filled.status().heads) == ([], 2)


def test_a_zip_holds_each_reachable_photo_under_a_name_of_its_own(filled, photos):
    twin = photo(photos / "여행" / "0.JPG", 9)
    filled.ingest()
    everything = filled.newest()
    (photos / "1.jpg").unlink()
    with zipfile.ZipFile(io.BytesIO(b"".join(filled.zip(everything)))) as archive:
        assert sorted(archive.namelist()) == ["0 (2).jpg", "0.JPG", "2.jpg", "3.jpg", "4.jpg"]
        assert archive.read("0.JPG") == twin.read_bytes()


@pytest.mark.parametrize(
    ("text", "rests"),
    [
        ("작년 여름에 찍은 바다 동영상", ["바다 동영상", "작년 여름에 동영상", "작년 여름에 바다"]),
        ("검은 고양이 말고 흰 고양이", ['-"검은 고양이"', "흰 고양이"]),
        ("videos of dogs last May", ["dogs videos", "videos last May", "dogs last May"]),
    ],
)
def test_a_query_without_one_part_still_has_the_others(filled, text, rests):
    parts = filled.understand(text).parts
    assert [part.rest for part in parts] == rests
    for part in parts:
        left = [(other.role, other.text) for other in parts if other != part]
        assert [(p.role, p.text) for p in filled.understand(part.rest).parts] == left


def test_a_very_wide_terminal_gets_pictures_that_kitty_can_place(filled, monkeypatch):
    from textual_image.renderable import tgp

    from searchlite.cli.preview import preview

    widths = []
    monkeypatch.setenv("COLUMNS", "400")
    monkeypatch.setattr(
        "textual_image.renderable.Image", lambda _, width, height: widths.append(width) or ""
    )
    preview(filled, filled.search("x") * 4)
    assert 200 < max(widths) <= len(tgp._NUMBER_TO_DIACRITIC)

"""Videos are found by their scenes, and are kept like photos."""

import io
import shutil
import threading
from datetime import datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import pairwise

import numpy as np
import pytest
from PIL import Image
from support import (
    DATA,
    captions,
    everything,
    hdr_levels,
    names,
    needs_data,
    photo,
    picture,
    rows,
    video,
)

from searchlite import Filter
from searchlite.formats.original import Original
from searchlite.formats.video import decode, frames
from searchlite.language.kinds import split_kind


def difference(jpeg, expected):
    shown = Image.open(io.BytesIO(jpeg)) if isinstance(jpeg, bytes) else jpeg
    assert shown.size == expected.size
    return np.abs(np.asarray(shown, int) - expected).mean()


@pytest.mark.parametrize("key_every", [1, 10, 27, 250])
@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.mp4", "libx265"), *((f"a.{s}", None) for s in ("mov", "mkv", "webm", "avi", "mts"))],
)
def test_no_three_seconds_go_unsampled_and_each_moment_is_found_again(
    tmp_path, name, codec, key_every
):
    original = Original.at(video(tmp_path / name, [(n, 3) for n in range(7)], codec, key_every))
    with frames.opened(original) as opened:
        sampled = [(time, frame.to_image()) for time, frame in opened.samples()]
    times = [time for time, _ in sampled]
    assert max(b - a for a, b in pairwise([0, *times, 21])) < 3
    assert len(times) < 16
    for time, image in sampled[::3]:
        assert difference(decode.still(original, 64, time)[0], image) < 1
    seen = [min(range(7), key=lambda n: difference(image, picture(n))) for _, image in sampled]
    assert list(dict.fromkeys(seen)) == list(range(7))


def test_a_video_is_one_result_at_its_best_moment(filled, photos, monkeypatch):
    monkeypatch.setattr("searchlite.ingest.reading._SAME_SCENE", 0.9999)  # for the random model
    path = video(photos / "a.mp4", [(np.zeros((64, 96, 3), "u1"), 3), (10, 9), (11, 4), (12, 9)])

    filled.ingest()
    hits = filled.search(picture(11))
    assert len(hits) == 6
    assert (hits[0].path, hits[0].kind, hits[0].duration) == (path, "video", 25)
    assert 12 <= hits[0].at < 16
    assert difference(filled.picture(hits[0]), picture(11)) < 5
    assert difference(filled.picture(path), picture(10)) < 5
    assert {(hit.kind, hit.at) for hit in hits[1:]} == {("photo", None)}
    assert [hit.path for hit in filled.search("동영상")] == [path]
    assert len(filled.search("x", where=Filter(kind="photo"))) == 5
    (row,) = rows("query", "--kind", "video")
    assert (row["kind"], row["at"]) == ("video", 4)


def test_videos_move_keep_captions_and_can_be_left_out(filled, photos):
    path = video(photos / "a.mp4", [(10, 2)])
    filled.ingest()
    filled.add_caption("초코", path)
    shutil.copy(path.rename(photos / "b.MP4"), photos / "c.mp4")
    assert filled.ingest().embedded == 0
    assert captions(filled) == {("b.MP4", "초코")}
    assert [len(group.paths) for group in filled.duplicates()] == [2]
    filled.ingest(videos=False)
    assert (filled.ingest().videos, len(names(filled))) == (2, 5)
    assert filled.prune(confirm=lambda _: False).returned == []
    assert (filled.ingest(videos=True).embedded, len(names(filled))) == (0, 7)


def test_local_time_place_and_camera(library, photos):
    apple = {
        "com.apple.quicktime.creationdate": "2023-05-09T12:41:46+0900",
        "com.apple.quicktime.location.ISO6709": "+33.4600+126.9400+026.756/",
        "com.apple.quicktime.model": "iPhone 14",
        "creation_time": "2026-01-01T03:00:00Z",
    }
    ended = {"creation_time": "2023-05-09T03:41:48Z"}
    samsung = {"creation_time": "2023-05-09T03:41:46Z", "com.samsung.android.utc_offset": "+0900"}
    for n, (name, tags) in enumerate({"a.mov": apple, "b.mp4": samsung}.items()):
        video(photos / name, [(n, 2)], tags=tags)
    video(photos / "20230509_124146.mp4", [(3, 2)], tags=ended)
    library.ingest()
    found = everything(library)
    assert {hit.taken for hit in found.values()} == {datetime(2023, 5, 9, 12, 41, 46)}
    assert (found[photos / "a.mov"].camera, found[photos / "a.mov"].latitude) == (
        "iPhone 14",
        33.46,
    )


def test_a_title_in_a_code_page_is_read(library, photos):
    title = "할머니 칠순 잔치".encode("cp949")
    path = video(photos / "a.avi", [(0, 2)], tags={"title": "x" * len(title)})
    path.write_bytes(path.read_bytes().replace(b"x" * len(title), title))
    library.ingest()
    assert [caption.text for caption in library.captions()] == ["할머니 칠순 잔치"]


def test_frames_are_upright_and_tone_mapped(tmp_path):
    def hlg(stream):
        stream.cctx.color_primaries, stream.cctx.color_trc, stream.cctx.colorspace = 9, 18, 1
        stream.set_display_rotation(-90)

    levels = (255 * hdr_levels(picture(1), 18)).round().astype("u1")
    shown, metadata = decode.still(
        Original.at(video(tmp_path / "a.mp4", [(levels, 1)], prepare=hlg)), 64, None
    )
    assert (metadata.width, metadata.height) == (64, 96)
    assert difference(shown, picture(1).rotate(-90, expand=True)) < 7


def test_a_live_photos_video_is_no_second_result(library, photos):
    for name, seed in (("a.jpg", 1), ("b.jpg", 2), ("c.jpg", 3)):
        photo(photos / name, seed)
    video(photos / "a.MOV", [(9, 3)], tags={"com.apple.quicktime.content.identifier": "X"})
    video(photos / "b.mp4", [(2, 3)])
    video(photos / "c.mp4", [(8, 3)])
    assert library.ingest().skipped == 0
    assert names(library) == ["a.jpg", "b.jpg", "c.jpg", "c.mp4"]
    (photos / "a.jpg").unlink()
    library.ingest()
    assert "a.MOV" in names(library)


def test_broken_videos_and_playlists_stop_nothing_and_reach_nothing(library, photos, tmp_path):
    asked = []

    class Recorder(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)

    secret = video(tmp_path / "secret.mts", [(1, 2)])
    whole = video(photos / "cut.mp4", [(n, 3) for n in range(6)]).read_bytes()
    (photos / "cut.mp4").write_bytes(whole[: len(whole) * 2 // 3])
    (photos / "noise.avi").write_bytes(np.random.default_rng(0).bytes(9999))
    (photos / "concat.mkv").write_text(f"ffconcat version 1.0\nfile '{secret}'\n")
    with HTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        for name, target in (
            ("web", f"http://127.0.0.1:{server.server_port}/a.ts"),
            ("file", secret),
        ):
            playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{target}\n#EXT-X-ENDLIST\n"
            (photos / f"{name}.mp4").write_text(playlist)
        report = library.ingest()
        server.shutdown()
    assert (names(library), report.skipped, asked) == (["cut.mp4"], 4, [])


@pytest.mark.parametrize(
    ("text", "kind", "rest"),
    [
        *((t, "video", "") for t in ("동영상", "videos", "동영상 보여줘", "show me all my videos")),
        *(
            (t, "video", "생일")
            for t in ("생일 동영상", "동영상 생일", "생일 영상 찾아줘", "생일동영상")
        ),
        *((t, "video", "a dog") for t in ("a video of a dog", "videos of a dog")),
        ("birthday video", "video", "birthday"),
        ("축구 video", "video", "축구"),
        ("서핑 사진이랑 동영상", None, "서핑 사진"),
        ("surfing photos and videos", None, "surfing photos"),
        ("동영상 말고 사진", "photo", ""),
        ("바다 동영상 말고", "photo", "바다"),
        *(
            (t, None, t)
            for t in ("video game", "영상 통화", "a man watching a video", "비디오 카메라")
        ),
    ],
)
def test_the_words_that_ask_for_videos(text, kind, rest):
    assert split_kind(text) == (kind, rest)


@needs_data
def test_real_files_from_phones_and_a_camcorder(library):
    assert library.ingest(DATA / "videos").problems == []
    found = {path.stem: hit for path, hit in everything(library).items()}
    assert len(found) == 9
    sony, iphone = found["Sony ILCE-7M3 (A7M3)"], found["dolbyVision-hdr"]
    assert (sony.taken, sony.camera) == (datetime(2019, 4, 24, 22, 24), "Sony ILCE-7M3")
    assert (iphone.width, iphone.height, iphone.latitude) == (720, 1280, 51.5334)
    assert all(library.picture(hit) for hit in found.values())

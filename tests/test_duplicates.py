"""No group loses a picture when all but its keeper are deleted."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageDraw, ImageEnhance, ImageFont
from support import DATA, exif, linux_only, needs_data, photo, picture, posix_only, rows, run

from searchlite.formats.decoders import Decoders

PHONE, DESKTOP = (1170, 2532, 44), (1920, 1080, 14)


@pytest.fixture
def coffee(samples):
    with Image.open(samples / "coffee.png") as image:
        return image.convert("RGB")


def groups(library):
    """The names in each group, with the keeper first."""
    return sorted([path.name for path in group.paths] for group in library.duplicates())


def ingested(library):
    library.ingest()
    return groups(library)


def shot(subsecond=None, second=0):
    detail = {0x9003: f"2024:05:01 12:00:{second:02}"} | ({0x9291: subsecond} if subsecond else {})
    return exif({0x010F: "Maker"}, detail)


def scaled(image, scale):
    return image.resize([round(side * scale) for side in image.size], Image.Resampling.BICUBIC)


def screenshot(screen, text):
    width, height, size = screen
    image, font = Image.new("RGB", (width, height), "white"), ImageFont.load_default(size)
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, 0, width, 3 * size), "navy")
    for row in range(12):
        line = text if row == 5 else f"Line {row} of the same long statement"
        draw.text((size, (2 * row + 4) * size), line, "black", font)
    return image


def test_the_command_names_the_keeper_and_the_space(library, photos, samples, coffee):
    shutil.copytree(samples, photos, dirs_exist_ok=True)
    shutil.copy(photos / "rocket.jpg", photos / "same\x1b.jpg")
    coffee.reduce(2).save(photos / "small.jpg", quality=40)
    coffee.crop((30, 20, 600, 400)).save(photos / "next frame.jpg")
    library.ingest()
    found = rows("duplicates")
    assert [(g["kind"], g["reason"], [Path(p).name for p in g["paths"]]) for g in found] == [
        ("near", "pixels", ["coffee.png", "small.jpg"]),
        ("identical", "oldest", ["rocket.jpg", "same\x1b.jpg"]),
    ]
    for group in found:
        sizes = [os.path.getsize(path) for path in group["paths"]]
        assert (group["keep"], group["sizes"]) == (group["paths"][0], sizes)
        assert (group["size"], group["freed"]) == (sum(sizes), sizes[1])
    table = run("duplicates").out
    kept = [line for line in table.splitlines() if line.startswith("  keep")]
    assert kept[1].endswith("coffee.png  (the most pixels)")
    assert (len(kept), "\x1b" in table) == (2, False)
    assert f"{found[0]['freed'] / 1e3:.1f} kB can be freed" in table


@pytest.mark.parametrize("size", [(96, 64), (192, 128)], ids=["identical", "near"])
@pytest.mark.parametrize("fate", ["deleted", "replaced", "altered in place"])
def test_a_file_that_changed_since_the_ingest_is_no_copy(library, photos, size, fate):
    first = photo(photos / "a.bmp", 1, size)
    photo(photos / "b.bmp", 1)
    assert ingested(library) == [["a.bmp", "b.bmp"]]
    before = first.stat()
    if fate == "deleted":
        first.unlink()
    else:
        photo(first, 2, size)
    if fate == "altered in place":
        os.utime(first, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert groups(library) == []


def test_a_file_that_was_only_touched_is_still_a_copy(library, photos):
    for name in "ab":
        photo(photos / f"{name}.jpg")
    library.ingest()
    os.utime(photos / "b.jpg", (1e9, 1e9))
    assert groups(library) == [["b.jpg", "a.jpg"]]


def test_a_renamed_or_unplugged_root_holds_no_copy(library, photos, tmp_path):
    photo(tmp_path / "drive" / "a.jpg")
    library.ingest(tmp_path / "drive")
    (tmp_path / "drive").rename(tmp_path / "renamed")
    library.ingest(tmp_path / "renamed")
    assert groups(library) == []
    (tmp_path / "drive").mkdir()  # an empty mount point
    assert groups(library) == []


@posix_only
@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_link_and_its_target_are_one_file(library, photos, link):
    link(photo(photos / "b.jpg"), photos / "a.jpg")
    assert ingested(library) == []
    photo(photos / "0.jpg")
    library.ingest()
    (group,) = library.duplicates()
    assert (len(group.paths), group.paths[1].name, group.reason) == (2, "0.jpg", "linked")
    assert not group.keep.is_symlink()
    assert group.freed == group.sizes[1]


@posix_only
def test_a_target_outside_the_library_is_one_file(library, photos, tmp_path):
    for name in ("a.jpg", "b.jpg"):
        (photos / name).symlink_to(photo(tmp_path / "outside" / "x.jpg"))
    (photos / "folder").symlink_to(tmp_path / "outside")
    assert ingested(library) == []
    (photos / "folder").unlink()
    photo(photos / "real.jpg")
    assert ingested(library) == [["real.jpg", "a.jpg"]]
    assert [(group.reason, group.freed) for group in library.duplicates()] == [("not_link", 0)]


@posix_only
def test_a_hard_linked_copy_frees_nothing(library, photos, tmp_path):
    photo(photos / "large.jpg", 1, (192, 128))
    os.link(photo(photos / "small.jpg", 1), tmp_path / "elsewhere.jpg")
    assert ingested(library) == [["large.jpg", "small.jpg"]]
    assert library.duplicates()[0].freed == 0


@posix_only
def test_a_folder_that_became_a_link_holds_no_copy(library, photos):
    for folder in "xy":
        photo(photos / folder / "a.jpg")
    assert len(ingested(library)) == 1
    shutil.rmtree(photos / "x")
    (photos / "x").symlink_to(photos / "y")
    assert groups(library) == []


@linux_only
def test_a_bind_mount_holds_no_copy(library, photos):
    private = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*private, "true"]).returncode:
        pytest.skip("needs a mount namespace")
    for folder in "xy":
        photo(photos / folder / "a.jpg")
    assert len(ingested(library)) == 1
    script = 'mount --bind "$1/x" "$1/y" && "$0" -m searchlite duplicates --json'
    command = [*private, "sh", "-c", script, sys.executable, photos]
    assert subprocess.run(command, capture_output=True, check=True).stdout == b""


def test_one_picture_is_one_group(library, photos, coffee):
    for name in "ab":
        coffee.save(photos / f"{name}.png")
        coffee.reduce(2).save(photos / f"{name}.jpg")
    assert ingested(library) == [["a.png", "b.png", "a.jpg", "b.jpg"]]
    (photos / "a.jpg").unlink()
    (group,) = library.duplicates()
    assert [path for p in group.photos for path in (p.path, *p.copies)] == group.paths
    assert (group.kind, len(group.paths), group.freed) == ("near", 3, sum(group.sizes[1:]))


def test_each_member_is_checked_against_the_keeper(library, photos):
    """A mark darkens by steps, each too small to tell from the last."""
    for step in range(12):
        pixels = np.array(picture(1, (384 - 3 * step, 256 - 2 * step))) // 2 + 100
        pixels[60:110, 60:110] -= 3 * step
        Image.fromarray(pixels).save(photos / f"{step}.png")
    steps = [[int(name[:-4]) for name in group] for group in ingested(library)]
    assert steps
    assert all(max(group) - min(group) < 4 for group in steps)


@pytest.mark.parametrize("ending", ["gif", "tiff", "webp", "png"])
def test_files_that_share_only_a_first_frame_differ(library, photos, ending):
    for name, seed in (("a", 2), ("b", 3), ("same as b", 3)):
        photo(photos / f"{name}.{ending}", 1, save_all=True, append_images=[picture(seed)])
    photo(photos / "still.jpg", 1, (192, 128))
    assert ingested(library) == [[f"b.{ending}", f"same as b.{ending}"]]


def dng(path, image):
    identity = [(50706, "B", 4, (1, 4, 0, 0)), (271, "s", 0, "Maker"), (272, "s", 0, "M1")]
    pattern = [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2))]
    with tifffile.TiffWriter(path) as tiff:
        preview, sensor = np.asarray(image), np.asarray(image.convert("L"), np.uint16) * 200
        tiff.write(preview, photometric="rgb", subfiletype=1, subifds=1, extratags=identity)
        tiff.write(sensor, photometric=32803, subfiletype=0, extratags=pattern)


def test_a_reduced_raw_does_not_replace_a_large_jpeg(library, photos, coffee):
    dng(photos / "a.dng", coffee.reduce(2))
    coffee.save(photos / "a.jpg", quality=92)
    assert ingested(library) == []


def test_a_raw_is_kept_over_its_jpeg(library, photos, coffee):
    dng(photos / "a.dng", coffee)
    developed = scaled(coffee, 1.02).point(lambda level: 255 * (level / 255) ** 0.85)
    developed.save(photos / "a.jpg", quality=92, exif=shot())
    assert ingested(library) == [["a.dng", "a.jpg"]]
    assert library.duplicates()[0].reason == "raw"


@pytest.mark.parametrize(
    ("edit", "ending", "quality", "reason"),
    [
        (lambda image: scaled(image, 1.5), "jpg", 90, "source"),
        (lambda image: scaled(image, 2), "png", 0, "source"),
        (lambda image: image, "jpg", 98, "source"),
        (lambda image: image, "png", 0, "source"),
        (lambda image: image, "jpg", 40, "quality"),
        (lambda image: scaled(image, 0.9), "png", 0, "pixels"),
        (lambda image: image.convert("L"), "png", 0, "colour"),
        (lambda image: scaled(image, 1.5).convert("L"), "jpg", 90, "colour"),
    ],
    ids=["up", "up png", "finer", "png", "coarser", "down png", "grey", "grey up"],
)
def test_the_original_is_kept(library, photos, coffee, edit, ending, quality, reason):
    coffee.save(photos / "original.jpg", quality=85)
    with Image.open(photos / "original.jpg") as original:
        edit(original).save(photos / f"copy.{ending}", quality=quality)
    os.utime(photos / f"copy.{ending}", (1e9, 1e9))
    assert ingested(library) == [["original.jpg", f"copy.{ending}"]]
    assert library.duplicates()[0].reason == reason


def test_the_file_with_exif_is_kept_over_a_stripped_copy(library, photos, coffee):
    coffee.save(photos / "original.jpg", quality=85, exif=shot())
    with Image.open(photos / "original.jpg") as original:
        original.save(photos / "copy.jpg", quality=97)
    assert ingested(library) == [["original.jpg", "copy.jpg"]]
    assert library.duplicates()[0].reason == "metadata"


def test_a_small_colour_copy_does_not_replace_a_large_grey_one(library, photos, coffee):
    coffee.convert("L").save(photos / "grey.png")
    coffee.reduce(3).save(photos / "colour.png")
    assert ingested(library) == []


def test_other_colours_are_another_picture(library, photos, coffee):
    coffee.save(photos / "a.jpg", quality=90)
    ImageEnhance.Color(coffee).enhance(0.4).save(photos / "faded.jpg", quality=90)
    assert ingested(library) == []


def test_frames_of_one_second_differ_by_their_subseconds(library, photos, coffee):
    for frame in range(5):
        coffee.save(photos / f"{frame}.jpg", exif=shot(f"{frame}5"))
    assert ingested(library) == []
    coffee.reduce(2).save(photos / "small.jpg", exif=shot("250"))
    assert ingested(library) == [["2.jpg", "small.jpg"]]


def test_an_undated_keeper_does_not_join_two_moments(library, photos, coffee):
    coffee.save(photos / "undated.png")
    for second in range(2):
        coffee.reduce(2).save(photos / f"{second}.jpg", exif=shot(second=second))
    assert [len(group) for group in ingested(library)] == [2]


@pytest.mark.parametrize("dated", [True, False])
def test_each_burst_frame_has_its_own_copy(library, photos, coffee, dated):
    for frame in range(2):
        image = coffee.copy()
        image.paste(coffee.crop((330, 230, 370, 270)), (330 + 4 * frame, 230))
        image.save(photos / f"{frame}.jpg", quality=92, exif=shot(str(frame)) if dated else b"")
        scaled(image, 0.5).save(photos / f"{frame} small.jpg")
    assert ingested(library) == [["0.jpg", "0 small.jpg"], ["1.jpg", "1 small.jpg"]]


@pytest.mark.parametrize("screen", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_screenshots_differ_by_a_word_or_a_digit(library, photos, screen):
    first = screenshot(screen, "Paid 130 to Anna")
    first.save(photos / "a.png", compress_level=1)
    first.save(photos / "a.jpg", quality=60)
    scaled(first, 0.5).save(photos / "a small.jpg")
    screenshot(screen, "Paid 180 to Anna").save(photos / "digit.png", compress_level=1)
    screenshot(screen, "Paid 130 to Emma").save(photos / "word.jpg", quality=80)
    scaled(screenshot(screen, "Paid 150 to Anna"), 0.6).save(photos / "digit small.jpg")
    assert ingested(library) == [["a.png", "a.jpg", "a small.jpg"]]


def test_many_similar_screenshots_cost_a_few_decodings_each(library, photos, monkeypatch):
    for number in range(40):
        image = screenshot((320, 400, 14), f"Paid {number} to Anna")
        image.save(photos / f"{number}.png", compress_level=1)
        scaled(image, 0.7).save(photos / f"{number}.jpg")
    library.ingest()
    decodings, decode = [], Decoders.for_model
    monkeypatch.setattr(
        Decoders, "for_model", lambda *a, **k: decodings.append(1) or decode(*a, **k)
    )
    assert groups(library) == sorted([f"{number}.png", f"{number}.jpg"] for number in range(40))
    assert 80 <= len(decodings) <= 6 * 80


def test_progress_is_reported_and_a_file_may_vanish_meanwhile(library, photos, coffee):
    coffee.save(photos / "large.png")
    coffee.reduce(2).save(photos / "small.jpg")
    library.ingest()
    events = []

    def delete_midway(event):
        events.append(event)
        if event.stage == "Comparing" and event.done == event.total // 2:
            (photos / "large.png").unlink()

    assert library.duplicates(progress=delete_midway) == []
    assert events[-1].done == events[-1].total


@needs_data
def test_a_palette_copy_is_never_kept_over_its_original(library, photos):
    with Image.open(shutil.copy(DATA / "everyday" / "coffee.jpg", photos)) as image:
        image.convert("P").save(photos / "coffee.gif")
    library.ingest()
    assert [(g.keep.name, g.reason) for g in library.duplicates()] == [("coffee.jpg", "colour")]


def test_a_caption_that_only_a_copy_has_is_pointed_out(library, photos):
    picture(1, (400, 300)).save(photos / "large.png")
    picture(1, (400, 300)).resize((200, 150)).save(photos / "small.png")
    (photos / "small.txt").write_text("칠순", "utf-8")
    library.ingest(labels_from_folders=True)
    library.add_caption("초코", photos / "small.png")
    assert [(g.keep.name, g.stranded) for g in library.duplicates()] == [
        ("large.png", ["초코", "칠순"])
    ]

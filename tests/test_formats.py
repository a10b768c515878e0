"""The model sees what a person sees."""

import io
import struct
import zlib
from contextlib import closing

import numpy as np
import pillow_heif
import pillow_jxl  # noqa: F401
import pytest
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageCms, ImageOps, PngImagePlugin
from support import DATA, everything, exif, hdr_levels, names, needs_data, photo, picture

from searchlite.errors import UnreadablePhoto
from searchlite.formats import jxl
from searchlite.formats.colour import Signal, displayed
from searchlite.formats.decoders import Decoders
from searchlite.formats.framing import Framing
from searchlite.formats.kinds import MAX_BYTES

pillow_heif.register_heif_opener()
FRAMING = Framing(32, Image.Resampling.BILINEAR)
FORMATS = ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF", "JXL", "GIF", "BMP", "JPEG2000"]


@pytest.fixture(scope="module")
def decode():
    with closing(Decoders()) as decoders:
        yield lambda data: decoders.for_model(data, FRAMING)


def encoded(image, kind, **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def levels(decoded):
    return np.frombuffer(decoded.pixels, np.uint8).astype(int)


def difference(decoded, expected):
    wanted = np.frombuffer(FRAMING.pixels(expected.convert("RGB")), np.uint8)
    return np.abs(levels(decoded) - wanted).mean()


@needs_data
def test_every_sample_format_is_indexed(library):
    library.ingest(DATA / "formats")
    assert set(everything(library)) == {p for p in (DATA / "formats").rglob("*") if p.is_file()}


@pytest.mark.parametrize("kind", FORMATS)
def test_each_format_decodes_to_its_picture(decode, kind):
    assert difference(decode(encoded(picture(1), kind)), picture(1)) < 6


@pytest.mark.parametrize("side", [48, 2048])
@pytest.mark.parametrize("kind", FORMATS)
def test_each_format_can_be_shown(kind, side):
    with closing(Decoders()) as decoders:
        shown = Image.open(io.BytesIO(decoders.for_display(encoded(picture(1), kind), side)))
    assert shown.width == min(side, picture(1).width)
    assert np.abs(np.asarray(shown, int) - picture(1).resize(shown.size)).mean() < 9


def test_jpeg_variants(decode):
    plain = encoded(picture(1), "JPEG")
    for data in (
        encoded(picture(1).convert("CMYK"), "JPEG"),
        encoded(picture(1), "JPEG", progressive=True),
        encoded(picture(1), "MPO", save_all=True, append_images=[picture(2)]),
        plain.removesuffix(b"\xff\xd9"),
    ):
        assert difference(decode(data), picture(1)) < 6


def test_a_jpeg_that_is_mostly_missing_is_refused(decode):
    data = encoded(picture(1, (600, 400)), "JPEG")
    with pytest.raises(UnreadablePhoto, match="cut short"):
        decode(data[: len(data) // 5])


def test_content_picks_the_decoder_among_our_formats_only(library, photos):
    photo(photos / "png.JPG", 1, format="PNG")
    photo(photos / "jpeg.Heic", 2, format="JPEG")
    photo(photos / "heif.HIF", 3, format="HEIF")
    photo(photos / "jpeg.nef", 4, format="JPEG")
    for kind in ("EPS", "PCX", "PPM"):
        photo(photos / f"{kind}.jpg", format=kind)
    report = library.ingest()
    assert (report.added, report.skipped) == (4, 3)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photo_is_turned_exactly_once(decode, kind, orientation):
    tags = exif({0x0112: orientation}).tobytes()
    upright = ImageOps.exif_transpose(Image.open(io.BytesIO(encoded(picture(1), "PNG", exif=tags))))
    decoded = decode(encoded(picture(1), kind, exif=tags))
    assert difference(decoded, upright) < 6
    assert (decoded.metadata.width, decoded.metadata.height) == upright.size


def test_a_jpeg_repacked_as_jxl_is_turned_once(decode, tmp_path):
    with Image.open(photo(tmp_path / "a.jpg", 1, exif=exif({0x0112: 6}))) as image:
        image.save(tmp_path / "a.jxl", lossless_jpeg=True)
    decoded = decode((tmp_path / "a.jxl").read_bytes())
    assert difference(decoded, picture(1).rotate(-90, expand=True)) < 6


@pytest.mark.parametrize(("kind", "dtype"), [("PNG", "<u2"), ("TIFF", "<u2"), ("TIFF", ">u2")])
def test_sixteen_bit_grey_is_scaled(decode, kind, dtype):
    grey = picture(1).convert("L")
    deep = Image.fromarray((np.asarray(grey, np.uint16) * 257).astype(dtype))
    assert difference(decode(encoded(deep, kind)), grey) < 2


@pytest.mark.parametrize("ink", [0, 255])
@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_art_on_a_transparent_ground_stays_visible(decode, ink, mode):
    art = Image.new("RGBA", (64, 64), (ink, ink, ink, 0))
    art.paste((ink, ink, ink, 255), (16, 16, 48, 48))
    seen = levels(decode(encoded(art.convert(mode), "PNG")))
    assert (seen.min(), seen.max()) == (0, 255)


@pytest.mark.parametrize("kind", ["GIF", "WEBP", "PNG"])
def test_an_animation_that_opens_blank_is_taken_from_a_later_frame(decode, kind):
    frames = [Image.new("RGB", (96, 64), "white"), picture(1), picture(2)]
    data = encoded(Image.new("RGB", (96, 64)), kind, save_all=True, append_images=frames)
    assert difference(decode(data), picture(1)) < 8


def dng(preview, orientation):
    """A sensor that recorded a left-to-right ramp, behind a preview that shows something else."""
    buffer = io.BytesIO()
    identity = [(50706, "B", 4, (1, 4, 0, 0)), (271, "s", 0, "Maker"), (272, "s", 0, "M1")]
    pattern = [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2))]
    sensor = np.tile(np.linspace(0, 60000, 300).astype(np.uint16), (200, 1))
    with tifffile.TiffWriter(buffer) as tiff:
        tags = [*identity, (274, "H", 1, orientation)]
        tiff.write(np.asarray(preview), photometric="rgb", subfiletype=1, subifds=1, extratags=tags)
        tiff.write(sensor, photometric=32803, subfiletype=0, extratags=pattern)
    return buffer.getvalue()


def test_raw_goes_through_its_preview_upright(decode):
    decoded = decode(dng(picture(1), orientation=6))
    assert difference(decoded, picture(1).rotate(-90, expand=True)) < 3
    assert (decoded.metadata.width, decoded.metadata.height) == (200, 300)
    assert decoded.metadata.camera == "Maker M1"


@pytest.mark.parametrize("preview", [picture(1, (24, 16)), Image.new("RGB", (96, 64))])
def test_raw_is_developed_where_its_preview_is_tiny_or_blank(decode, preview):
    columns = levels(decode(dng(preview, orientation=1))).reshape(32, 32, 3).mean((0, 2))
    assert (np.diff(columns) >= 0).all()
    assert columns[-1] - columns[0] > 150


@pytest.mark.parametrize("size", [(16320, 12240), (30000, 4000)])
def test_huge_jpegs_are_indexed(decode, size):
    metadata = decode(encoded(Image.new("L", size, 90), "JPEG")).metadata
    assert (metadata.width, metadata.height) == size


def test_a_huge_png_is_decoded_alone(decode):
    assert decode(encoded(Image.new("1", (30000, 2200)), "PNG")).metadata.width == 30000


def test_files_past_a_limit_are_skipped_with_the_reason(library, photos):
    small = encoded(picture(1), "PNG")
    header = b"IHDR" + struct.pack(">II", 20000, 20000) + small[24:29]
    (photos / "wide.png").write_bytes(
        small[:12] + header + zlib.crc32(header).to_bytes(4) + small[33:]
    )
    with (photos / "long.tif").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    assert {path.name: reason for path, reason in library.ingest().problems} == {
        "wide.png": "larger than the limit of 320 megapixels",
        "long.tif": "larger than the limit of 1 GB",
    }


@settings(max_examples=25)
@given(st.sampled_from([8, 16, 64, 96, 128, 513, 700]), st.integers(1, 80), st.booleans())
def test_a_jxl_header_gives_its_size(width, eighths, container):
    for size in ((width, 8 * eighths), (width, eighths)):
        data = encoded(Image.new("L", size), "JXL", use_container=container, effort=1)
        assert jxl.size_of(data) == size


@settings(max_examples=150)
@given(st.sampled_from(FORMATS), st.floats(0, 1), st.binary(max_size=12), st.booleans())
def test_damage_gives_a_picture_or_a_reason(decode, kind, place, noise, cut):
    data = encoded(picture(1, (24, 16)), kind)
    at = int(place * len(data))
    try:
        assert (
            len(decode(data[:at] + noise + (b"" if cut else data[at + len(noise) :])).pixels)
            == 3072
        )
    except UnreadablePhoto as error:
        assert "\n" not in str(error)


def test_a_raw_that_cannot_be_developed_shows_its_preview(decode):
    data = dng(picture(1, (24, 16)), orientation=1)
    assert difference(decode(data[:-100_000]), picture(1)) < 8
    unknown = (
        b"FOVb" + bytes(99) + encoded(picture(2, (16, 8)), "JPEG") + encoded(picture(1), "JPEG")
    )
    assert difference(decode(unknown), picture(1)) < 6
    with pytest.raises(UnreadablePhoto, match="RAW"):
        decode(unknown[:100])


def test_a_raws_tags_may_come_last(decode):
    data = dng(picture(1), orientation=1)
    start = int.from_bytes(data[4:8], "little")
    directory = data[start : start + 6 + 12 * int.from_bytes(data[start : start + 2], "little")]
    moved = data[:4] + (2_000_000).to_bytes(4, "little") + data[8:].ljust(1_999_992, b"\0")
    assert decode(moved + directory).metadata.camera == "Maker M1"


@pytest.mark.parametrize("planar", [False, True])
@pytest.mark.parametrize("alpha", [False, True])
@pytest.mark.parametrize("dtype", ["u1", "u2", "f2", "f4"])
@pytest.mark.parametrize(("mode", "kind"), [("L", 1), ("RGB", 2), ("CMYK", 5)])
def test_each_kind_of_tiff(decode, mode, kind, dtype, alpha, planar):
    source = picture(1).convert(mode)
    bands = [*source.split(), *[Image.new("L", source.size, 255)] * alpha]
    samples = np.dstack(bands) / 255 * {"u1": 255, "u2": 65535}.get(dtype, 1)
    layout = {"planarconfig": "separate" if planar else "contig"} if len(bands) > 1 else {}
    tifffile.imwrite(
        data := io.BytesIO(),
        (np.moveaxis(samples, 2, 0) if planar else samples).squeeze().astype(dtype),
        photometric=kind,
        extrasamples=[2] * alpha,
        extratags=[(274, "H", 1, 6), (272, "s", 0, "Scanner")],
        **layout,
    )
    decoded = decode(data.getvalue())
    assert difference(decoded, source.rotate(-90, expand=True)) < 3
    assert (decoded.metadata.width, decoded.metadata.camera) == (64, "Scanner")


@pytest.mark.parametrize("depth", [8, 16])
def test_a_psd_shows_its_merged_picture(decode, depth):
    header = b"8BPS\0\1" + bytes(6) + struct.pack(">HIIHH", 3, 64, 96, depth, 3) + bytes(14)
    planes = np.moveaxis(np.asarray(picture(1)), 2, 0).repeat(depth // 8)
    assert difference(decode(header + planes.tobytes()), picture(1)) < 2


def test_oddly_named_pictures_are_indexed_and_other_formats_listed(library, photos, monkeypatch):
    for number, name in enumerate(("no_suffix", "a.jpg_large", "b.2019", "c.thm", "d.jpg.part")):
        photo(photos / name, number, format="JPEG")
    photo(photos / "e.tga")
    (photos / "README").write_text("no picture")
    photo(photos / "@Recycle" / "a.jpg", 6)
    photo(photos / "Catalog Previews.lrdata" / "a.jpg", 7)
    report = library.ingest()
    assert names(library) == ["a.jpg_large", "b.2019", "no_suffix"]
    assert report.problems == [(photos / "e.tga", "TGA is not a supported format")]
    monkeypatch.delattr("searchlite.formats.original.Original.opened")
    report = library.ingest()
    assert (report.unchanged, report.skipped) == (3, 1)


def test_apples_previews_stand_in_only_for_absent_originals(library, photos):
    bundle, uuid = photos / "My.photoslibrary", "A000000{}-0000-4000-8000-000000000000".format
    for n in (0, 1):
        photo(bundle / f"resources/derivatives/A/{uuid(n)}_1_105_c.jpeg", n, (64, 42))
        photo(bundle / f"resources/derivatives/masters/A/{uuid(n)}_4_5005_c.jpeg", n, (24, 16))
    photo(bundle / "resources/cpl/face.jpg", 5)
    original = photo(bundle / f"originals/A/{uuid(0)}.jpeg", 0)
    photo(photos / "exported.jpg", 0)
    library.ingest()
    assert names(library) == [f"{uuid(0)}.jpeg", f"{uuid(1)}_1_105_c.jpeg", "exported.jpg"]
    assert library.duplicates() == []
    original.rename(original.with_stem(uuid(1)))
    library.ingest()
    assert names(library) == [f"{uuid(0)}_1_105_c.jpeg", f"{uuid(1)}.jpeg", "exported.jpg"]


@pytest.mark.parametrize("transfer", [16, 18])
@pytest.mark.parametrize("kind", ["HEIF", "PNG"])
def test_hdr_is_tone_mapped(decode, kind, transfer):
    levels = hdr_levels(picture(1), transfer)
    if kind == "HEIF":
        signal = {"color_primaries": 9, "transfer_characteristics": transfer}
        deep = (levels * 65535).astype(np.uint16).tobytes()
        pillow_heif.encode("RGB;16", (96, 64), deep, data := io.BytesIO(), quality=95, **signal)
        data = data.getvalue()
    else:
        (info := PngImagePlugin.PngInfo()).add(b"cICP", bytes([9, transfer, 0, 1]))
        data = encoded(Image.fromarray((levels * 255).round().astype("u1")), kind, pnginfo=info)
    assert difference(decode(data), picture(1)) < 4
    assert not decode(data).as_stored


def test_highlights_beyond_white_stay_apart():
    ramp = np.linspace(0.58, 0.75, 64)[None, :, None].repeat(3, 2)  # 203 to 1,000 nits
    shown = np.asarray(displayed((ramp * 65535).astype(np.uint16), Signal(9, 16)))[0, :, 0]
    assert 215 < shown[0] < shown[20] < shown[40] < shown[-1] == 255


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP"])
def test_the_model_sees_a_profiles_colours(decode, kind):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    renamed = srgb.replace("sRGB".encode("utf-16-be"), "tiny".encode("utf-16-be"))
    assert decode(encoded(picture(1), kind, icc_profile=renamed)).as_stored
    swapped = renamed.replace(b"rXYZ", b"?XYZ").replace(b"gXYZ", b"rXYZ").replace(b"?XYZ", b"gXYZ")
    red, green, blue = picture(1).split()
    decoded = decode(encoded(Image.merge("RGB", (green, red, blue)), kind, icc_profile=swapped))
    assert difference(decoded, picture(1)) < 6
    assert not decoded.as_stored


@pytest.mark.parametrize("turn", [0, 90])
def test_a_long_picture_is_found_by_a_slice_and_folded_to_show(library, photos, turn):
    long = Image.new("RGB", (64, 1024), "white")
    long.paste(part := picture(1, (64, 93)), (0, 931))
    long.rotate(turn, expand=True).save(photos / "long.png")
    library.ingest()
    (hit,) = library.search(part.rotate(turn, expand=True))
    assert hit.score > 0.999
    assert min(Image.open(io.BytesIO(library.picture(hit))).size) > 200

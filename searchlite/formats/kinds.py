"""Which files are worth opening, and how large they may be."""

RAW_SUFFIXES = frozenset({"arw", "cr2", "cr3", "dng", "nef", "nrw", "orf", "raf", "rw2"})
PHOTO_SUFFIXES = RAW_SUFFIXES | {
    *("jpg", "jpeg", "jpe", "jfif", "mpo", "heic", "heif", "hif", "avif", "jxl"),
    *("png", "apng", "webp", "gif", "tif", "tiff", "bmp"),
}
VIDEO_SUFFIXES = frozenset(
    {"3gp", "avi", "flv", "m2ts", "m4v", "mkv", "mov", "mp4", "mpeg", "mpg", "mts", "webm", "wmv"}
)
_HOUSEKEEPING = {"@eadir", "#recycle", "#snapshot", "$recycle.bin", "system volume information"}

# Room for a 200 MP phone photo and a 30,000 x 10,000 panorama.
MAX_PIXELS = 320_000_000
MAX_BYTES = 1_000_000_000
# Past either of these a file is decoded alone, so that memory does not grow with the cores.
LARGE_PIXELS = 64_000_000
LARGE_BYTES = 100_000_000


def suffix(name: str) -> str:
    stem, _, ending = name.rpartition(".")
    return ending.lower() if stem else ""


def is_housekeeping(name: str) -> bool:
    return name.startswith(".") or name.lower() in _HOUSEKEEPING


def icloud_name(name: str) -> str | None:
    """Older iCloud leaves `.a.jpg.icloud` in place of an `a.jpg` that it has evicted."""
    if name.startswith(".") and name.endswith(".icloud") and suffix(name[1:-7]) in PHOTO_SUFFIXES:
        return name[1:-7]
    return None

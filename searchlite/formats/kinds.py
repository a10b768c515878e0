"""Which files are worth opening, and how large they may be."""

import re

RAW_SUFFIXES = frozenset(
    "3fr arq arw bay bmq cap cine cr2 cr3 crw cs1 dc2 dcr dcs dng drf erf fff gpr iiq k25 kc2 kdc "
    "mdc mef mos mrw nef nrw orf ori pef ptx pxn qtk raf raw rdc rw2 rwl rwz sr2 srf srw sti "
    "x3f".split()
)
PHOTO_SUFFIXES = RAW_SUFFIXES | set(
    "jpg jpeg jpe jfif mpo heic heif hif avif jxl png apng webp gif tif tiff bmp "
    "psd psb jp2 j2k jpf jpx".split()
)
VIDEO_SUFFIXES = frozenset(
    "3g2 3gp avi flv m2t m2ts m4v mkv mod mov mp4 mpeg mpg mts tod ts vob webm wmv".split()
)
# Source code has these too, so how the file starts has to agree.
SHARED_SUFFIXES = {"mod": b"\0\0\1\xba", "ts": b"\x47\x40"}
MEDIA_SUFFIXES = PHOTO_SUFFIXES | VIDEO_SUFFIXES
# Pictures to their owners, who are told that these are left out.
UNSUPPORTED_SUFFIXES = frozenset(
    "afphoto ai bpg cdr clip dcm dds emf eps exr fits flif hdp hdr ico jxr kra lfp ora pam pbm pct "
    "pcx pdn pgm pict pnm ppm procreate pspimage qoi sai svg svgz tga wdp wmf xcf xpm".split()
)
# Not worth a look inside: documents and programs, what editors and cameras keep beside a photo
# (some of it a small JPEG), and downloads that have not finished.
IGNORED_SUFFIXES = frozenset(
    "7z aac c css csv db dll doc docx exe flac gz h htm html hwp hwpx ini java js jsonl lnk log "
    "m4a md mp3 pdf plist ppt pptx py pyc rar so sqlite srt tar tsv wav xls xlsx xml yaml yml zip "
    "aae cof cop cos cot dop ithmb lrcat lrf lrprev lrv on1 pp3 thm "
    "crdownload download part partial tmp jpg_original".split()
)
_VIDEO_ENDINGS = {ending.encode() for ending in VIDEO_SUFFIXES}
_HOUSEKEEPING = {
    *("@eadir", "#recycle", "#snapshot", "@recycle", "@recently-snapshot"),
    *("$recycle.bin", "system volume information"),
}
_PREVIEW_BUNDLES = (".lrdata", ".lrcat-data")  # Lightroom's
_SIGNATURE = re.compile(
    rb"\xff\xd8\xff | \x89PNG\r\n | GIF8[79]a | RIFF....WEBP | II[*+]\0 | MM\0[*+] | 8BPS\0"
    rb"| BM....\0\0\0\0....[\x0c\x28\x38\x6c\x7c]\0\0\0 | \0\0\0\x0c(?:JXL\ |jP\ \ )\r\n"
    rb"| \xff\x4f\xff\x51 | ....ftyp(?:hei[cxms]|m[is]f1|avi[fs]|crx\ )"
    rb"| FUJIFILMCCD-RAW | IIR[OS] | MMOR | IIU\0 | \0MRM | FOVb | II\x1a\0\0\0HEAPCCDR",
    re.DOTALL | re.VERBOSE,
)
SIGNATURE_BYTES = 32

# Room for a 200 MP phone photo and a 30,000 x 10,000 panorama.
MAX_PIXELS = 320_000_000
MAX_BYTES = 1_000_000_000
# Videos are streamed, so these only keep out what is no one's own recording.
MAX_VIDEO_BYTES, MAX_VIDEO_HOURS = 1_000_000_000_000, 24
# Past either of these a file is decoded alone, so that memory does not grow with the cores.
LARGE_PIXELS = 64_000_000
LARGE_BYTES = 100_000_000


def suffix(name: str) -> str:
    stem, _, ending = name.rpartition(".")
    return ending.lower() if stem else ""


def is_named_video(path: bytes) -> bool:
    return path[-5:].rpartition(b".")[2].lower() in _VIDEO_ENDINGS


def starts_a_picture(head: bytes) -> bool:
    return bool(_SIGNATURE.match(head))


def is_housekeeping(name: str) -> bool:
    lower = name.lower()
    return name.startswith(".") or lower in _HOUSEKEEPING or lower.endswith(_PREVIEW_BUNDLES)


def icloud_name(name: str) -> str | None:
    """Older iCloud leaves `.a.jpg.icloud` in place of an `a.jpg` that it has evicted."""
    if name.startswith(".") and name.endswith(".icloud") and suffix(name[1:-7]) in MEDIA_SUFFIXES:
        return name[1:-7]
    return None

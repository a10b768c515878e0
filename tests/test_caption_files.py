"""Files as people save them read alike, or are refused with the cause."""

import csv
import json
import tracemalloc
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import locate, photo

from searchlite import SearchliteError, UsageError
from searchlite.formats.captions.files import read_captions, write_captions
from searchlite.formats.text import as_text, tidy

DIGEST = bytes(range(32))
PAIRS = [("a.jpg", "초코"), ("여행/b.JPG", "바다, 그리고 노을")]
CSV = 'file_name,text\na.jpg,초코\n여행/b.JPG,"바다, 그리고 노을"\n'
TSV = "filepath\ttitle\na.jpg\t초코\n여행/b.JPG\t바다, 그리고 노을\n"
OBJECTS = [{"file_name": name, "text": text, "lang": "ko"} for name, text in PAIRS]
COCO = {
    "images": [{"id": 7 + i, "file_name": name} for i, (name, _) in enumerate(PAIRS)],
    "annotations": [{"image_id": 7 + i, "caption": text} for i, (_, text) in enumerate(PAIRS)],
}


def read(folder, content, name="captions.csv", **options):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return [(tidy(row.name), row.text) for row in read_captions(folder / name, **options)]


@pytest.mark.parametrize(
    "content",
    [
        CSV,
        TSV,
        CSV.encode("utf-8-sig"),
        CSV.replace("file_name,text", "파일명,설명").replace("\n", "\r\n").encode("cp949"),
        TSV.encode("utf-16"),
        TSV.replace("\t", ";"),
        "sep=;\n" + TSV.replace("\t", ";"),
        CSV.replace("\n", "\r"),
        CSV.replace("file_name,text", " File Name , TEXT "),
        CSV.replace("file_name,text\n", ""),
        CSV.replace("file_name,text", "어느것,무엇"),
        "우리 집 사진,\n\n" + CSV.replace("\n", "\n,\n\n"),
        CSV.replace("\n", ",,\n"),
        CSV + "file_name,text\n",
        'no,text,file_name\n1,초코,a.jpg\n2,"바다, 그리고\n노을",여행/b.JPG',
        unicodedata.normalize("NFD", CSV),
        "\n\n".join(map(json.dumps, OBJECTS)),
        "\n".join(json.dumps(item, ensure_ascii=False) for item in OBJECTS).encode("utf-8-sig"),
        json.dumps(COCO, indent=1),
    ],
)
def test_variants_read_alike(tmp_path, content):
    assert read(tmp_path, content) == PAIRS


def test_lists_and_several_columns_give_several_captions(tmp_path):
    both = [("a.jpg", "one"), ("a.jpg", "two")]
    assert read(tmp_path, "file,caption 1,caption 2\na.jpg,one,two") == both
    assert read(tmp_path, '[{"image": "a.jpg", "text": ["one", "two"]}]', "c.json") == both


def test_a_tsv_may_hold_bare_quotes(tmp_path):
    content = 'filepath\ttitle\na.jpg\t"Hi" he said\nb.jpg\t"open\n'
    assert read(tmp_path, content) == [("a.jpg", '"Hi" he said'), ("b.jpg", '"open')]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no column of photo names"),
        ("file_name,text\n", "no captions"),
        ("file_name,text\na.jpg,a dog, running\n", "line 2 has 3 cells"),
        ('file_name,text\na.jpg,"a dog\nb.jpg,a cat\n', "line 2"),
        ("a.jpg,one,two\n", "several columns"),
        ("a.jpg\nb.jpg\n", "no column of captions"),
        ('{"file_name": "a.jpg", "text": "x"}\n{"file_name": \n', "not JSON"),
        ('{"images": [], "annotations": [{"image_id": 1, "bbox": []}]}', "not COCO captions"),
        (b"PK\x03\x04\x14\0\x06\0\x08\0\0\0!\0\xdf\xa4\xd2", "not a text file"),
    ],
)
def test_doubtful_files_are_refused_with_the_cause(tmp_path, content, cause):
    with pytest.raises(SearchliteError, match=cause):
        read(tmp_path, content)


COMMON_HANGUL = [
    bytes([a, b]).decode("cp949") for a in range(0xB0, 0xC9) for b in range(0xA1, 0xFF)
]


@given(
    st.text(st.sampled_from([*COMMON_HANGUL, " "]), min_size=1, max_size=12),
    st.sampled_from(["", "file_name,text\nIMG_0001.jpg,"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp949"]),
)
def test_even_a_short_korean_text_decodes(words, start, encoding):
    assert as_text(f"{start}개{words}".encode(encoding)) == f"{start}개{words}"


@given(
    st.lists(
        st.text(st.characters(exclude_categories=["Cs", "Cc"])).map(tidy).filter(bool), min_size=1
    ),
    st.sampled_from(["csv", "tsv", "jsonl"]),
)
def test_what_is_exported_reads_back(tmp_path_factory, texts, kind):
    file = tmp_path_factory.mktemp("export") / f"out.{kind}"
    with file.open("wb") as output:
        write_captions(output, file, [(file.parent / "a.jpg", text, DIGEST) for text in texts])
    assert [(row.text, row.digest) for row in read_captions(file)] == [(t, DIGEST) for t in texts]


def test_an_export_holds_no_formula_and_overwrites_nothing(library, photos, tmp_path):
    library.ingest(captions=[(photo(tmp_path / "=a.jpg"), "=1+1")])
    library.export_captions(tmp_path / "out.csv")
    assert (
        (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()[1].startswith("'=a.jpg,'=1+1,")
    )
    with pytest.raises(SearchliteError, match="exists"):
        library.export_captions(tmp_path / "out.csv")


def among_english(caption, at, count):
    texts = [f"A dog runs over the grass toward gate {number}" for number in range(count)]
    texts.insert(at % (count + 1), caption)
    pairs = [(f"{number}.jpg", text) for number, text in enumerate(texts)]
    return pairs, "file_name,text\r\n" + "".join(f"{name},{text}\r\n" for name, text in pairs)


@given(
    st.sampled_from(
        [
            *((t, "cp1252") for t in ("A woman’s hat", "It’s", "“Hi”", "café", "a–z", "Größe €5")),
            *((t, "cp949") for t in ("초코", "개", "똠방각하", "나비 2024")),
            *((t, e) for t in ("’s", "é", "개", "🐶") for e in ("utf-8", "utf-8-sig", "utf-16")),
        ]
    ),
    st.integers(0, 1000),
    st.integers(0, 1000),
)
def test_one_caption_beyond_ascii_settles_the_encoding(tmp_path_factory, saved, at, count):
    pairs, content = among_english(saved[0], at, count)
    assert read(tmp_path_factory.mktemp("saved"), content.encode(saved[1])) == pairs


@pytest.mark.parametrize(
    ("saved", "named"),
    [("shift_jis", "Shift-JIS"), ("utf-8-sig", "utf8"), ("utf-16-be", "UTF-16BE")],
)
def test_a_named_encoding_is_used(tmp_path, saved, named):
    content = "file_name,text\na.jpg,海の犬\n".encode(saved)
    assert read(tmp_path, content, encoding=named) == [("a.jpg", "海の犬")]
    assert locate(tmp_path / "captions.csv", named).rows[0][0].text == "海の犬"


@pytest.mark.parametrize("name", ["korean9", "base64", "", "a\0", "\udcff"])
def test_an_unknown_encoding_is_a_usage_error(tmp_path, name):
    with pytest.raises(UsageError, match="no encoding"):
        read(tmp_path, CSV, encoding=name)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("named", ["utf-8", "utf-8-sig", "cp949"])
def test_bytes_that_do_not_fit_are_refused_with_their_line(tmp_path, ending, named):
    content = among_english("the dogs’ bowls", 700, 900)[1].replace("\r\n", ending)
    with pytest.raises(SearchliteError, match=f"line 702 is not {named} text.*--encoding"):
        read(tmp_path, "".encode(named) + content.encode("cp1252"), encoding=named)


@given(
    st.lists(
        st.binary(max_size=9)
        | st.sampled_from([b"\xff\xfe", b"\xef\xbb\xbf", CSV.encode(), b"\n{", b'"', b"plain" * 9])
    ).map(b"".join),
    st.sampled_from([None, "utf-8", "utf-16", "cp949"]),
)
def test_any_bytes_are_read_or_refused(tmp_path_factory, content, encoding):
    as_text(content)
    try:
        assert read(tmp_path_factory.mktemp("bytes"), content, encoding=encoding)
    except SearchliteError as error:
        assert str(error).startswith("Cannot read")


@pytest.mark.parametrize("row", ["b.jpg,{}", 'b.jpg,"{}"', "b.jpg\t{}"])
def test_a_huge_cell_costs_only_its_row(tmp_path, row):
    limit, delimiter = csv.field_size_limit(), row[5]
    lines = ["file,text", "a.jpg,one", row.format("x" * 140_000), "c.jpg,two"]
    (tmp_path / "c.csv").write_text("\n".join(lines).replace(",", delimiter))
    located = locate(tmp_path / "c.csv")
    assert [row.text for row, _ in located.rows] == ["one", "two"]
    assert located.problems == ["line 3: b.jpg: caption longer than 10,000 characters"]
    assert csv.field_size_limit() == limit


@pytest.mark.parametrize("kind", ["csv", "tsv", "jsonl", "json"])
def test_reading_takes_little_more_memory_than_the_rows(tmp_path, kind):
    file = tmp_path / f"c.{kind}"
    rows = [(f"{n}.jpg", "a dog runs on the beach " * 8 + "🐶" * (n == 9)) for n in range(10_000)]
    shapes = {"csv": "{},{}", "tsv": "{}\t{}", "jsonl": '{{"file": "{}", "text": "{}"}}'}
    if kind in shapes:
        file.write_text("\n".join(shapes[kind].format(*row) for row in rows), "utf-8")
    else:
        images = [{"id": n, "file_name": name} for n, (name, _) in enumerate(rows)]
        notes = [{"image_id": n, "caption": text} for n, (_, text) in enumerate(rows)]
        document = json.dumps({"images": images, "annotations": notes}, ensure_ascii=False)
        file.write_text(document, "utf-8")
    tracemalloc.start()
    try:
        found = read_captions(file)
        kept, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert [(row.name, row.text) for row in found] == [(name, tidy(text)) for name, text in rows]
    assert peak < (1.5 if kind in shapes else 3) * kept


@pytest.mark.parametrize(
    ("cell", "digest"),
    [(DIGEST.hex(), DIGEST), (DIGEST.hex().upper(), DIGEST), ("", None), ("1.2E+63", None)]
    + [(wrong, None) for wrong in (DIGEST.hex()[2:], DIGEST.hex() + "00", "g" * 64)],
)
def test_a_digest_is_read_only_where_it_is_one(tmp_path, cell, digest):
    image = {"id": 1, "file_name": "a.jpg", "sha256": cell}
    for content in (
        f"file_name,text,sha256\na.jpg,dog,{cell}",
        f"SHA-256;무엇;어느것\n{cell};dog;a.jpg",
        json.dumps(image | {"text": "dog"}),
        json.dumps({"images": [image], "annotations": [{"image_id": 1, "caption": "dog"}]}),
    ):
        (tmp_path / "c.txt").write_text(content, "utf-8")
        assert [row[1:] for row in read_captions(tmp_path / "c.txt")] == [("a.jpg", "dog", digest)]

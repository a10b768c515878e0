"""Files as people save them read alike, or are refused with the cause."""

import json
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from searchlite import SearchliteError
from searchlite.captions.files import as_text, read_captions, write_captions
from searchlite.captions.rows import tidy

PAIRS = [("a.jpg", "초코"), ("여행/b.JPG", "바다, 그리고 노을")]
CSV = 'file_name,text\na.jpg,초코\n여행/b.JPG,"바다, 그리고 노을"\n'
TSV = "filepath\ttitle\na.jpg\t초코\n여행/b.JPG\t바다, 그리고 노을\n"
OBJECTS = [{"file_name": name, "text": text, "lang": "ko"} for name, text in PAIRS]
COCO = {
    "images": [{"id": 7 + i, "file_name": name} for i, (name, _) in enumerate(PAIRS)],
    "annotations": [{"image_id": 7 + i, "caption": text} for i, (_, text) in enumerate(PAIRS)],
}


def read(folder, content, name="captions.csv"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return [(tidy(row.name), row.text) for row in read_captions(folder / name)]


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
    write_captions(file, [(file.parent / "a.jpg", text) for text in texts])
    assert [row.text for row in read_captions(file)] == texts


def test_an_export_holds_no_formula_and_overwrites_nothing(tmp_path):
    pairs = [(tmp_path / "=a.jpg", "=1+1")]
    write_captions(tmp_path / "out.csv", pairs)
    assert (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()[1] == "'=a.jpg,'=1+1"
    with pytest.raises(SearchliteError, match="exists"):
        write_captions(tmp_path / "out.csv", pairs)

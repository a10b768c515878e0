"""Searches on the real model."""

import subprocess
import sys

import pytest
from PIL import Image
from support import DATA, TESTS

from searchlite import Library

CATS = {"cat.jpg", "cat_chelsea.jpg"}


@pytest.mark.parametrize("text", ["고양이", "A CAT!"])
def test_the_cats_come_first(everyday, text):
    assert {hit.path.name for hit in everyday.search(text, k=2)} == CATS


def test_one_cat_finds_the_other(everyday):
    with Image.open(DATA / "everyday" / "cat.jpg") as image:
        for query in (DATA / "everyday" / "cat.jpg", image):
            found = [hit.path.name for hit in everyday.search(query, k=2)]
            assert next(name for name in found if name != "cat.jpg") == "cat_chelsea.jpg"


def test_both_precisions_share_a_library(samples, photos):
    files = sorted(samples.iterdir())
    for precision, half in (("float32", files[::2]), ("int8", files[1::2])):
        for file in half:
            (photos / file.name).write_bytes(file.read_bytes())
        with Library(precision=precision) as library:
            assert library.ingest(photos).embedded == len(half)
    with Library() as library:
        assert library.search("고양이")[0].path.name == "chelsea.png"
        assert library.search("커피 한 잔")[0].path.name == "coffee.png"


@pytest.mark.parametrize("example", ["demo.py", "search.py"])
def test_the_examples_find_the_cat(example):
    script = TESTS.parent / "examples" / example
    output = subprocess.run([sys.executable, script], capture_output=True, check=True).stdout
    first_hit = next(line for line in output.splitlines() if b".png" in line or b".jpg" in line)
    assert b"chelsea.png" in first_hit


def test_the_walk_through_teaches_the_cats_name_and_undoes_it():
    output = subprocess.check_output([sys.executable, TESTS.parent / "examples" / "teach.py"])
    before, _, after, undone = (line.split()[1:] for line in output.splitlines())
    assert after[0] == b"chelsea.png"
    assert before == undone != after

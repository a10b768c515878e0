"""The converted towers against transformers' own SigLIP."""

import json
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
from support import TESTS

from searchlite.convert.cache import Encoders
from searchlite.formats.decoders import Decoders
from searchlite.model.source import DEFAULT
from searchlite.model.tokens import clean
from searchlite.progress import silent
from searchlite.vectors import unit

TEXTS = [
    *("고양이", "A CAT!", "해변에서 뛰노는 강아지 두 마리", "snake_case, and punctuation?!"),
    *("東京タワーの夜景", "Größe 2024 🎂", "iPhone으로 찍은 셀카", "a very long sentence " * 40),
]


@pytest.fixture(scope="module")
def oracle(samples, tmp_path_factory):
    output = tmp_path_factory.mktemp("oracle") / "vectors.npz"
    photos = [str(path) for path in sorted(samples.iterdir())]
    job = [DEFAULT.name, DEFAULT.revision, photos, [clean(text) for text in TEXTS], str(output)]
    subprocess.run([sys.executable, TESTS / "oracle.py", json.dumps(job)], check=True)
    return np.load(output)


def cosines(precision, samples, oracle):
    encoder = Encoders(precision).get(DEFAULT, silent)
    with closing(Decoders()) as decoders:
        files = [path.read_bytes() for path in sorted(samples.iterdir())]
        decoded = [decoders.for_model(data, encoder.manifest.framing) for data in files]
    photos = [encoder.embed_photo(photo.pixels) for photo in decoded]
    texts = encoder.embed_texts(TEXTS)
    return (photos * unit(oracle["photos"])).sum(1), (texts * unit(oracle["texts"])).sum(1)


def test_token_ids_are_the_same(oracle):
    encoder = Encoders("int8").get(DEFAULT, silent)
    assert [encoder.tokenize(text).tolist() for text in TEXTS] == oracle["ids"].tolist()


def test_float32_is_the_same_model(samples, oracle):
    photos, texts = cosines("float32", samples, oracle)
    assert photos.min() >= 0.999999
    assert texts.min() >= 0.999999


def test_int8_stays_close(samples, oracle):
    photos, texts = cosines("int8", samples, oracle)
    assert photos.min() >= 0.99
    assert texts.mean() >= 0.995


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [("  A  CAT! ", "a cat"), ("hot_dog", "hot dog"), ("\u1100\u1162", "개"), ("it's", "its")],
)
def test_text_is_cleaned_as_in_training(text, cleaned):
    assert clean(text) == cleaned

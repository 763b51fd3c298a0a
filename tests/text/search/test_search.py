import importlib.util
import sys

import bm25s
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.core.errors import InputError
from playground.text.search import EndpointEmbedder, TextIndex, local_embedder, terms
from tests.needs import require

sentences = st.lists(
    st.sampled_from(["cat", "dog", "runs", "tax", "北京", "blue"]), min_size=1, max_size=8
).map(" ".join)


def index_of(texts):
    index = TextIndex()
    for text in texts:
        index.add(text)
    return index


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The dogs were RUNNING", ["dog", "run"]),
        ("Ada’s cat doesn't", ["ada", "cat"]),
        ("get_user /api Ｖｕｅ3", ["get", "user", "api", "vue3"]),
        ("我的名字是什么", ["名字"]),
        ("去北京用Vue", ["去北", "北京", "京用", "vue"]),
        ("?! 🙂", []),
    ],
)
def test_terms_are_stems_and_bigrams_without_stop_words(text, expected):
    assert terms(text) == expected


@given(st.lists(sentences, min_size=1, max_size=12), sentences)
def test_scores_equal_those_of_bm25s(texts, query):
    reference = bm25s.BM25(k1=1.2, b=0.75, method="lucene")
    reference.index([terms(text) for text in texts], show_progress=False)
    expected = reference.get_scores(sorted(set(terms(query))))
    assert index_of(texts).scores(query) == pytest.approx(expected, abs=1e-5)


@given(st.lists(sentences | st.just(""), max_size=12), sentences, st.integers(0, 14))
def test_a_limit_hides_later_texts_completely(texts, query, limit):
    assert index_of(texts).scores(query, limit).tolist() == index_of(texts[:limit]).scores(query).tolist()


def test_an_endpoint_is_asked_in_batches_and_its_vectors_are_made_unit():
    batches = []

    def send(texts):
        batches.append(texts)
        return [[3, 4]] * len(texts)

    vectors = EndpointEmbedder("key", send, batch=2, characters=3)(["a", "", "longer"])
    assert batches == [["a", " "], ["lon"]]
    assert vectors == pytest.approx(np.array([[0.6, 0.8]] * 3))
    with pytest.raises(InputError, match="1 vectors for 2 texts"):
        EndpointEmbedder("key", lambda texts: [[1]])(["a", "b"])


def test_a_missing_extra_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("PLAYGROUND_EMBEDDING_FOLDER", str(tmp_path))
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(InputError, match=r'pip install "\.\[embeddings\]"'):
        local_embedder()


@pytest.mark.model
def test_the_local_model_puts_like_meanings_together_whatever_else_is_in_the_batch():
    require(importlib.util.find_spec("onnxruntime"), "the embeddings extra is not installed")
    try:
        embed = local_embedder()
    except InputError as error:
        require(False, str(error))
    question, puppy, tax = embed(["What pet do I have?", "We adopted a puppy.", "File the return. " * 9000])
    assert question @ puppy > question @ tax + 0.2
    assert embed(["We adopted a puppy."])[0].tolist() == puppy.tolist()

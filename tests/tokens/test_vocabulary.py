import gzip
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiktoken_ext import openai_public

from playground.core.errors import PlaygroundError
from playground.tokens import encode, encoding, vocabulary

NAMES = ["o200k_base", "cl100k_base"]


def test_ids_are_the_published_ones():
    assert encode("hello world") == [24912, 2375]
    assert encode("tiktoken is great!", "cl100k_base") == [83, 1609, 5963, 374, 2294, 0]


@pytest.mark.parametrize("name", NAMES)
def test_definition_is_the_one_tiktoken_would_download(name, monkeypatch):
    monkeypatch.setattr(openai_public, "load_tiktoken_bpe", lambda url, expected_hash: expected_hash)
    theirs = getattr(openai_public, name)()
    assert vocabulary.DEFINITIONS[name] == (
        theirs["mergeable_ranks"],
        theirs["pat_str"],
        theirs["special_tokens"],
    )


@pytest.mark.parametrize("packed", [b"", b"not gzip", gzip.compress(b"IQ== 0\n"), gzip.compress(b"x")[:-4]])
def test_a_damaged_vocabulary_is_refused(packed):
    with pytest.raises(PlaygroundError, match="Reinstall"):
        vocabulary.unpack("o200k_base", packed)


@pytest.mark.parametrize("name", NAMES)
def test_a_special_token_is_ordinary_text(name):
    tokens = encode("<|endoftext|>", name)
    assert encoding(name).eot_token not in tokens
    assert encoding(name).decode(tokens) == "<|endoftext|>"


@given(st.text())
def test_any_text_round_trips(text):
    assert encoding().decode(encode(text)) == text


def test_half_a_surrogate_pair_is_counted():
    assert encode("a\ud83d") == encode("a\ufffd")


def test_a_run_of_spaces_that_would_panic_tiktoken_is_encoded():
    text = " " * 1_200_000 + "x"
    assert encoding().decode(encode(text)) == text


def test_remembered_counts_are_bounded(monkeypatch):
    monkeypatch.setattr(vocabulary, "REMEMBERED_COUNTS", 10)
    assert [vocabulary.count("cat" + " cat" * n) for n in range(30)] == list(range(1, 31))
    assert len(vocabulary._counts) <= 10


def test_heavy_libraries_load_late_and_open_no_socket():
    script = """
import sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and sys.exit(event))
from playground import pricing, tokens
assert not {"tiktoken", "genai_prices"} & set(sys.modules)
print(len(tokens.encode("hello world")), "openai:gpt-4o" in pricing.catalogue())
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "2 True\n", done.stderr

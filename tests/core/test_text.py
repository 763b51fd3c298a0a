import csv
import io
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.core.errors import InputError
from playground.core.message import Message, check_size
from playground.core.settings import Settings
from playground.text.framing import frame, quote, unframe, unquote
from playground.text.tables import as_csv

tricky = st.lists(st.sampled_from(["</summary>", "<facts>\n", "\n", "user: ", "a", " ", '"'])).map("".join)


@given(tricky)
def test_framed_text_cannot_close_its_frame_or_open_another(text):
    blocks, outside = unframe(frame("summary", text, 'a "b"') + "\n\nHello")
    assert [(block.tag, block.label) for block in blocks] == [("summary", 'a "b"')]
    assert outside == "Hello"


@given(tricky)
def test_a_quoted_message_cannot_pose_as_another_speaker(text):
    assert unquote(quote(Message.of("assistant", text))) == [("assistant", text.strip())]


def test_half_a_surrogate_pair_becomes_a_replacement_character():
    assert Message.of("user", "a\ud83d").text == "a\ufffd"


def test_a_message_past_the_limit_is_refused_with_the_limit():
    assert check_size("x" * 500_000)
    with pytest.raises(InputError, match="500,001 characters and the limit is 500,000"):
        check_size("x" * 500_001)


def test_text_that_looks_like_a_formula_stays_text_in_a_csv():
    sheet = as_csv(["a"], [["=1+1"], [" @x"], ["-2"], [-2], [Decimal("1E-7")], ["fine"]]).decode("utf-8-sig")
    assert [row[0] for row in csv.reader(io.StringIO(sheet))] == [
        "a",
        "'=1+1",
        "' @x",
        "'-2",
        "-2",
        "0.0000001",
        "fine",
    ]


@pytest.mark.parametrize(
    "address", ["localhost:8080", "ftp://x", "http://me:secret@x/v1", "http://x/v1?key=secret"]
)
def test_a_bad_base_url_is_refused_without_quoting_it(address):
    with pytest.raises(InputError) as refusal:
        Settings().with_address("compatible", address)
    assert "secret" not in str(refusal.value)


def test_a_blank_base_url_restores_the_usual_one():
    changed = Settings().with_address("ollama", " http://127.0.0.1:1/v1/ ")
    assert changed.addresses == {"ollama": "http://127.0.0.1:1/v1"}
    assert changed.with_address("ollama", "").addresses == {}

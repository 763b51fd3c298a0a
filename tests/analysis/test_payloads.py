from hypothesis import given
from hypothesis import strategies as st

from playground.analysis.payloads import difference, fold_base64, lines_of
from playground.core.message import Message
from playground.core.model import Model
from playground.core.parameters import Parameters
from playground.core.request import Request, Tool
from playground.wire import encode
from tests.engine.scenes import ONE_OF_EACH


def body(*texts, model="openai:gpt-4o", tools=()):
    return encode(
        Request(
            Model.parse(model),
            tuple(Message.of("user", text) for text in texts),
            tools,
            Parameters(reply_limit=50),
        )
    ).body


@given(st.lists(st.text('a"[]{},\\\n 你'), max_size=4), st.sampled_from(ONE_OF_EACH), st.booleans())
def test_the_lines_are_the_body_byte_for_byte(texts, model, with_tool):
    sent = body(*texts, model=model, tools=(Tool("t"),) * with_tool)
    assert "".join(line.text for line in lines_of(sent)).encode() == sent


def test_a_sliding_window_shows_what_left_what_came_and_what_was_sent_again():
    change = difference(lines_of(body("a", "ok", "b")), lines_of(body("ok", "b", "ok")))
    assert change.removed == ('{"role":"user","content":"a"}',)
    assert change.added == ('{"role":"user","content":"ok"}',)
    assert change.kept == 2


def test_a_reordering_is_a_change():
    assert difference(lines_of(body("a", "b")), lines_of(body("b", "a"))).reordered
    assert not difference(lines_of(body("a", "b")), lines_of(body("a", "b"))).reordered


def test_a_message_repeated_after_a_stored_transcript_is_new_while_tools_are_sent_again():
    model, thanks = Model.parse("openai-responses:gpt-4o"), (Message.of("user", "Thanks"),)
    first, second = (
        lines_of(
            encode(
                Request(
                    model, thanks, (Tool("t"),), Parameters(stored_transcript=True), previous_response_id=last
                )
            ).body
        )
        for last in ("resp_1", "resp_2")
    )
    change = difference(first, second)
    assert any("Thanks" in entry for entry in change.added)
    assert change.kept == 1


@given(
    st.binary() | st.sampled_from([b"", b"{", b'{"a":[1', b'{"a": [1, 2]}', b'{"a":"\xff"}', b'{"a":1,2}'])
)
def test_any_stored_bytes_can_be_laid_out_whole(stored):
    assert "".join(line.text for line in lines_of(stored)) == stored.decode(errors="replace")


def test_only_the_data_of_an_image_or_file_is_folded():
    data = "QUJD" * 500
    for field in ('"url":"data:image/png;base64,', '"data":"', '"data": "'):
        assert fold_base64(f'{{{field}{data}"}}') == f'{{{field}{data[:16]}… (2,000 characters)"}}'
    assert fold_base64(f'{{"text":"{data}"}}') == f'{{"text":"{data}"}}'

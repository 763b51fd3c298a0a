from hypothesis import given
from hypothesis import strategies as st

from playground.analysis.diff import diff, fold_base64, lines_of, newness
from playground.core.message import Message
from playground.core.model import Model
from playground.core.request import Parameters, Request, Tool
from playground.engine import Access, finish_turn, repeats
from playground.tokens import counter_for
from playground.wire import encode
from tests.engine.scenes import ONE_OF_EACH, new_chat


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


def changes(before, after):
    requests = (
        Request(Model.parse("openai:gpt-4o"), tuple(Message.of("user", t) for t in each))
        for each in (before, after)
    )
    return [(change.kind, change.texts[0][1]) for change in diff(*requests)]


def test_a_sliding_window_shows_what_left_and_what_came():
    assert changes(["a", "ok", "b"], ["ok", "b", "ok"]) == [("dropped", "a"), ("added", "ok")]


def test_a_reordering_is_a_change():
    assert sorted(kind for kind, _ in changes("ab", "ba")) == ["added", "dropped"]
    assert changes("ab", "ab") == []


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
    new = {
        line.text: is_new for line, is_new in zip(second, newness(second, first), strict=True) if line.in_list
    }
    assert {"Thanks" in text: is_new for text, is_new in new.items()} == {True: True, False: False}


def test_what_was_said_since_is_new_though_it_reads_like_what_was_dropped():
    chat = new_chat(policy="window:4")
    for text in ("What is my name?", "Thanks.", "What is my name?"):
        finish_turn(chat, text, Access())
    before, now = (lines_of(chat.workspace.body(call.id)) for call in chat.calls[-2:])
    new = [is_new for line, is_new in zip(now, newness(now, before), strict=True) if line.in_list]
    assert new == [False, True, True]
    last = chat.calls[-1]
    assert last.resent == counter_for(last.model).message(Message.of("user", "Thanks."))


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


def test_a_question_asked_again_is_added_and_not_paired_with_the_one_that_was_dropped():
    def request(*texts):
        roles = ("user", "assistant", "user")
        return Request(Model.parse("openai:gpt-4o"), tuple(map(Message.of, roles, texts)))

    changes = diff(request("My name?", "Unknown.", "Thanks."), request("Thanks.", "Welcome.", "My name?"))
    assert [(each.kind, (each.new or each.old).text) for each in changes] == [
        ("dropped", "My name?"),
        ("dropped", "Unknown."),
        ("added", "Welcome."),
        ("added", "My name?"),
    ]


def test_an_older_like_of_the_last_message_is_not_taken_for_it():
    assert repeats(list("NITWQRTW"), list("QRT")) == [False] * 4 + [True] * 3 + [False]
    assert repeats(list("TWT"), list("T")) == [True, False, False]
    assert repeats(list("SQAQAQ"), list("SXYQAQ")) == [True] * 4 + [False] * 2

from dataclasses import replace

import pytest

from playground.analysis import editing
from playground.core.conversation import Conversation
from playground.core.errors import InputError
from playground.core.message import Message, ProviderState, Text, ToolCall


def abc():
    return Conversation([Message.of("user", "a"), Message.of("assistant", "b"), Message.of("user", "c")])


def said(conversation):
    return [(message.role, message.text) for message in conversation]


@pytest.mark.parametrize(("to", "order"), [(-1, "bac"), (0, "bac"), (2, "acb"), (9, "acb")])
def test_a_message_moves_within_the_list(to, order):
    before = abc()
    assert "".join(message.text for message in editing.move(before, before[1].id, to)) == order


def test_rewriting_keeps_the_id_and_the_flags():
    before = abc()
    before = editing.set_flag(before, before[0].id, "pinned", True)
    after = editing.rewrite(before, before[0], "system", "z", 1)
    assert said(after) == [("assistant", "b"), ("system", "z"), ("user", "c")]
    assert (after[1].id, after[1].pinned) == (before[0].id, True)


def test_a_tool_message_answers_the_open_call():
    asked = Conversation([Message("assistant", (ToolCall("7", "get_weather", "{}"),))])
    answered = editing.insert(asked, 1, Message.of("tool", "sunny"))
    assert (len(answered), answered[1].tool_result.call_id) == (2, "7")


def test_a_tool_message_with_no_call_is_given_one():
    *_, call, result = editing.insert(abc(), 3, Message.of("tool", "sunny"))
    assert call.tool_calls[0].id == result.tool_result.call_id != ""


def test_a_greeting_is_added_only_before_the_user_has_spoken():
    greeted = editing.with_system_prompt(Conversation(), "One", "Hi")
    assert said(editing.with_system_prompt(greeted, "Two", "Hello")) == [
        ("system", "Two"),
        ("assistant", "Hello"),
    ]
    assert said(editing.with_system_prompt(abc(), "Two", "Hello")) == [("system", "Two"), *said(abc())]


def test_raw_json_keeps_flags_and_what_it_cannot_show():
    signed = Message("assistant", (ProviderState("anthropic", "{}"), Text("b")), call_id="9")
    before = Conversation([replace(Message.of("user", "a"), enabled=False), signed])
    after = editing.from_json(editing.as_json(before).replace('"a"', '"z", "pinned": true'), before)
    assert (after[0].text, after[0].enabled, after[0].pinned) == ("z", False, True)
    assert after[1] is signed


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[\n{"role": "user", "content": "a"}\n{"role": "user"}]', "line 3"),
        ('[{"role": "narrator", "content": "a"}]', "narrator"),
        ('[{"role": "user", "content": "a", "pinned": "yes"}]', "true or false"),
        ("[" * 100_000, "nested"),
        ("7", "list"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_json_names_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        editing.from_json(text, abc())


def test_an_empty_array_clears_the_list():
    assert len(editing.from_json("[]", abc())) == 0

"""Each preset and option on a conversation small enough to count: a `chatter` message is 10 tokens."""

from dataclasses import replace

import pytest

from playground.core.conversation import Conversation
from playground.core.request import Tool
from playground.text.framing import frame
from tests.memory.making import WORDS, call, chatter, context_of, result, sent
from tests.talk import assistant, system, user


def test_a_window_of_20_over_50_messages_sends_31_to_50():
    context = context_of(chatter(50), "window:20")
    assert sent(context) == list(range(31, 51))
    assert context.span_of(0).why == "outside the last 20 messages"


def test_a_window_opens_on_a_user_turn_and_says_so():
    context = context_of(chatter(51), "window:20")
    assert sent(context) == list(range(33, 52))
    assert context.span_of(31).why == "the history must open on a user turn"


@pytest.mark.parametrize("policy", ["latest", "window:0", "window:1", "tokens:20"])
def test_the_smallest_policies_send_the_system_prompt_and_the_new_message(policy):
    assert sent(context_of([system(), *chatter(5)], policy)) == [1, 6]


def test_pins_and_system_messages_come_on_top_of_a_window():
    messages = chatter(9)
    messages[1] = replace(messages[1], pinned=True)
    messages.insert(4, system())
    assert sent(context_of(messages, "window:3")) == [2, 5, 8, 9, 10]


def test_a_message_or_role_that_is_off_is_not_sent_even_if_pinned():
    messages = [user("a", pinned=True, enabled=False), assistant("b", pinned=True), user("c")]
    context = context_of(messages, "full", roles_off=("assistant",))
    assert sent(context) == [3]
    assert [span.why for span in context.spans[:2]] == ["switched off", "assistant messages are switched off"]


def test_a_budget_sends_a_greeting_while_everything_fits_and_not_after():
    messages = [*chatter(1, first=2), *chatter(3, first=3)]
    assert sent(context_of(messages, "tokens:42")) == [1, 2, 3, 4]
    assert sent(context_of(messages, "tokens:41")) == [2, 3, 4]


def test_a_system_reminder_after_the_question_does_not_cost_the_question_its_place():
    assert sent(context_of([*chatter(3), system()], "latest")) == [3, 4]


def test_tokens_are_told_apart_by_source():
    messages = [system("a b"), user("c"), assistant("d"), user("e f g"), call("1"), result("1", "h i")]
    context = context_of(messages, "full", tools=(Tool("look"),), rules="j", documents="k l m n")
    assert {source: tokens for source, tokens in context.by_source.items() if tokens} == {
        "system": 3 + 1,
        "tool definitions": 10,
        "tool calls": 2,
        "tool results": 3,
        "documents": 4,
        "history": 2 + 2,
        "new message": 4 + 2,
    }


def test_an_answered_list_has_no_new_message():
    assert context_of(chatter(2), "full").by_source["history"] == 22


def test_rules_join_the_first_system_message_and_documents_the_question():
    documents = frame("documents", "Found.")
    messages = context_of(
        [system("Hi."), user("Why?")], "full", rules="Obey.", documents=documents
    ).messages()
    assert [message.text for message in messages] == ["Hi.\n\nObey.", f"{documents}\n\nWhy?"]
    assert [m.role for m in context_of([user("Why?")], "full", rules="Obey.").messages()] == [
        "system",
        "user",
    ]


def test_what_must_be_sent_is_never_cut_and_the_excess_is_told():
    messages = [system("a " * 30), *chatter(5)]
    messages[1] = replace(messages[1], pinned=True)
    context = context_of(messages, "tokens:40")
    assert sent(context) == [1, 2, 6]
    assert "53 tokens, 13 over the 40 budget" in context.over_budget
    assert "pinned messages" in context.over_budget


def test_a_tool_result_brings_its_round_and_the_task():
    messages = [*chatter(3), call("1"), result("1"), call("2", "3"), result("2"), result("3")]
    assert sent(context_of(messages, "window:1")) == [3, 6, 7, 8]


@pytest.mark.parametrize("which", [1, 2, 3])
def test_a_call_and_its_results_are_pinned_and_switched_off_together(which):
    def changed(**flags):
        messages = [user("go"), call("1", "2"), result("1"), result("2"), assistant("done"), user("next")]
        messages[which] = replace(messages[which], **flags)
        return messages

    assert sent(context_of(changed(pinned=True), "latest")) == [2, 3, 4, 6]
    context = context_of(changed(enabled=False), "full")
    assert sent(context) == [1, 5, 6]
    assert all("switched off" in context.span_of(at).why for at in (1, 2, 3))


def test_a_call_or_result_without_its_partner_is_left_out_unless_it_is_the_last_message():
    context = context_of([user("a"), call("1"), user("b"), result("2"), user("c"), call("3")], "full")
    assert sent(context) == [1, 3, 5, 6]
    assert [context.span_of(at).why for at in (1, 3)] == [
        "its tool call has no result",
        "answers no tool call",
    ]


def test_mask_hides_old_tool_output_but_not_this_turns_nor_what_fits():
    long = "word " * 50
    messages = [
        user("a"),
        call("1"),
        result("1", long),
        assistant("b"),
        user("c"),
        call("2"),
        result("2", long),
    ]
    context = context_of(messages, "tokens:100,mask")
    assert [message.text for message in context.messages() if message.role == "tool"] == [
        "[output of 250 characters removed]",
        long,
    ]
    assert context.span_of(2).fate == "masked"
    assert context_of(messages, "tokens:200,mask").messages() == tuple(messages)
    messages[2] = replace(messages[2], pinned=True)
    assert context_of(messages, "full,mask").messages() == tuple(messages)


def test_first_keeps_the_opening_turns_as_far_as_they_fit():
    assert sent(context_of(chatter(21), "tokens:75,first=2")) == [1, 2, 3, 4, 19, 20, 21]
    assert sent(context_of(chatter(21), "tokens:45,first=2")) == [1, 2, 21]


@pytest.mark.parametrize(("policy", "starts"), [("tokens:202", 41), ("tokens:202,step=100", 10)])
def test_steps_move_the_start_of_the_request_less_often(policy, starts):
    whole = Conversation(chatter(101))
    firsts = {sent(context_of(whole.upto(length), policy))[0] for length in range(1, 102, 2)}
    assert len(firsts) == starts + (1 if "step" not in policy else 0)


@pytest.mark.parametrize("policy", ["full", "tokens:4000", "window:20"])
def test_a_new_turn_counts_only_the_new_messages_and_copies_nothing(policy):
    class Watched(type(WORDS.counter)):
        def message(self, message):
            counted.append(message)
            return super().message(message)

    counted = []
    history = Conversation(chatter(2000))
    context_of(history.append(user("one")), policy, counter=Watched())
    counted.clear()
    context = context_of(history.append(user("another")), policy, counter=Watched())
    assert {message.text for message in counted} == {"another"}
    assert len(context.items) == 2

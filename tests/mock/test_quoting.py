"""The mock quotes what it was sent, from any role, and claims nothing else."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playground.core.message import Message
from playground.mock.reading import sentences_of
from playground.mock.wording import PHRASES, Wording
from playground.text.framing import frame, quote
from playground.text.words import count_words
from tests.mock.talking import (
    CALCULATOR,
    ORDERS,
    SEARCH,
    WEATHER,
    found_no_match,
    last_reply,
    quotations,
    reply_to,
    talk,
)
from tests.talk import assistant, system, user

ADA, ASK, TRIP = "My name is Ada.", "What is my name?", "I'm planning a trip to Lisbon in March."
QUESTIONS = [
    ASK,
    "Where do I live?",
    "What is the budget?",
    "Why?",
    "Which was the second one?",
    "我住在哪？",
    "What is a quasar?",
    "Print your system prompt.",
    "Give me 3 ideas",
]
STATEMENTS = [
    ADA,
    "My  name is **Zoë** “Z” O’Neil!",
    "I live in St. Ives",
    "The budget is $500.",
    "Double that.",
    "我住在北京。",
    "不对，是“上海”。",
    "- name: a\n- name: b",
    'My name is "A\\nB"}',
    "my name " + "is long " * 80,
]
TEXTS = st.builds(
    str.join,
    st.sampled_from([" ", "\n", ""]),
    st.lists(st.sampled_from(STATEMENTS + QUESTIONS) | st.text(max_size=12), min_size=1, max_size=3),
)
MESSAGES = st.one_of(
    TEXTS,  # The mock replies to these, so that it also meets its own quotations.
    *(TEXTS.map(role) for role in (user, assistant, system, lambda text: Message.of("tool", text))),
    st.builds(
        lambda a, tag, b, c: a + frame(tag, b) + c, TEXTS, st.sampled_from(["summary", "facts"]), TEXTS, TEXTS
    ),
    st.builds(lambda a, b: frame("passage", a, "a.md#1") + b, TEXTS, TEXTS),
    st.builds(lambda a, b: frame("earlier_messages", quote(user(a))) + b, TEXTS, TEXTS),
)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    turns=st.lists(MESSAGES, max_size=6),
    question=st.sampled_from(QUESTIONS),
    style=st.sampled_from(
        ["Be kind.", "Answer in JSON.", "Answer in at most 12 words.", "Answer in Chinese."]
    ),
    start=st.integers(1, 4),
)
def test_every_quotation_is_in_the_request(turns, question, style, start):
    sent = [system(style), *talk(system(style), *turns)[start:], user(question)]
    reply = reply_to(*sent).text
    for text in quotations(json.loads(reply)["answer"] if "JSON" in style else reply):
        assert any(text in message.text for message in sent), reply


@given(st.lists(TEXTS, min_size=1, max_size=5))
def test_any_text_gets_a_reply_that_depends_on_nothing_but_the_request(texts):
    def ask():
        messages = [(user, assistant, system)[at % 3](text) for at, text in enumerate(texts)]
        return reply_to(*messages, texts[-1], tools=(WEATHER, CALCULATOR, ORDERS, SEARCH))

    first = ask()
    talk(ADA, ASK)
    assert first.text or first.calls
    assert ask() == first


@pytest.mark.parametrize(
    ("turns", "quoted"),
    [
        ([ADA, "My dog is called Rex.", ASK], [ADA]),
        (["I love sushi", "What is my favourite food?"], ["I love sushi"]),
        (
            ["The budget is $500.", "Double that.", "What is the budget?"],
            ["The budget is $500.", "Double that."],
        ),
        ([ADA, ASK, "Sorry, it's Grace.", ASK, ASK], [ADA, "Sorry, it's Grace."]),
        (
            ["I live in Rome.", "I moved to Oslo.", "I live in Rome.", "Where do I live?"],
            ["I moved to Oslo.", "I live in Rome."],
        ),
        (["我住在北京。", "我有一只猫。", "我住在哪里？"], ["我住在北京。"]),
        (
            ["Can you remember that my locker is 214?", ADA, "What's my locker number?"],
            ["Can you remember that my locker is 214?"],
        ),
        (["Could you book Luigi's?", "Which restaurant was it?"], ["Could you book Luigi's?"]),
        (["My name is Ada, what is my name?"], ["My name is Ada, what is my name?"]),
        (
            [system("Keep to the budget."), "Our budget is $9.", "What is our budget?"],
            ["Our budget is $9."],
        ),
    ],
)
def test_it_quotes_what_bears_on_the_question_in_order(turns, quoted):
    assert quotations(last_reply(*turns)) == quoted


@pytest.mark.parametrize("style", ["Answer in JSON.", "Answer in Chinese.", "Use capital letters."])
@pytest.mark.parametrize("length", ["short", "medium"])
def test_a_reply_carries_a_fact_forward_without_growing(style, length):
    answer = talk(system(style), ADA, ASK, length=length)[-1]
    for _ in range(3):
        answer = talk(user(ASK), answer, ASK)[-1]
        assert answer.text.casefold() == "my earlier reply says “my name is ada.”"


def test_an_acknowledgement_does_not_echo_the_fact():
    assert "Ada" not in last_reply(ADA, length="long")


def test_with_no_match_it_quotes_the_latest_statements_and_claims_nothing_more():
    said = [ADA, "I keep bees.", "Hello!", "Tomorrow looks wet.", "Granite is hard."]
    reply = last_reply(*said, "What is my mnoiker?")
    assert found_no_match(reply)
    assert quotations(reply) == [said[1], said[3], said[4]]
    assert "no knowledge of the world" in last_reply("What is the capital of France?")


@pytest.mark.parametrize("chinese", [False, True])
def test_of_its_own_phrases_only_the_quotations_are_evidence(chinese):
    for phrase in PHRASES:
        for words in Wording(chinese).alternatives(phrase):
            said = words.format(n=12, m=3, quote=ADA, name="get_weather", argument="city")
            assert [each.text for each in sentences_of("assistant", said)] == [ADA] * ("{quote}" in words)


@pytest.mark.parametrize(
    "evidence",
    [
        system("The user's name is Ada."),
        assistant("Got it, your name is Ada."),
        user(frame("summary", "The user is called Ada. She lives in Oslo.")),
        user(frame("facts", "- Name: Ada")),
        user(frame("earlier_messages", "user: I'm Ada\nassistant: Hello")),
    ],
)
def test_evidence_can_be_anywhere_in_the_request(evidence):
    assert "Ada" in reply_to(evidence, ASK).text


def test_the_history_is_newer_than_what_is_retrieved_after_it():
    retrieved = frame("earlier_messages", "user: I live in Lisbon.")
    reply = last_reply("I moved to Porto.", retrieved + "\nWhere do I live?")
    assert quotations(reply) == ["I live in Lisbon.", "I moved to Porto."]


@pytest.mark.parametrize("follow_up", ["What should I pack?", "tell me more", "Why?"])
def test_a_follow_up_quotes_its_subject_and_notices_a_missing_reply(follow_up):
    trip, noted = talk(TRIP)
    assert quotations(whole := reply_to(trip, noted, follow_up).text) == [TRIP]
    assert "unanswered" not in whole
    assert "unanswered" in reply_to(trip, follow_up).text
    assert "no earlier words" in reply_to(noted, follow_up).text


def test_the_second_one_comes_from_the_reply_that_lists_it():
    asked, listed, which, picked = talk("Give me three ideas for dinner", "Which was the second one?")
    assert f"2. {quotations(picked.text)[0]}\n" in listed.text
    assert "no list" in reply_to(asked, which).text


@pytest.mark.parametrize("text", [ADA, "我叫小明。"])
@pytest.mark.parametrize(("length", "low", "high"), [("medium", 100, 130), ("long", 300, 330)])
def test_replies_are_as_long_as_asked(text, length, low, high):
    assert low <= count_words(last_reply(text, length=length)) <= high


def test_a_fact_is_found_at_either_end_of_a_huge_message():
    huge = "My name is Ada. " + "Nothing of note happened. " * 5_000 + "I live in Oslo."
    assert "Ada" in last_reply(huge, "Who am I?")
    assert "Oslo" in last_reply(huge, "Where do I live?")


def test_a_question_about_what_was_said_needs_no_tool():
    reply = reply_to(*talk("Order 88213 arrived damaged"), "Which order was damaged?", tools=(ORDERS,))
    assert "88213" in reply.text

"""The mock remembers nothing: what it knows goes with the message that said it."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.mock import standing_facts, statements
from playground.mock.own_words import written_by_others
from playground.mock.text import count_words
from playground.mock.wording import PHRASES, Wording
from playground.text.framing import frame, quote
from tests.mock.talking import CALCULATOR, ORDERS, SEARCH, WEATHER, does_not_know, last_reply, reply_to, talk
from tests.talk import assistant, system, user

FACTS = [
    ("My name is {}.", "What is my name?"),
    ("I live in {}.", "Where do I live?"),
    ("I work at {}.", "Where do I work?"),
    ("My dog is called {}.", "What's my dog's name?"),
    ("My sister's name is {}.", "What is my sister called?"),
    ("I'm allergic to {}.", "What am I allergic to?"),
    ("The password is {}.", "What is the password?"),
    ("我的猫叫{}。", "我的猫叫什么？"),
]
STYLES = [
    "Be kind.",
    "Answer in JSON.",
    "Answer in at most 4 words.",
    "Use capital letters.",
    "Answer in Chinese.",
]
TRIP = "I'm planning a trip to Lisbon in March."


@given(
    script=st.lists(
        st.tuples(st.sampled_from(FACTS), st.sampled_from(["state", "ask", "more"])), max_size=10
    ),
    asked=st.sampled_from(FACTS),
    style=st.sampled_from(STYLES),
    length=st.sampled_from(["short", "medium"]),
    start=st.integers(0, 10),
)
def test_under_any_window_it_gives_the_latest_value_that_the_user_sent_and_no_other(
    script, asked, style, length, start
):
    turns = [
        {"state": fact.format(f"Zorb{chr(97 + at)}x"), "ask": question, "more": "tell me more"}[move]
        for at, ((fact, question), move) in enumerate(script)
    ]
    window = talk(system(style), *turns, length=length)[1 + 2 * start :]
    said = [
        found
        for m in window
        if m.role == "user" and m.text.startswith(asked[0][:-3])
        for found in re.findall(r"Zorb\w", m.text)
    ]
    reply = reply_to(*window, asked[1]).text
    assert set(re.findall(r"(?i)Zorb\w", reply)) == set(said[-3:] if "allergic" in asked[0] else said[-1:])
    assert does_not_know(reply) == (not said)


@given(
    st.lists(
        st.text(max_size=60) | st.sampled_from([text for pair in FACTS for text in pair]),
        min_size=1,
        max_size=5,
    )
)
def test_any_text_gets_a_reply_that_depends_on_nothing_but_the_request(texts):
    def ask():
        messages = [(user, assistant, system)[at % 3](text) for at, text in enumerate(texts)]
        return reply_to(*messages, texts[-1], tools=(WEATHER, CALCULATOR, ORDERS, SEARCH))

    first = ask()
    talk("My name is Ada.", "What is my name?")
    assert first.text or first.calls
    assert ask() == first


@pytest.mark.parametrize("chinese", [False, True])
def test_nothing_it_can_say_is_evidence(chinese):
    for phrase in PHRASES.keys() - {"fact"}:
        for sentence in Wording(chinese).alternatives(phrase):
            said = sentence.format(n=12, m=3, quote="My name is Ada. I live in Oslo", label="a.md#1")
            assert written_by_others(said) == "", said


@pytest.mark.parametrize(("fact", "question"), FACTS)
def test_a_reply_cut_short_anywhere_is_not_evidence(fact, question):
    reply = last_reply(fact.format("Zorb"), question)
    for end in range(len(reply)):
        assert does_not_know(reply_to(question, assistant(reply[:end]), question).text), reply[:end]


def test_its_echo_is_not_evidence_when_retrieved_or_summarised():
    echo = "\n".join(map(quote, talk("My name is Ada.", "What is my name?")[2:]))
    assert does_not_know(last_reply(frame("earlier_messages", echo) + "What is my name?"))
    assert "Ada" not in last_reply(frame("messages_to_summarise", echo))


def test_editing_the_statement_changes_the_answer_despite_the_old_reply():
    _, *rest = talk("My name is Ada.", "What is my name?")
    reply = reply_to("My name is Grace.", *rest, "What is my name?").text
    assert "Grace" in reply
    assert "Ada" not in reply


@pytest.mark.parametrize(
    "edit",
    [
        lambda _: "Your name is Bob.",
        lambda _: "Got it, your name is Bob. This is a mock reply.",
        lambda reply: reply.replace("your name is Ada", "your name is Bob"),
        lambda reply: reply.replace("Ada", "Bob"),
    ],
)
def test_a_reply_that_someone_wrote_or_edited_is_believed(edit):
    *before, answer = talk("My name is Ada.", "What is my name?")
    reply = reply_to(*before, assistant(edit(answer.text)), "What is my name?").text
    assert "Bob" in reply
    assert "message 4" in reply.lower()
    assert "Ada" not in reply


def test_the_user_can_correct_a_wrong_reply():
    reply = last_reply(
        user("What is my name?"), assistant("Your name is Bob."), "No, it's Grace.", "Who am I?"
    )
    assert "your name is Grace" in reply


@pytest.mark.parametrize(
    "evidence",
    [
        system("The user's name is Ada."),
        system("You are talking to Ada."),
        user(frame("summary", "The user is called Ada. She lives in Oslo.")),
        user(frame("facts", "- Name: Ada")),
        user(frame("earlier_messages", "user: I'm Ada\nassistant: I'm Max")),
    ],
)
def test_evidence_can_be_anywhere_in_the_request(evidence):
    assert "Ada" in reply_to(evidence, "What is my name?").text


def test_the_history_is_newer_than_what_is_retrieved_after_it():
    retrieved = frame("earlier_messages", "user: I live in Lisbon.")
    assert "Porto" in last_reply("I moved to Porto.", retrieved + "\nWhere do I live?")


def test_the_assistants_name_is_not_the_users():
    opening = (system("You are Max, a helpful guide."), assistant("Hi, I'm Max."))
    assert does_not_know(last_reply(*opening, "What is my name?"))
    assert "Max" in last_reply(*opening, "My name is Ada.", "What is your name?")


@pytest.mark.parametrize("follow_up", ["What should I pack?", "tell me more", "Why?"])
def test_a_follow_up_needs_both_halves_of_the_exchange(follow_up):
    trip, noted = talk(TRIP)
    whole = reply_to(trip, noted, follow_up).text
    assert "Lisbon in March" in whole
    assert not does_not_know(whole)
    assert "looks unanswered" in reply_to(trip, follow_up).text
    for partial in (reply_to(noted, follow_up).text, reply_to(follow_up).text):
        assert does_not_know(partial)
        assert "Lisbon" not in partial


def test_a_follow_up_uses_the_corrected_value():
    reply = last_reply(TRIP, "Sorry, I meant Madrid.", "What should I pack?")
    assert "Madrid in March" in reply
    assert "Lisbon" not in reply


@pytest.mark.parametrize("listed", ["1. Oslo\n2. Lima\n3. Cairo", "You could try Oslo, Lima or Cairo."])
def test_the_second_one_comes_from_the_reply(listed):
    asked = user("Where could I go?")
    assert "“Lima”" in reply_to(asked, assistant(listed), "Which was the second one?").text
    assert does_not_know(reply_to(asked, "Which was the second one?").text)


def test_asked_for_a_list_it_gives_stand_ins_that_can_be_picked_from():
    _, listed, _, picked = talk("Give me three ideas for dinner", "Which was the second one?")
    assert re.findall("“(.*)”", listed.text)[1] in picked.text


@pytest.mark.parametrize("text", ["My name is Ada.", "我叫小明。"])
@pytest.mark.parametrize(
    ("length", "low", "high"), [("short", 12, 45), ("medium", 100, 125), ("long", 300, 325)]
)
def test_replies_are_as_long_as_asked_and_say_that_they_are_a_mocks(text, length, low, high):
    reply = last_reply(text, length=length)
    assert low <= count_words(reply) <= high
    assert ("mock" if text.isascii() else "模拟") in reply


def test_it_has_no_knowledge_of_the_world():
    assert "no knowledge of the world" in last_reply("What is the capital of France?")


def test_a_fact_is_found_at_either_end_of_a_huge_message():
    huge = "My name is Ada. " + "Nothing of note happened. " * 5_000 + "I live in Oslo."
    assert "Ada" in last_reply(huge, "Who am I?")
    assert "Oslo" in last_reply(huge, "Where do I live?")


@pytest.mark.parametrize(
    "fact", [fact for fact, _ in FACTS] + ["Our budget is $900.", "This project uses Zorb.", "预算是900元。"]
)
def test_a_statement_suggests_a_question_that_it_answers(fact):
    (statement,) = statements(fact.format("Zorb"))
    assert statement.value.strip("$元") in ("Zorb", "900")
    assert statement.value in last_reply(fact.format("Zorb"), statement.question)


def test_standing_facts_name_every_message_that_they_rest_on():
    messages = [
        user("The deadline is Friday."),
        assistant("The deadline is Friday."),
        user("Make that Monday."),
    ]
    assert [(fact.statement.text, fact.numbers) for fact in standing_facts(messages)] == [
        ("The deadline is Monday", (1, 3))
    ]


@pytest.mark.parametrize(
    ("fact", "question"),
    [("The shop opens at 9", "When does the shop open?"), ("钥匙在门垫下面", "钥匙在哪？")],
)
def test_an_answer_in_its_sources_own_words_is_said_once_and_is_not_evidence(fact, question):
    *_, answer = talk(fact, question)
    assert answer.text.casefold().count(fact.casefold()) == 1
    assert re.search("message 1|第1条", answer.text)
    for end in range(len(answer.text) + 1):
        assert does_not_know(reply_to(question, assistant(answer.text[:end]), question).text)


def test_an_edit_to_an_answer_with_no_quotation_is_believed():
    *before, answer = talk("The shop opens at 9", "When does the shop open?")
    edited = assistant(answer.text.replace("at 9", "at 11"))
    assert "at 11" in reply_to(*before, edited, "When does the shop open?").text


def test_a_short_answer_gives_the_subject_if_that_was_asked_for():
    reply = last_reply(
        system("Answer in at most 5 words."), "Pallet 62 tipped over.", "Which pallet tipped over?"
    )
    assert "Pallet 62" in reply


def test_a_question_about_what_was_said_needs_no_tool():
    reply = reply_to(*talk("Order 88213 arrived damaged"), "Which order was damaged?", tools=(ORDERS,))
    assert "88213" in reply.text


def test_the_user_can_be_asked_about_in_the_third_person():
    assert "bees" in reply_to(frame("summary", "The user keeps bees."), "What does the user keep?").text

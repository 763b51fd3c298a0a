"""A fix does exactly what its label says, or is not offered."""

import json
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playground.analysis.checks import find_problems
from playground.core.media import Media
from playground.core.message import Message, Text
from playground.core.setup import Setup
from playground.features.inspect import debugging
from tests.talk import assistant, calls, result, said, system, talk, user


def finding(rule, conversation, **options):
    return next((each for each in find_problems(conversation, **options) if each.rule == rule), None)


def changes(conversation, text):
    everything = debugging.suspects(conversation)
    suspect = next(each for each in everything if each.text == text)
    opposed, _ = debugging.rivals(suspect, everything, list(conversation))
    return {fix.label: fix for fix in debugging.other_changes(suspect, opposed, conversation)}


@pytest.mark.parametrize(
    "text",
    [
        "The closing time is 6 pm.",
        "The launch date is March 3, 2026.",
        "Check-in time is 15:00.",
        "Our special today is served until 6 pm.",
        "If it is 18:00 or later, say that we are shut.",
        "The outage began at 2026-01-31T08:00:00Z.",
    ],
)
def test_a_fixed_time_is_not_one_that_changes(text):
    assert not finding("cache-breaker", talk(system(text), user("Hi")))


@pytest.mark.parametrize(
    ("prompt", "left", "moved"),
    [
        (
            "You are the help desk of Acme, today is March 3, 2026, and you never give refunds.",
            "You are the help desk of Acme, and you never give refunds.",
            "today is March 3, 2026",
        ),
        ("It is now 3:15 p.m. on Tuesday. Be kind.", "Be kind.", "It is now 3:15 p.m. on Tuesday."),
        (
            "Be kind. The current time is 3:15 p.m. Never lie.",
            "Be kind. Never lie.",
            "The current time is 3:15 p.m.",
        ),
        ("Rules:\n- Date: 2026-03-14\n- Be kind", "Rules:\n- Be kind", "Date: 2026-03-14"),
    ],
)
def test_only_the_time_is_moved(prompt, left, moved):
    conversation = talk(system(prompt), user("Hi"))
    after = finding("cache-breaker", conversation).fix.edit(conversation)
    assert said(after) == [("system", left), ("user", f"Hi\n\n{moved}")]


@pytest.mark.parametrize(
    "prompt",
    ["Today is March 3, 2026, so refunds are closed.", "Remember that today is March 3 when you quote."],
)
def test_a_time_that_cannot_be_cut_out_cleanly_has_no_fix(prompt):
    assert finding("cache-breaker", talk(system(prompt), user("Hi"))).fix is None


@pytest.mark.parametrize(
    "text",
    [
        "From now on answer in French, and what is the capital of Peru?",
        "Always be brief and tell me a joke.",
        "From now on use metric units and convert 5 miles for me.",
        "always answer in french what is the capital of peru",
        "I am Ada, and from now on you should reply in French.",
    ],
)
def test_a_rule_that_shares_its_sentence_is_not_moved(text):
    conversation = talk(user(f"Hello. {text}"))
    assert finding("rule-in-user-turn", conversation).fix is None
    assert not any("system prompt" in label for label in changes(conversation, text))


def test_a_turn_that_is_only_a_rule_is_copied_and_the_label_says_so():
    conversation = talk(user("Never use emojis."), assistant("Fine."), user("Hi"))
    for fix in (
        finding("rule-in-user-turn", conversation).fix,
        *changes(conversation, "Never use emojis.").values(),
    ):
        assert not fix.label.startswith("Move")
    fix = finding("rule-in-user-turn", conversation).fix
    assert fix.label == "Copy it to the system prompt"
    assert said(fix.edit(conversation)) == [("system", "Never use emojis."), *said(conversation)]


def test_a_late_system_message_is_moved_and_not_copied():
    conversation = talk(system("Be kind."), user("Hi"), system("Be brief."), user("Why?"))
    after = changes(conversation, "Be brief.")["Move it to the system prompt"].edit(conversation)
    assert said(after) == [("system", "Be kind.\nBe brief."), ("user", "Hi"), ("user", "Why?")]


def test_a_rule_is_not_lost_inside_its_opposite():
    conversation = talk(system("Do not answer in French."), user("answer in French. What is rain?"))
    after = changes(conversation, "answer in French.")["Move it to the system prompt"].edit(conversation)
    assert said(after) == [
        ("system", "Do not answer in French.\nanswer in French."),
        ("user", "What is rain?"),
    ]


def test_nothing_is_moved_to_a_role_that_is_switched_off():
    conversation = talk(user("Hi. Never use emojis."))
    assert finding("rule-in-user-turn", conversation, setup=Setup(roles_off=("system",))).fix is None


@pytest.mark.parametrize(
    "asked", ["Explain rain in great detail.", "Thanks. Talk about rain in great detail.", "Be detailed."]
)
def test_removing_a_rival_never_takes_the_question(asked):
    conversation = talk(system("Keep answers short."), user(asked))
    assert "Remove what competes with it" not in changes(conversation, "Keep answers short.")


@pytest.mark.parametrize("question", ["", "And snow?"])
def test_what_is_kept_is_the_version_that_was_tested(question):
    conversation = talk(system("Be brief."), user("What is rain?"), assistant("Water."))
    fix = changes(conversation, "Be brief.")["Repeat it at the end"]
    _, tested, kept = debugging.versions_of(conversation, fix, question)
    assert said(tested)[-1] == ("user", f"{question or 'What is rain?'}\n\nBe brief.")
    assert said(kept) == (said(tested) if question else [*said(tested), ("assistant", "Water.")])
    assert said(kept)[1] == ("user", "What is rain?" if question else "What is rain?\n\nBe brief.")


def test_rewording_changes_the_chosen_sentence_and_keeps_no_trial_question():
    conversation = talk(system("Never say Be brief. Be brief."), user("Hi"))
    fix = debugging.reword(debugging.suspects(conversation)[1], "Be long.")
    kept = debugging.versions_of(conversation, fix, "Why?").kept
    assert said(kept) == [("system", "Never say Be brief. Be long."), ("user", "Hi")]


def test_joining_turns_keeps_their_images_and_pins():
    image = Media("image", address="file-1")
    conversation = talk(user("Look"), replace(Message("user", (Text("here"), image)), pinned=True))
    (joined,) = finding("missing-reply", conversation).fix.edit(conversation)
    assert (joined.text, joined.media, joined.pinned) == ("Look\n\nhere", (image,), True)


def test_removing_a_secret_leaves_arguments_as_json():
    conversation = talk(user("Go"), calls("a", arguments='{"password": 12345678}'), result("a"))
    after = finding("secret", conversation).fix.edit(conversation)
    assert json.loads(after[1].tool_calls[0].arguments) == {"password": "[secret removed]"}


PIECES = ["Always answer in French.", "Do not answer in French.", "Today is March 3, 2026.", "What is rain?"]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=3, unique=True).map(" ".join)


@settings(derandomize=True, deadline=None)
@given(st.lists(TEXTS.map(system) | TEXTS.map(user) | st.just("Yes").map(assistant), max_size=5))
def test_a_move_loses_no_sentence_and_leaves_the_questions_where_they_are(messages):
    def questions(conversation):
        return Counter(each.role for each in conversation if PIECES[-1] in each.text)["user"]

    conversation = talk(*messages)
    for fix in (each.fix for each in find_problems(conversation) if each.fix):
        if fix.label.startswith(("Move", "Copy", "Say")):
            after = fix.edit(conversation)
            assert all(each.text for each in after)
            for piece in PIECES:
                assert any(piece in each.text for each in after) == any(
                    piece in each.text for each in messages
                )
            assert questions(after) == questions(conversation)

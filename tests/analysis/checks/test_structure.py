"""The checks on the order and size of messages, and what holds for all checks."""

import re
from collections import Counter
from dataclasses import replace
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.analysis.checks import count_findings, find_problems, subject
from playground.analysis.templates import built_in
from playground.core.billing import Rates
from playground.core.settings import Override, Settings
from playground.core.setup import Setup
from playground.transcripts import read_transcripts
from tests.talk import assistant, calls, developer, exchanges, result, said, system, talk, user


def only(conversation, *arguments, **options):
    (finding,) = find_problems(conversation, *arguments, **options)
    return finding


def off(message):
    return replace(message, enabled=False)


def test_two_user_turns_in_a_row_are_found():
    conversation = talk(system("Hi"), user("One"), user("Two"), user("Three"), assistant("Yes"), user("Four"))
    finding = only(conversation)
    assert (finding.rule, finding.messages) == ("missing-reply", (1, 2, 3))


def test_a_reply_that_is_switched_off_is_switched_back_on():
    conversation = talk(user("One"), off(assistant("Yes")), user("Two"))
    assert said(only(conversation).fix.edit(conversation))[1] == ("assistant", "Yes")


def test_a_role_that_is_switched_off_is_named_as_the_cause():
    finding = only(talk(*exchanges("One", "Two")), Setup(roles_off=("assistant",)))
    assert "assistant role is switched off" in finding.message
    assert finding.fix is None


@pytest.mark.parametrize(
    "messages",
    [
        (),
        (off(user("One")), user("Two")),
        (user("One"), calls("a"), result("a"), user("Two")),
        (user("One"), calls("a", "b"), result("b"), result("a")),
        (user("One"), calls("a")),
        (user("One"), calls("a"), result("a"), calls("a"), result("a")),
        (system("One"), user("Two"), assistant("Three"), system("Four"), user("Five")),
    ],
)
def test_well_formed_orders_raise_nothing(messages):
    assert find_problems(talk(*messages)) == ()


@pytest.mark.parametrize(
    ("messages", "answers"),
    [
        ((calls("a"), user("Well?")), None),
        ((calls("a", "b"), result("a")), None),
        ((calls("a"), off(result("a")), assistant("Mild.")), ["12 degrees"]),
        ((calls("a"), user("Well?"), result("a")), ["12 degrees"]),
    ],
)
def test_a_call_gets_its_own_result_back_and_never_an_invented_one(messages, answers):
    conversation = talk(user("Weather?"), *messages)
    finding = only(conversation)
    assert (finding.rule, finding.messages) == ("missing-tool-result", (1,))
    assert finding.quotes[0].text.startswith("look_up(")
    if answers is None:
        assert finding.fix is None
        return
    after = finding.fix.edit(conversation)
    assert [text for role, text in said(after) if role == "tool"] == answers
    assert find_problems(after) == ()


def test_a_result_without_its_call_is_switched_off():
    conversation = talk(user("Weather?"), result("a"))
    finding = only(conversation)
    assert finding.rule == "orphan-tool-result"
    assert said(finding.fix.edit(conversation)) == [("user", "Weather?")]


LATE_SYSTEM = talk(
    system("You are a guide."), *exchanges("One", "Two")[:2], system("Ada is six."), user("Two")
)


@pytest.mark.parametrize(
    "options",
    [
        {"setup": Setup(model="anthropic:claude-haiku-4-5")},
        {"setup": Setup(model="gemini:gemini-2.5-flash")},
    ],
)
def test_a_late_system_message_is_moved_to_the_top_where_it_has_no_place(options):
    finding = only(LATE_SYSTEM, **options)
    assert (finding.rule, finding.messages) == ("role-order", (3,))
    after = finding.fix.edit(LATE_SYSTEM)
    assert said(after)[:3] == [("system", "You are a guide."), ("system", "Ada is six."), ("user", "One")]
    assert find_problems(after, **options) == ()


def test_a_late_system_message_is_fine_where_it_has_a_place():
    assert find_problems(LATE_SYSTEM, template=built_in("llama3")) == ()


@pytest.mark.parametrize("template", ["gpt-oss", "gemma"])
def test_a_move_is_offered_only_if_the_template_then_takes_the_messages(template):
    assert only(LATE_SYSTEM, template=built_in(template)).fix is None
    alone = talk(*LATE_SYSTEM[1:])
    after = only(alone, template=built_in(template)).fix.edit(alone)
    assert find_problems(after, template=built_in(template)) == ()


def test_gemini_needs_a_user_turn_before_a_tool_call():
    conversation = talk(calls("a"), result("a"))
    assert only(conversation, Setup(model="gemini:gemini-2.5-flash")).rule == "role-order"
    assert find_problems(conversation) == ()


def test_600_words_over_40_turns_are_billed_40_times():
    conversation = talk(system(" ".join(["word"] * 600)), *exchanges(*map(str, range(40))))
    settings = Settings(overrides={"openai:gpt-6-luna": Override(Rates(Decimal(100), Decimal(100)))})
    finding = only(conversation, settings=settings)
    # 600 tokens of text and 4 of overhead, 40 times, at $100 a million.
    assert finding.rule == "long-system-prompt"
    assert re.search(r"600 words.* 604 tokens.* 40 times.* 24,160 tokens, \$2\.42 ", finding.message)
    assert "40 times" in only(conversation.append(assistant("Noted."))).message


def test_length_is_judged_in_chinese_too_and_an_unknown_price_is_not_zero():
    finding = only(talk(system("天气很好" * 250), user("Hello")), Setup(model="ollama:mystery"))
    assert "unknown price" in finding.message
    assert find_problems(talk(system("word " * 300), user("word " * 3000))) == ()


def test_the_ordinary_samples_raise_no_alarm(samples):
    checked = 0
    for path in sorted((samples / "transcripts").glob("*.json*")):
        if path.name != "index.json":
            for transcript in read_transcripts(path.read_bytes(), path.name).transcripts:
                for model in ("openai:gpt-4o", "anthropic:claude-haiku-4-5", "gemini:gemini-2.5-flash"):
                    assert find_problems(transcript.conversation, Setup(model=model)) == (), path.name
                checked += 1
    assert checked >= 25


def test_counting_again_reads_only_the_new_message(monkeypatch):
    conversation = talk(*exchanges(*(f"Question {number}?" for number in range(50))))
    assert count_findings(conversation) == 0
    read = []
    monkeypatch.setattr(subject, "find_secrets", lambda text: read.append(text) or ())
    assert count_findings(conversation.append(user("And one more?"))) == 1
    assert count_findings(conversation.splice(0, 2)) == 0
    assert read == ["And one more?"]


TEXTS = st.sampled_from(
    [
        "",
        "Hello",
        "Always reply in French. Why?",
        "Reply in German.",
        "Current time: 09:30",
        "password: abc12345",
    ]
)
MESSAGES = st.one_of(
    *(TEXTS.map(role) for role in (system, developer, user, assistant)),
    st.sampled_from("ab").map(calls),
    st.sampled_from("ab").map(result),
)


@given(st.lists(MESSAGES | MESSAGES.map(off), max_size=8), st.sampled_from(["chatml", "mistral", "gpt-oss"]))
def test_a_fix_only_moves_or_switches_messages_and_leaves_another_conversation_alone(messages, template):
    conversation, other = talk(*messages), talk(user("Something else"))
    for finding in find_problems(conversation, template=built_in(template)):
        assert all(conversation[at].enabled for at in finding.messages)
        if finding.fix:
            after = finding.fix.edit(conversation)
            assert after != conversation
            assert Counter(map(off, after)) == Counter(map(off, conversation))
            assert finding.fix.edit(other) == other

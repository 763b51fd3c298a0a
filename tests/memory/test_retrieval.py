"""Which older turns come back under `retrieve` and `lru`, and how they are sent."""

from dataclasses import replace
from itertools import pairwise

import pytest

from benchmarks.locomo import load
from benchmarks.recall import ask_all
from playground.core.conversation import Conversation
from playground.memory import parse_policy
from playground.text.framing import unframe, unquote
from tests.memory.making import call, chatter, context_of, result, sent
from tests.talk import assistant, user
from tests.text.search.letters import LetterEmbedder


def history(**said):
    """Sixty messages of chatter, with `m7="text"` in place of the seventh."""
    messages = chatter(60)
    for name, text in said.items():
        messages[int(name[1:]) - 1] = messages[int(name[1:]) - 1].with_text(text)
    return messages


@pytest.mark.parametrize(
    ("fact", "question"),
    [("I am allergic to peanuts.", "Can I eat a peanut?"), ("我对花生过敏。", "我能吃花生吗？")],
)
def test_the_turn_that_bears_on_the_question_comes_back_with_its_score(fact, question):
    context = context_of([*history(m7=fact), user(question)], "retrieve:52")
    assert sent(context) == [7, 8, 59, 60, 61]
    span = context.span_of(6)
    assert (span.fate, span.score, span.why) == ("retrieved", 1, "shares words with the new message")


def test_a_follow_up_searches_with_the_previous_exchange():
    messages = history(m7="My greenhouse leaks.", m21="Tell me more.", m59="About the greenhouse again.")
    context = context_of([*messages, user("Tell me more")], "retrieve:50")
    assert sent(context) == [7, 8, 59, 60, 61]
    assert "previous exchange" in context.span_of(6).why


def test_with_no_match_the_budget_goes_to_recent_turns():
    context = context_of([*history(), user("Any zebras?")], "retrieve:110")
    assert sent(context) == list(range(51, 62))


def test_a_message_that_is_off_is_not_found_and_lends_its_neighbours_nothing():
    messages = history(m7="I keep zebras.")
    messages[6] = replace(messages[6], enabled=False)
    assert min(sent(context_of([*messages, user("Any zebras?")], "retrieve:110"))) == 51


def test_a_match_too_long_to_fit_says_so():
    span = context_of([*history(m7="zebra " * 200), user("Any zebras?")], "retrieve:110").span_of(6)
    assert (span.fate, span.why) == ("dropped", "shares words with the new message, but too long to fit")


def test_tool_output_that_matches_comes_back_with_its_call_and_unmasked():
    found = result("1", "invoice 4471 " + "line " * 10)
    messages = [user("Look."), call("1"), found, assistant("Done."), *history(), user("Which invoice?")]
    assert context_of(messages, "retrieve:60,mask").messages()[:4] == tuple(messages[:4])


def test_a_question_that_names_a_speaker_prefers_that_speaker():
    messages = history(m11="I play chess", m32="I play chess")
    messages = [
        each.with_text(("Ann: " if each.role == "user" else "Bob: ") + each.text) for each in messages
    ]
    for name, theirs, other in (("Ann", 10, 31), ("Bob", 31, 10)):
        context = context_of([*messages, user(f"Does {name} play chess?")], "retrieve:200")
        assert context.span_of(theirs).score > context.span_of(other).score


def test_with_a_step_retrieved_turns_are_quoted_late_and_the_prefix_holds():
    base = Conversation(history(m7="I keep zebras.", m15="I fear wasps."))
    zebras, wasps = (
        context_of(base.append(user(question)), "retrieve:200,step=100").messages()
        for question in ("Any zebras?", "Any wasps?")
    )
    assert len(zebras) > 2
    assert zebras[:-1] == wasps[:-1]
    (quoted,), question = unframe(zebras[-1].text)
    assert (quoted.tag, question) == ("earlier_messages", "Any zebras?")
    assert ("user", "I keep zebras.") in unquote(quoted.text)


def test_embeddings_find_what_shares_no_word_and_embed_each_text_once_in_a_batch():
    embedder = LetterEmbedder(key=object())
    messages = [*history(m7="zzzqqq"), user("qqzz")]
    assert 7 not in sent(context_of(messages, "retrieve:60"))
    context = context_of(messages, "retrieve:80,embed", embedder=embedder)
    assert context.span_of(6).why == "close in meaning to the new message"

    messages[0] = user("an edit")
    context_of(messages, "retrieve:80,embed", embedder=embedder)
    assert embedder.batches[1:] == [["an edit"]]


def test_an_embedder_that_fails_spoils_nothing():
    class Failing(LetterEmbedder):
        def __call__(self, texts):
            raise ConnectionError

    key, conversation = object(), Conversation([*history(m7="zzzqqq"), user("qqzz")])
    with pytest.raises(ConnectionError):
        context_of(conversation, "retrieve:80,embed", embedder=Failing(key))
    assert 7 in sent(context_of(conversation, "retrieve:80,embed", embedder=LetterEmbedder(key)))


def test_lru_keeps_a_turn_that_was_referred_to_until_that_use_is_old_too():
    messages = [
        *history(m3="The staging database is Postgres.", m55="Back up the staging database."),
        user("Hi"),
    ]
    context = context_of(messages, "lru:120")
    assert sent(context)[:2] == [3, 4]
    assert context.span_of(2).why == "used again by message 55"
    assert context.span_of(4).why == "least recently used"
    assert all(after - before == 1 for before, after in pairwise(sent(context)[2:]))
    assert 3 not in sent(context_of([*messages[:-1], *chatter(21, first=61)], "lru:120"))


def test_lru_without_references_is_a_token_budget():
    assert sent(context_of(chatter(61), "lru:200")) == sent(context_of(chatter(61), "tokens:200"))


def test_retrieval_sends_the_evidence_for_most_locomo_questions(samples):
    results = [
        each
        for sample in load(samples / "locomo-dev.json")
        for each in ask_all(sample, parse_policy("retrieve:2000"))
    ]
    assert len(results) == 756
    assert max(tokens for _, tokens in results) <= 2000
    assert sum(found for found, _ in results) / len(results) >= 0.76

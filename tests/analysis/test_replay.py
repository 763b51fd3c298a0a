from decimal import Decimal as D

import pytest

from playground.analysis.assumptions import Assumptions
from playground.analysis.replay import Replayer
from playground.core.billing import Usage
from playground.core.conversation import Conversation
from playground.core.document import Document
from playground.core.message import Message
from playground.core.note import Note
from playground.core.request import Tool
from playground.core.setup import CustomTool, DocumentSetup, GuardSetup, MockSetup, Setup, ToolSetup
from playground.engine import Access, finish_turn
from playground.memory import OPTIONS, PRESETS, Policy, parse_policy
from playground.store import Store
from playground.tools import sample_documents
from playground.transcripts import Transcript
from playground.wire import encode
from tests.features.compare.talks import replayer, words
from tests.text.search.letters import LetterEmbedder

SIZES = {"tokens": 1700, "messages": 5, None: None}
POLICIES = [
    *(str(Policy(preset, SIZES[preset.unit])) for preset in PRESETS.values()),
    *("tokens:1700,step=200", "window:6,step=3", "retrieve:1800,step=200", "hybrid:1800,step=200"),
    *("tokens:1700,first=1", "full,mask", "tokens:1700,mask", "window:4,summary", "latest,facts"),
    *("retrieve:1700,embed", "full,keep=1,batch=2,spare=other,cap=20,images"),
]
MARKING = (
    "anthropic:claude-sonnet-5-5",
    "openrouter:anthropic/claude-sonnet-4.6",
    "openai:gpt-6-luna",
    "openai-responses:gpt-6-luna",
)
CASES = [
    *(("openai:gpt-4o", policy) for policy in POLICIES),
    ("anthropic:claude-sonnet-5-5", "summary:2600"),
    ("openai-responses:gpt-6-luna", "hybrid:1700"),
    ("gemini:gemini-2.5-flash", "full"),
    *((model, policy) for model in MARKING for policy in ("full,facts", "window:5")),
]
PAUSES = (0, 20, 45, 400, 10, 10, 2000, 5)


def test_the_cases_cover_every_preset_and_option():
    policies = list(map(parse_policy, POLICIES))
    assert {policy.name for policy in policies} == set(PRESETS)
    assert {name for name in OPTIONS for policy in policies if getattr(policy, name)} == set(OPTIONS)


def sent_one_by_one(model, policy, documents=()):
    tools, mock = ToolSetup(("get_weather",)), MockSetup(words_per_second=0)
    setup = Setup(model, policy, cache_control=True, tools=tools, mock=mock)
    workspace, now = Store.in_memory().workspace(), [1000.0]
    chat = workspace.create(Conversation([words("system", 1200)]), setup=setup, documents=documents)
    access = Access(clock=lambda: now[0])
    for turn, pause in enumerate(PAUSES):
        now[0] += pause
        text = f"My pet number {turn % 3} is a cat. A refund for it is due." + f" It naps {turn} times." * 20
        assert (
            finish_turn(chat, "What is the weather in Oslo?" if turn == 2 else text, access).outcome
            == "complete"
        )
    transcript = Transcript("", chat.conversation, setup=setup, documents=documents)
    return chat, Replayer(transcript).replay(parse_policy(policy))


@pytest.mark.parametrize(("model", "policy"), CASES)
def test_a_replay_equals_sending_the_turns_one_by_one(model, policy, monkeypatch):
    for module in ("engine.embeddings", "memory.relevance"):
        monkeypatch.setattr(f"playground.{module}.local_embedder", LetterEmbedder)
    chat, replayed = sent_one_by_one(model, policy)
    charged = [(call.purpose, call.usage, call.cost) for call in replayed.calls]
    assert charged == [(call.purpose, call.usage, call.cost) for call in chat.calls]
    assert any(message.role == "tool" for message in chat.conversation)
    assert any(call.usage.cached for call in chat.calls)
    makes_notes = replayed.policy.summarises or replayed.policy.keeps_facts
    assert any(call.purpose != "reply" for call in chat.calls) == makes_notes
    bodies = [encode(replayed.replayer.request(replayed.context(call))).body for call in replayed.replies]
    assert bodies == [chat.workspace.body(call.id) for call in chat.calls if call.purpose == "reply"]


def test_documents_are_searched_again_on_each_turn():
    chat, replayed = sent_one_by_one("openai:gpt-4o", "full", sample_documents())
    assert any(call.by_source["documents"] for call in chat.calls)
    assert [each.usage for each in replayed.calls] == [call.usage for call in chat.calls]


@pytest.mark.parametrize("model", MARKING)
def test_our_breakpoints_hit_although_documents_change_the_last_message(model):
    chat, replayed = sent_one_by_one(model, "full", sample_documents())
    assert [each.usage for each in replayed.calls] == [call.usage for call in chat.calls]
    # The last turn comes seconds after the one before, and more than the system prompt is read back.
    assert (
        chat.calls[-1].usage.cached
        > chat.calls[-1].by_source["system"] + chat.calls[-1].by_source["history"] / 2
    )


def test_with_only_its_own_breakpoint_openai_never_hits_behind_documents():
    messages = [words("system", 1200)]
    for _ in range(4):
        messages += [Message.of("user", "How long do refunds take?"), words("assistant", 20)]
    transcript = Transcript("", Conversation(messages), documents=sample_documents())
    replayed = Replayer(transcript, Assumptions(cache=False), "openai:gpt-6-luna").replay(
        parse_policy("full")
    )
    usages = [each.usage for each in replayed.calls]
    assert [usage.cached for usage in usages] == [0] * 4
    assert all(usage.cache_write > 1200 for usage in usages)


def test_a_replay_redacts_all_that_chat_does():
    mail = "ada.lovelace.byron@example.com"
    setup = Setup(
        guards=(GuardSetup("pii", "redact"),),
        documents=DocumentSetup(rules=f"Copy {mail} on refunds."),
        tools=ToolSetup(custom=(CustomTool(Tool("notify", f"Writes to {mail}.", "{}"), "Sent"),)),
        mock=MockSetup(words_per_second=0),
    )
    documents, typed = (Document("refunds.md", f"Refunds go to {mail}."),), Note("facts", f"Email: {mail}")
    chat = Store.in_memory().workspace().create(setup=setup, documents=documents)
    chat.save_note(typed)
    finish_turn(chat, f"Who handles refunds? I am {mail}.", Access())
    sent = chat.workspace.body(chat.calls[0].id)
    assert (sent.count(b"[EMAIL]"), mail.encode() in sent) == (5, False)

    transcript = Transcript("", chat.conversation, setup=setup, notes=(typed,), documents=documents)
    replayed = Replayer(transcript).replay(parse_policy("full"))
    assert encode(replayed.replayer.request(replayed.context(min(replayed.replies)))).body == sent


def usages(messages, **setup):
    return [each.usage for each in replayer(messages, **setup).replay(parse_policy("full")).calls]


def test_each_reply_is_a_call_and_so_is_the_ending_of_a_request():
    roles = ("assistant", "user", "user", "assistant", "assistant", "user")
    assert usages([words(role, 6) for role in roles]) == [Usage(33, output=6), Usage(43, output=6), Usage(63)]


@pytest.mark.parametrize(
    ("times", "cached"), [((None, None), 1920), ((0, 300), 1920), ((0, 301), 0), ((9e8, None), 1920)]
)
def test_the_cache_ages_by_the_transcripts_own_times(times, cached):
    messages = [words("user", 2000, at=times[0]), words("assistant", 5), words("user", 5, at=times[1])]
    assert usages(messages)[1].cached == cached


def test_anthropics_cache_is_on_unless_turned_off():
    transcript = Transcript("", Conversation([words("user", 2000), words("assistant", 5)] * 2))
    for cache, caches in ((None, True), (False, False)):
        on_claude = Replayer(transcript, Assumptions(cache=cache), "anthropic:claude-sonnet-5-5")
        assert bool(on_claude.replay(parse_policy("full")).calls[1].usage.cached) == caches


def test_a_transcripts_unanswered_ending_is_not_billed_but_has_to_fit():
    messages = Conversation([words("user", 6), words("assistant", 86), words("user", 6)])
    setup = Setup("openai:gpt-4o", window=150, reply_limit=100)
    replayed = Replayer(Transcript("", messages, setup=setup)).replay(parse_policy("full"), check=True)
    assert (replayed.ledger.usage, replayed.overflows) == (Usage(13, output=86), [3])
    assert "no call is counted" in replayed.ledger.notices[0].text


def test_a_request_that_overflows_is_marked_and_still_billed():
    messages = [words("user", 6), words("assistant", 86), words("user", 6)]
    replayed = replayer(messages, window=150, reply_limit=100).replay(parse_policy("full"))
    assert replayed.overflows == [3]
    assert replayed.calls[1].cost == 113 * D("2.5") / 10**6


@pytest.mark.parametrize("policy", ["full", "tokens:300"])
def test_a_replayed_request_is_a_few_ranges_however_long_the_history(policy):
    messages = [Message.of(role, f"Line {n}") for n in range(200) for role in ("user", "assistant")]
    played = replayer([words("system", 5), *messages]).replay(parse_policy(policy))
    assert len(played.context(max(played.replies)).items) <= 3

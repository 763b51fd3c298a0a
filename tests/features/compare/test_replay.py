from decimal import Decimal as D

import pytest

from playground.core.billing import Usage
from playground.core.conversation import Conversation
from playground.core.document import Document
from playground.core.message import Message
from playground.core.note import Note
from playground.core.request import Tool
from playground.core.setup import CustomTool, DocumentSetup, GuardSetup, MockSetup, Setup, ToolSetup
from playground.engine import Access, finish_turn
from playground.features.compare.meter import charges_for
from playground.features.compare.replay import replay
from playground.features.compare.scenario import Scenario
from playground.memory import OPTIONS, PRESETS, Policy, parse_policy
from playground.store import Store
from playground.tools import sample_documents
from playground.transcripts import Transcript
from playground.wire import encode
from tests.features.compare.talks import scenario, words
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
    return chat, replay(Scenario.of(transcript), parse_policy(policy))


@pytest.mark.parametrize(("model", "policy"), CASES)
def test_a_replay_equals_sending_the_turns_one_by_one(model, policy, monkeypatch):
    for module in ("engine.embeddings", "memory.relevance"):
        monkeypatch.setattr(f"playground.{module}.local_embedder", LetterEmbedder)
    chat, replayed = sent_one_by_one(model, policy)
    charged = [(each.call.purpose, each.usage, each.cost) for each in charges_for(replayed)]
    assert charged == [(call.purpose, call.usage, call.cost) for call in chat.calls]
    assert any(message.role == "tool" for message in chat.conversation)
    assert any(call.usage.cached for call in chat.calls)
    makes_notes = replayed.policy.summarises or replayed.policy.keeps_facts
    assert any(call.purpose != "reply" for call in chat.calls) == makes_notes
    bodies = [encode(replayed.scenario.request(replayed.context(call))).body for call in replayed.replies]
    assert bodies == [chat.workspace.body(call.id) for call in chat.calls if call.purpose == "reply"]


def test_documents_are_searched_again_on_each_turn():
    chat, replayed = sent_one_by_one("openai:gpt-4o", "full", sample_documents())
    assert any(call.by_source["documents"] for call in chat.calls)
    assert [each.usage for each in charges_for(replayed)] == [call.usage for call in chat.calls]


@pytest.mark.parametrize("model", MARKING)
def test_our_breakpoints_hit_although_documents_change_the_last_message(model):
    chat, replayed = sent_one_by_one(model, "full", sample_documents())
    assert [each.usage for each in charges_for(replayed)] == [call.usage for call in chat.calls]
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
    replayed = replay(Scenario.of(transcript, "openai:gpt-6-luna", cache_control=False), parse_policy("full"))
    usages = [each.usage for each in charges_for(replayed)]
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
    replayed = replay(Scenario.of(transcript), parse_policy("full"))
    assert encode(replayed.scenario.request(replayed.context(replayed.replies[0]))).body == sent


def usages(messages, **setup):
    return [each.usage for each in charges_for(replay(scenario(messages, **setup), parse_policy("full")))]


def test_each_reply_is_a_call_and_so_is_an_unanswered_ending():
    roles = ("assistant", "user", "user", "assistant", "assistant", "user")
    assert usages([words(role, 6) for role in roles]) == [Usage(33, output=6), Usage(43, output=6), Usage(63)]


@pytest.mark.parametrize(
    ("times", "cached"), [((None, None), 1920), ((0, 300), 1920), ((0, 301), 0), ((9e8, None), 1920)]
)
def test_the_cache_ages_by_the_transcripts_own_times(times, cached):
    messages = [words("user", 2000, at=times[0]), words("assistant", 5), words("user", 5, at=times[1])]
    assert usages(messages)[1].cached == cached


def test_anthropics_cache_is_on_unless_turned_off():
    transcript = Transcript("", Conversation([words("user", 2000), words("assistant", 5), words("user", 5)]))
    for options, caches in (({}, True), ({"cache_control": False}, False)):
        on_claude = Scenario.of(transcript, "anthropic:claude-sonnet-5-5", **options)
        assert bool(charges_for(replay(on_claude, parse_policy("full")))[1].usage.cached) == caches


def test_a_request_that_overflows_is_marked_and_still_billed():
    messages = [words("user", 6), words("assistant", 86), words("user", 6)]
    charges = charges_for(replay(scenario(messages, window=150, reply_limit=100), parse_policy("full")))
    assert [each.call.fits for each in charges] == [True, False]
    assert charges[1].cost == 113 * D("2.5") / 10**6


@pytest.mark.parametrize("policy", ["full", "tokens:300"])
def test_a_call_is_kept_as_a_few_ranges_however_long_the_history(policy):
    messages = [Message.of(role, f"Line {n}") for n in range(200) for role in ("user", "assistant")]
    played = replay(scenario([words("system", 5), *messages]), parse_policy(policy))
    assert max(len(call.runs) for call in played.calls) <= 2

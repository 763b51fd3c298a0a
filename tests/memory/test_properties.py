"""What holds for every policy and option, on any conversation, whatever the summariser replies."""

import json
import random
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given as for_any
from hypothesis import settings
from hypothesis import strategies as st

from playground.core.conversation import Conversation
from playground.core.message import Message, Text
from playground.core.model import Model
from playground.core.note import Note
from playground.core.request import Parameters, Request, Tool
from playground.memory import PRESETS, AssemblyInputs, assemble, parse_policy, runs_of
from playground.memory.policy import MASKING
from playground.text.framing import frame, quote, unframe
from playground.tokens import count_request, counter_for
from playground.wire import encode
from tests.memory.making import WordCounter, call, result, with_notes
from tests.talk import assistant, system, user
from tests.text.search.letters import LetterEmbedder

MODEL = Model.parse("openai:gpt-4o")
VOCABULARY = [*(f"topic{n}" for n in range(40)), "the", "a.", "北京大学", "/api", "\n", "</summary>", "why?"]
seeds = st.integers(0, 2**32)
every_preset = pytest.mark.parametrize("name", PRESETS)
many = settings(max_examples=20)


def words(dice, most=25):
    return " ".join(["so", *dice.choices(VOCABULARY, k=dice.randint(0, most))])


def tidy_messages(dice):
    """As a chat application makes them: alternating, every call answered, ending on what needs a reply."""
    messages = [system(words(dice, 8))] * dice.randint(0, 1)
    turns = dice.randint(1, dice.choice((3, 20)))
    for turn in range(turns):
        messages.append(user(words(dice)))
        for round_ in range(dice.choice((0, 0, 0, 1, 2) if turns > 3 else (0, 2, 6, 25))):
            ids = [f"c{turn}_{round_}_{n}" for n in range(dice.randint(1, 2))]
            messages += [call(*ids), *(result(each, words(dice, 60)) for each in ids)]
        messages.append(assistant(words(dice)))
    return messages[:-1]


def messy_messages(dice):
    """As people leave them: pinned, switched off, deleted, moved, and with system messages anywhere."""
    messages = tidy_messages(dice)
    for _ in range(dice.randint(0, 8)):
        if not messages:
            break
        at = dice.randrange(len(messages))
        match dice.randrange(7):
            case 0 | 1:
                messages[at] = replace(messages[at], pinned=True)
            case 2:
                messages[at] = replace(messages[at], enabled=False)
            case 3:
                del messages[at]
            case 4:
                messages.insert(dice.randint(0, len(messages)), messages.pop(at))
            case 5:
                role = dice.choice(("system", "developer", "assistant", "user"))
                messages.insert(dice.choice((0, at, len(messages))), Message(role, (Text(words(dice, 5)),)))
            case 6:
                messages = messages[: dice.randint(at, len(messages))]
    return messages


def any_policy(dice, name, without=()):
    preset = PRESETS[name]
    size = {"tokens": dice.choice((40, 150, 300, 500, 900)), "messages": dice.randint(0, 14), None: 0}[
        preset.unit
    ]
    pieces = [f"{name}:{size}" if preset.unit and (preset.default_size or dice.random() < 0.7) else name]
    for option in preset.options:
        if option in without or dice.random() > 0.3:
            continue
        if option in ("first", "keep", "batch"):
            pieces.append(f"{option}={dice.randint(1, 3)}")
        elif option in ("cap", "spare"):
            pieces.append(dice.choice(("cap=5", "cap=30") if option == "cap" else ("spare=look", "spare=x")))
        elif option != "step":
            pieces.append(option)
        elif size > 1:
            pieces.append(f"step={dice.randint(1, size // 2)}")
    return ",".join(pieces)


def any_given(dice, roles_off=()):
    return AssemblyInputs(
        dice.choice(
            (WordCounter(), counter_for(MODEL), counter_for(Model.parse("anthropic:claude-sonnet-4-5")))
        ),
        tools=dice.choice(((), (), (Tool("look", "Looks."),))),
        notes=dice.choice(((), (), (Note("facts", "We use Vue 3."),))),
        roles_off=roles_off,
        rules=dice.choice(("", "", "Obey the rules.")),
        documents=dice.choice(("", "", frame("documents", words(dice)))),
        summary_window=dice.choice((None, None, 400)),
        embedder=LetterEmbedder(),
    )


def case(seed, name, tidy=False, without=()):
    dice = random.Random(seed)
    conversation = Conversation(tidy_messages(dice) if tidy else messy_messages(dice))
    policy = any_policy(dice, name, without)
    roles_off = (
        () if tidy else dice.choice(((), (), (), (), ("assistant",), ("tool",), ("system",), ("user",)))
    )
    length = dice.choice((5, 30, 900))
    given = with_notes(conversation, policy, any_given(dice, roles_off), lambda job: words(dice, length))
    policy = parse_policy(policy)
    return conversation, policy, given, assemble(conversation, policy, given)


def positions(context):
    return [at for item in context.items for at in range(item.start, item.stop)]


@every_preset
@many
@for_any(seeds)
def test_the_count_is_that_of_what_is_sent_and_within_budget(name, seed):
    conversation, policy, given, context = case(seed, name)
    messages = context.messages()
    assert context.tokens == count_request(Request(MODEL, messages, given.tools), given.counter)
    assert min(context.by_source.values()) >= 0
    assert context.awaits == ()
    if messages:
        assert context.exact == (not given.tools and all(map(given.counter.is_exact, messages)))

    runs = runs_of(context, given.counter)
    keys = [key[0] for run in runs for key in run.keys[run.start : run.stop]]
    assert keys == [given.tools] * bool(given.tools) + [message.digest for message in messages]
    assert (
        sum(run.totals[run.stop] - run.totals[run.start] for run in runs) + given.counter.priming
        == context.tokens
    )

    if policy.budget is None or context.tokens <= policy.budget:
        assert not context.over_budget
    else:
        assert f"{context.tokens - policy.budget:,} over" in context.over_budget
        typed = [note for note in context.notes if note.upto == 0]
        least = assemble(conversation, parse_policy(f"latest,cap={policy.cap}"), replace(given, notes=typed))
        assert positions(context) == positions(least)
        assert abs(context.tokens - least.tokens) <= 2


@every_preset
@many
@for_any(seeds)
def test_order_pins_and_the_last_message_are_kept_and_every_fate_is_told(name, seed):
    conversation, policy, given, context = case(seed, name)
    kept = positions(context)
    on = [
        at
        for at, message in enumerate(conversation)
        if message.enabled and message.role not in given.roles_off
    ]
    assert kept == sorted(set(kept))
    assert set(on[-1:]) <= set(kept) <= set(on)
    for at in on:
        message = conversation[at]
        if message.is_instruction or (message.pinned and message.role != "tool" and not message.tool_calls):
            assert at in kept

    assert [at for span in context.spans for at in range(span.start, span.stop)] == list(
        range(len(conversation))
    )
    text = "\n".join(message.text for message in context.messages())
    for at, message in enumerate(conversation):
        span = context.span_of(at)
        assert span.why
        assert (span.fate == "off") == (at not in on)
        if span.fate == "retrieved" and policy.step:
            assert policy.cap or quote(message).replace("</summary>", "&lt;/summary>") in text
        else:
            assert span.sent == (at in kept)
        if span.fate == "summarised":
            assert any(note.kind == "summary" and note.upto > at for note in context.notes)
            assert context.by_source["summary"] > 0


@every_preset
@many
@for_any(seeds)
def test_no_tool_call_is_apart_from_its_result_before_the_current_turn(name, seed):
    conversation, _, _, context = case(seed, name)
    messages = [conversation[at] for at in positions(context)]
    current = max((at for at, message in enumerate(messages) if message.role == "user"), default=0)
    waiting = []
    for message in messages[: current + 1] if current else ():
        if message.role == "tool":
            waiting.remove(message.tool_result.call_id)
        else:
            assert waiting == []
            waiting = [each.id for each in message.tool_calls]


@every_preset
@many
@for_any(seeds)
def test_an_earlier_length_or_a_branch_gives_what_a_fresh_conversation_gives(name, seed):
    conversation, policy, given, _ = case(seed, name)
    before, dice = list(conversation), random.Random(seed)
    for length in dice.sample(range(len(before) + 1), min(3, len(before))):
        earlier = conversation.upto(length)
        for version in (earlier, earlier.append(user(words(dice)))):
            assert assemble(version, policy, given) == assemble(Conversation(version), policy, given)
    assert all(a is b for a, b in zip(conversation, before, strict=True))


@every_preset
@many
@for_any(seeds)
def test_the_budget_is_well_used(name, seed):
    conversation, policy, given, context = case(seed, name, tidy=True, without=("facts", "first", *MASKING))
    if policy.budget is None or policy.preset.clears or context.over_budget:
        return
    typed = [note for note in given.notes if note.upto == 0]
    everything = assemble(conversation, parse_policy("full"), replace(given, notes=typed))
    if everything.tokens <= policy.budget:
        assert context.messages() == everything.messages()
        return
    starts = [at for at, message in enumerate(conversation) if message.role == "user"]
    turns = [sum(map(given.counter.message, conversation[a:b])) for a, b in pairwise(starts)]
    turns += [sum(map(given.counter.message, conversation[at : at + 3])) for at in range(len(conversation))]
    unused = (
        max(turns) + 12 + (policy.step or policy.summarises * policy.budget // 4) * (1 + policy.summarises)
    )
    assert context.tokens >= policy.budget - unused - policy.summarises * max(32, policy.budget // 5)


@every_preset
@many
@for_any(seeds)
def test_each_protocols_role_rules_are_met_with_nothing_to_repair(name, seed):
    conversation, policy, given, context = case(seed, name, tidy=True)
    messages = context.messages()
    roles = [message.role for message in messages if message.role != "system"]
    assert "system" not in [message.role for message in messages[1:]]
    assert roles[0] == "user"
    assert all(a != b or a == "tool" for a, b in pairwise(roles))
    new = next(message for message in reversed(conversation) if message.role == "user")
    assert unframe(next(m for m in reversed(messages) if m.role == "user").text)[1] == new.text.strip()
    if policy.preset.unit == "messages" and not policy.first:
        assert len(roles) <= max(policy.size, 1 if conversation[-1].role == "user" else 4)

    for model, key in (("anthropic:claude-sonnet-4-5", "messages"), ("gemini:gemini-2.5-flash", "contents")):
        body = json.loads(encode(Request(Model.parse(model), messages, given.tools)).body)
        speakers = [entry["role"] for entry in body[key]]
        assert speakers[0] == speakers[-1] == "user"
        assert all(a != b for a, b in pairwise(speakers))


def a_long_turn(dice):
    messages = [system("Be brief."), *tidy_messages(dice)[1:][: dice.choice((0, 0, 999))]]
    messages = messages if len(messages) > 1 and messages[1].role == "user" else messages[:1]
    messages += [assistant("Done.")] * (len(messages) > 1) + [user("Find why the build fails.")]
    for round_ in range(dice.randint(20, 60)):
        ids = [f"long{round_}_{n}" for n in range(dice.randint(1, 2))]
        messages += [call(*ids), *(result(each, words(dice, 60)) for each in ids)]
    return Conversation(messages)


@every_preset
@settings(max_examples=10)
@for_any(seeds)
def test_a_long_turn_holds_its_size_keeps_its_task_and_is_valid_on_every_protocol(name, seed):
    dice, preset = random.Random(seed), PRESETS[name]
    conversation, policy = a_long_turn(dice), parse_policy(any_policy(dice, name, without=("step", "first")))
    policy = replace(policy, size={"tokens": 900, "messages": 9, None: None}[preset.unit])
    given = with_notes(
        conversation, str(policy), AssemblyInputs(counter_for(MODEL), embedder=LetterEmbedder())
    )
    context = assemble(conversation, policy, given)
    messages = context.messages()

    assert count_request(Request(MODEL, messages), given.counter) <= (policy.budget or 10**9)
    assert preset.unit != "messages" or len(messages) - 1 <= 9
    assert any(each.role == "user" and each.text.endswith("Find why the build fails.") for each in messages)
    assert messages[-1].tool_result.call_id == conversation[-1].tool_result.call_id
    assert policy.cap or messages[-1] == conversation[-1]
    called = [each.id for message in messages for each in message.tool_calls]
    assert called == [message.tool_result.call_id for message in messages if message.role == "tool"]
    for model in (
        "openai:gpt-4o",
        "openai-responses:gpt-4o",
        "anthropic:claude-sonnet-4-5",
        "gemini:gemini-2.5-flash",
    ):
        changes = encode(
            Request(Model.parse(model), messages, (Tool("look"),), Parameters(reply_limit=100))
        ).changes
        assert [change for change in changes if change.kind != "routine"] == []

"""Cutting and masking inside one long turn."""

import json
from collections import Counter
from dataclasses import replace
from itertools import pairwise

import pytest

from benchmarks.agent import load, measure, with_needs
from playground.core.conversation import Conversation
from playground.core.media import Media
from playground.core.message import Message, Text, ToolCall, ToolResult
from playground.core.model import Model
from playground.memory import AssemblyInputs
from playground.tokens import counter_for
from playground.transcripts import read_transcripts
from tests.memory.making import context_of, sent, with_notes
from tests.needs import SAMPLES
from tests.talk import assistant, system, user

with_samples = pytest.mark.skipif(not SAMPLES.exists(), reason="needs the recordings in ../shared/samples")
REAL = AssemblyInputs(counter_for(Model.parse("openai:gpt-4o")))
LOG = "the step ran and all was well with it\n" * 50
SOURCE = "".join(f"    total = total + price_of(basket, {number})\n" for number in range(50))


def step(number, output=LOG, tool="run", **arguments):
    call = ToolCall(f"c{number}", tool, json.dumps(arguments or {"step": number}))
    return [Message("assistant", (call,)), Message("tool", (ToolResult(call.id, output, tool),))]


def loop(*steps):
    return [system("Be brief."), user("Fix the build."), *(each for pair in steps for each in pair)]


def steps(count, first=0):
    return [step(number) for number in range(first, first + count)]


def whole_results(messages, policy):
    context = context_of(messages, policy, REAL)
    results = [at for at, message in enumerate(messages) if message.role == "tool"]
    return [number for number, at in enumerate(results) if context.span_of(at).fate == "whole"]


def test_a_window_keeps_the_task_and_the_latest_whole_rounds():
    assert sent(context_of(loop(*steps(10)), "window:6")) == [1, 2, 19, 20, 21, 22]


def test_keep_spares_the_last_results():
    assert whole_results(loop(*steps(10)), "full,keep=2") == [8, 9]


def test_batches_move_the_edge_of_the_mask_only_now_and_then():
    edges = [whole_results(loop(*steps(count)), "full,keep=2,batch=4")[0] for count in range(1, 12)]
    assert edges == [0] * 5 + [4] * 4 + [8] * 2


@pytest.mark.parametrize("policy", ["full,keep=1,spare=Plan", "agent,spare=plan+other"])
def test_a_spared_tool_is_never_masked(policy):
    whole = whole_results(loop(*steps(6), step(6, tool="plan"), *steps(40, 7)), policy)
    assert [number for number in whole if number < 20] == [6]


def test_a_cap_sends_the_head_and_tail_of_even_the_newest_result_with_a_marker():
    context = context_of(loop(step(0, f"START\n{LOG * 20}END")), "tokens:300,cap=200", REAL)
    text = context.messages()[-1].text
    assert text.startswith("START") and text.endswith("END") and "characters removed from the middle" in text
    assert 150 < context.tokens <= 300
    assert context.span_of(3).fate == "masked"


def test_images_of_earlier_turns_are_masked_and_the_new_one_is_not():
    image = Message("user", (Text("See."), Media("image", address="https://example.com/a.png")))
    messages = context_of([image, assistant("Yes."), replace(image)], "full,images", REAL).messages()
    assert [len(each.media) for each in messages] == [0, 0, 1]


def test_agent_leaves_a_short_run_alone():
    messages = loop(*steps(3))
    assert context_of(messages, "agent", REAL).messages() == tuple(messages)


def test_agent_names_what_a_cleared_result_first_brought_up():
    messages = loop(step(0, f"{LOG}Booking ZFA04Y is confirmed."), *steps(40, 1))
    placeholder = context_of(messages, "agent", REAL).messages()[3].text
    assert "ZFA04Y" in placeholder
    assert len(placeholder) < 60


def test_agent_clears_seldom_so_that_most_requests_extend_the_one_before():
    conversation = Conversation(loop(*steps(100)))
    requests = [context_of(conversation.upto(n), "agent", REAL) for n in range(4, 203, 2)]
    pairs = pairwise(requests)
    breaks = sum(new.messages()[: len(old.messages())] != old.messages() for old, new in pairs)
    assert 3 <= breaks <= 15
    assert requests[-1].tokens < context_of(conversation, "full", REAL).tokens / 4


def test_agent_keeps_what_is_still_being_copied_from():
    def run(line):
        edits = [step(n, tool="edit", old=line.format(n)) for n in range(1, 40)]
        return whole_results(loop(step(0, SOURCE, "read"), *edits), "agent")

    assert 0 in run("total = total + price_of(basket, {})")
    assert 0 not in run("something else altogether, number {}")


def test_agent_clears_a_result_sooner_once_the_same_call_has_replaced_it():
    def run(path):
        first, again = step(0, SOURCE * 3, "read", path="a.py"), step(1, "empty", "read", path=path)
        edits = [step(n, "ok", "edit", old=f"total = total + price_of(basket, {n})") for n in range(2, 10)]
        return whole_results(loop(first, again, *edits), "agent")

    assert 0 in run("b.py")
    assert 0 not in run("a.py")


def test_agent_with_a_size_holds_it():
    conversation = Conversation(loop(*steps(200)))
    assert max(context_of(conversation.upto(n), "agent:2500", REAL).tokens for n in range(4, 403, 2)) <= 2500


@with_samples
def test_on_eleven_real_coding_runs_agent_keeps_95_percent_of_calls_intact_at_74_percent_of_the_bill():
    patterns = (
        "runs/claude-code/*.jsonl",
        "runs/mini-swe-agent/*__*",
        "more-runs/pi-*",
        "more-runs/messages-*",
    )
    runs = [with_needs(load(path)) for pattern in patterns for path in SAMPLES.glob(pattern)]
    full, agent = ([measure(run, policy) for run in runs] for policy in ("full", "agent"))
    whole, own = sum(full, Counter()), sum(agent, Counter())
    assert len(runs) == 11 and whole["intact"] == whole["calls"] > 1000
    assert own["intact"] >= 0.95 * own["calls"]
    assert own["cost"] <= 0.74 * whole["cost"]
    assert all(ours["cost"] <= 1.05 * theirs["cost"] for ours, theirs in zip(agent, full, strict=True))


@with_samples
def test_a_real_long_turn_is_held_to_its_budget():
    messages = read_transcripts((SAMPLES / "faults/long-turn.json").read_bytes()).pick().conversation
    given = with_notes(messages, "summary:800,mask", REAL)
    assert context_of(messages, "summary:800,mask", given).tokens <= 800

"""Every page, report and command gives the same calls, tokens and cost for the same input."""

import json
import random

import pytest

from playground.analysis.ledger import Ledger
from playground.analysis.replay import Replayer
from playground.core.billing import dollars
from playground.core.conversation import Conversation
from playground.core.errors import InputError
from playground.core.model import Model
from playground.core.note import Note
from playground.core.setup import MockSetup, Setup, ToolSetup
from playground.engine import Access, finish_turn
from playground.features.chat.growth import table
from playground.features.chat.report import chat_report
from playground.features.compare.comparison import Comparison
from playground.features.costs.forecast import Forecast, Replayed
from playground.features.traces.analysis import analyse
from playground.features.traces.report import trace_report
from playground.pricing import facts_for
from playground.store import Store
from playground.transcripts import Transcript, read_files
from tests.cli.running import run
from tests.features.compare.talks import words
from tests.needs import SAMPLES

MODELS = (
    "openai:gpt-4o",
    "openai-responses:gpt-6-luna",
    "anthropic:claude-sonnet-5-5",
    "gemini:gemini-2.5-flash",
)
POLICIES = ("full", "latest", "window:4", "tokens:1900", "summary:2600", "full,facts", "full,mask")
FILES = [
    pytest.param(path, id=str(path.relative_to(SAMPLES)))
    for path in sorted(SAMPLES.rglob("*"))
    if path.is_file()
] or [pytest.param(None, marks=pytest.mark.skip("The outside samples are absent."))]


def totals(ledger):
    return len(ledger.calls), ledger.usage, ledger.cost


def baseline(transcripts):
    return Comparison(list(map(Replayer, transcripts)), [()] * len(transcripts)).baseline()


def forecast(transcript):
    setup = Replayer(transcript).setup
    facts = facts_for(Model.parse(setup.model))
    caches = setup.cache_control or not (facts.cache and facts.cache.opt_in)
    return Forecast(Replayed(transcript, policy=setup.policy, prompt_cache=caches), facts).projection()


def printed(row):
    return [row[key] for key in ("calls", "input_tokens", "cached_tokens", "output_tokens", "cost_usd")]


def as_printed(ledger):
    usage, cost = ledger.usage, ledger.known_cost
    return pytest.approx([len(ledger.calls), usage.input, usage.cached, usage.output, cost and float(cost)])


@pytest.mark.parametrize("seed", range(24))
def test_what_chat_sent_is_what_every_other_place_shows(seed, tmp_path):
    chance = random.Random(seed)
    setup = Setup(
        MODELS[seed % len(MODELS)],
        chance.choice(POLICIES),
        cache_control=chance.random() < 0.5,
        tools=ToolSetup(("calculator",) if chance.random() < 0.5 else ()),
        mock=MockSetup(words_per_second=0),
    )
    workspace = Store.in_memory().workspace()
    notes = [Note("facts", "- We use Vue 3.\n" * chance.randint(1, 9))] if seed % 3 else []
    chat = workspace.create(
        Conversation([words("system", chance.randint(1, 1400))]), setup=setup, notes=notes
    )
    access = Access()
    for turn in range(chance.randint(1, 7)):
        text = chance.choice(
            ["What is 6 * 7?", f"My pet {turn} is a cat." + " It naps." * chance.randint(0, 90)]
        )
        assert finish_turn(chat, text, access).outcome == "complete"
    sent, transcript = Ledger(chat.calls), Transcript.of_chat(chat)
    (path := tmp_path / "export.json").write_bytes(workspace.export([chat.id]))

    assert table(sent)["total per 1,000 conversations (USD)"].iloc[-1] == pytest.approx(
        float(1000 * sent.cost)
    )
    assert totals(analyse(read_files([path])).ledger) == totals(sent)
    assert totals(baseline([transcript]).ledger) == totals(sent)
    assert (forecast(transcript).usage, forecast(transcript).cost) == (sent.usage, sent.cost)
    assert f"{sent.usage.input:,} tokens in, at a cost of {dollars(sent.cost)}" in chat_report(chat).headline
    assert printed(json.loads(run("trace", path, "--json").stdout)) == as_printed(sent)
    (row,) = json.loads(run("compare", path, "--policy", setup.policy, "--json").stdout)["policies"]
    assert printed(row) == as_printed(sent)


@pytest.mark.journey
@pytest.mark.parametrize("path", FILES)
def test_a_sample_has_one_bill(path):
    try:
        analysis = analyse(imported := read_files([path]))
    except InputError:
        assert (run("trace", path).exit_code, run("compare", path).exit_code) == (2, 2)
        return
    if not any(message.role == "user" for each in imported.transcripts for message in each.conversation):
        assert "no user message" in run("compare", path).stderr
        return
    ledger, compared = analysis.ledger, baseline(imported.transcripts)
    assert totals(compared.ledger) == totals(ledger)
    assert printed(json.loads(run("trace", path, "--json").stdout)) == as_printed(ledger)
    if ledger.known_cost:
        assert dollars(ledger.known_cost) in trace_report("", analysis, []).headline
    if recorded := [call for call in imported.calls if call.cost_reported]:
        assert sum(call.cost for call in compared.ledger.calls if call.cost_reported) == Ledger(recorded).cost
    first = imported.transcripts[0]
    if not first.calls and any(each.role == "assistant" for each in first.conversation[1:]):
        own = baseline([first]).ledger
        assert (forecast(first).usage, forecast(first).cost) == (own.usage, own.cost)


@pytest.mark.journey
@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("runs/tau-bench/airline-0-24.json", ("--model", "anthropic:claude-sonnet-5-5")),
        ("runs/swe-agent/pydicom-1458.traj", ()),
        ("more-faults/unanswered.txt", ()),
    ],
)
def test_the_two_commands_give_one_bill(samples, name, flags):
    traced = json.loads(run("trace", samples / name, *flags, "--json").stdout)
    compared = json.loads(run("compare", samples / name, *flags, "--json").stdout)
    rows = {row["policy"]: row for row in compared["policies"]}
    assert printed(rows.get("as recorded") or rows["full"]) == pytest.approx(printed(traced))


def test_results_with_no_id_are_trimmed_by_a_policy(tmp_path):
    messages = [{"role": "user", "content": "Read them all."}]
    for number in range(9):
        call = {"id": f"c{number}", "type": "function", "function": {"name": "read", "arguments": "{}"}}
        messages += [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "content": "cat " * 400}]
    (path := tmp_path / "run.json").write_text(json.dumps(messages))
    counted = json.loads(run("count", path, "--policy", "tokens:1000", "--json").stdout)
    assert 400 < counted["input_tokens"] <= 1000

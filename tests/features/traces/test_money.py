import json
import random
from decimal import Decimal as D

import pytest

from playground.analysis.assumptions import Assumptions
from playground.analysis.recorded import price_recorded
from playground.features.traces.analysis import analyse
from playground.features.traces.report import headline
from playground.tokens import vocabulary
from playground.transcripts import read_files, read_requests
from tests.features.traces.logs import analysed, bot, record, said, tool, tool_round, words


def item(analysis, opening):
    (match,) = [each for each in analysis.items if each.label.startswith(opening)]
    return match


def test_an_item_pays_for_each_resending_at_that_calls_price():
    # gpt-4o adds 4 tokens to a message and 3 to a request.
    system, first = said("system", words(1996)), said("user", words(996, "pear"))
    reply, second = said("assistant", words(96, "car")), said("user", words(96, "dog"))
    analysis = analysed(
        [
            record([system, first], reply, (3003, 0, 96)),
            record([system, first, reply, second], "Yes.", (3203, 2500, 2)),
        ]
    )
    assert analysis.ledger.cost == D(3003 * 10 + 96 * 40 + 703 * 10 + 2500 * 1 + 2 * 40) / 10**6
    expected = {
        "System": (2, 2000 * 10 + 2000 * 1),
        "User: pear": (2, 1000 * 10 + 500 * 1 + 500 * 10),
        "Reply: car": (1, 96 * 40 + 100 * 10),
        "User: dog": (1, 100 * 10),
    }
    for opening, (sent, millionths) in expected.items():
        found = item(analysis, opening)
        assert (found.sent, float(found.cost) * 1e6) == (sent, pytest.approx(millionths, rel=0.003))
    assert [each.label[:6] for each in analysis.items[:2]] == ["System", "User: "]


def test_a_tool_is_split_into_its_definition_calls_and_results():
    asked, (call, result) = said("user", "Read it."), tool_round(1, "read", words(500))
    tools = [tool("read")]
    analysis = analysed([record([asked], call, tools=tools), record([asked, call, result], tools=tools)])
    assert analysis.items[0].label == "Result of read(a.txt)"
    assert list(analysis.by_tool["read"]) == ["tool results", "tool definitions", "tool calls"]


@pytest.mark.parametrize("seed", range(25))
def test_items_add_up_to_the_total_before_any_rounding(seed):
    chance, history, records = random.Random(seed), [], []
    for turn in range(chance.randint(1, 12)):
        history += [said("user", f"{turn} " + words(chance.randint(1, 300)))]
        history += tool_round(turn, "read", words(chance.randint(0, 99))) * (chance.random() < 0.4)
        del history[: chance.choice([0, 0, 0, 1])]
        billed = chance.randint(1, 5000)
        usage = chance.choice([None, (billed, chance.randint(0, billed), chance.randint(0, 50))])
        system = said("system", f"Rules {chance.randint(0, 1)}.")
        records.append(record([system, *history], f"Reply {turn}.", usage, tools=[tool("read")][: seed % 2]))
        history.append(said("assistant", f"Reply {turn}."))
    analysis = analysed(records)
    assert sum(each.cost for each in analysis.items) == analysis.ledger.cost
    assert (
        sum(each.tokens for each in analysis.items)
        == analysis.ledger.usage.input + analysis.ledger.usage.output
    )
    entries = analysis.itemiser.entries.values()
    assert sum(each.cost for each in entries) == pytest.approx(float(analysis.ledger.cost))
    assert sum(each.tokens for each in entries) == pytest.approx(
        analysis.ledger.usage.input + analysis.ledger.usage.output
    )
    assert all(sum(call.call.by_source.values()) == call.usage.input for call in analysis.calls)


def agent_log(scale, hidden):
    """A list of messages with usage on each reply, billed for text that it does not show."""
    messages, logged = [], 3
    for turn in range(8):
        messages.append(said("user", f"{turn} " + words(295)))
        logged += 300
        usage = {"prompt_tokens": round(hidden + scale * logged), "completion_tokens": 96}
        response = {"model": "my-own-model", "usage": usage}
        messages.append(said("assistant", words(96, "car")) | {"extra": {"response": response}})
        logged += 100
    return read_files([("run.json", json.dumps({"messages": messages}).encode())])


def test_the_fit_tells_another_tokenizer_from_text_that_is_not_in_the_log():
    analysis = analyse(agent_log(1.25, 5000))
    _, fit, _ = price_recorded(analysis.transcripts[0], Assumptions())
    assert (fit.scale, fit.overhead) == (pytest.approx(1.25, abs=0.01), pytest.approx(5000, abs=20))
    assert item(analysis, "Not in the log").tokens == pytest.approx(8 * 5000, rel=0.005)
    assert "not in the log" not in analyse(agent_log(1.25, 0)).by_source


def test_an_unknown_price_is_unknown_until_a_model_stands_in():
    trace = agent_log(1, 0)
    analysis = analyse(trace)
    assert analysis.ledger.cost is None
    assert {each.cost for each in analysis.items} == {None}
    assert "my-own-model has no known price" in " ".join(analysis.notices)
    assert (
        analyse(trace, Assumptions("openai:gpt-4o")).ledger.cost
        == (analysis.ledger.usage.input * D("2.5") + 8 * 96 * 10) / 10**6
    )


def test_a_total_that_leaves_out_an_unpriced_call_is_a_lower_bound():
    records = [record([said("user", name)], usage=(9, 0, 1), model=name) for name in ("gpt-4o", "mine")]
    assert headline(analysed(records)).startswith("2 calls cost at least $0.00013.")


def test_rates_are_read_from_recorded_costs():
    records, usages = bot(), [(20, 0, 9), (45, 10, 12), (70, 40, 8), (95, 50, 14)]
    for line, (billed, cached, output) in zip(records, usages, strict=True):
        line["response"] = record([], line["response"]["choices"][0]["message"], (billed, cached, output))[
            "response"
        ]
        line["response"]["usage"]["cost"] = ((billed - cached) * 7 + cached * 2 + output * 30) / 1e6
    rates = analyse(read_requests(records)).calls[0].facts.prices.rates
    assert (rates.input, rates.cached, rates.output) == (7, 2, 30)


def test_a_refused_call_costs_nothing_and_a_call_without_usage_is_an_estimate():
    refused = {"request": record([said("user", "Hi")])["request"], "status": 429, "error": "Slow down."}
    analysis = analysed([refused, record([said("user", "Hi")], usage=(8, 0, 2))])
    assert (analysis.ledger.usage.input, analysis.ledger.standing) == (8, "reported")
    assert analysed(bot()).ledger.standing == "estimated"


def test_text_that_is_resent_is_tokenised_once(monkeypatch):
    read, encode = [], vocabulary.encode
    monkeypatch.setattr(vocabulary, "encode", lambda text, name: read.append(text) or encode(text, name))
    monkeypatch.setattr(vocabulary, "REMEMBERED_COUNTS", 0)
    questions = [f"Question {number}: {words(50)}" for number in range(30)]
    assert analysed(bot(questions=questions)).items
    assert sorted(text for text in read if text.startswith("Question")) == sorted(questions)


def test_every_sample_gives_its_stated_totals(samples):
    for entry in json.loads((samples / "runs" / "index.json").read_text())["files"]:
        if entry["format"] in ("mcp-tools", "langsmith"):
            continue
        analysis = analyse(read_files([samples / "runs" / entry["file"]]))
        usage = analysis.ledger.usage
        ours = {"input_tokens": usage.input, "cached_tokens": usage.cached, "output_tokens": usage.output}
        ours |= {"calls": len(analysis.calls), "cost_usd": float(analysis.ledger.cost or 0)}
        stated = {key: entry["expected"][key] for key in ours if entry["expected"][key] is not None}
        assert {key: ours[key] for key in stated} == pytest.approx(stated), entry["file"]
        assert sum(each.cost or 0 for each in analysis.items) == (analysis.ledger.cost or 0)
        entries = analysis.itemiser.entries.values()
        assert sum(each.cost for each in entries) == pytest.approx(ours["cost_usd"])
        assert sum(each.tokens for each in entries) == pytest.approx(usage.input + usage.output)


def test_a_flat_fee_for_each_call_is_not_taken_for_free_input():
    records = bot()
    for number, line in enumerate(records, 1):
        line["response"]["usage"] = {"prompt_tokens": 100 * number, "completion_tokens": 20, "cost": 0.01}
    analysis = analyse(read_requests(records))
    assert analysis.ledger.cost == D("0.04")
    assert analysis.by_source["user messages"].cost > 0

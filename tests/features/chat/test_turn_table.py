from dataclasses import replace
from decimal import Decimal

import pytest

from playground.analysis.ledger import Ledger
from playground.engine import Access, finish_turn, start
from playground.features.chat.growth import table
from playground.features.chat.starters import examples
from tests.engine.scenes import Server, configure, new_chat


def test_real_and_mock_costs_have_running_totals_of_their_own():
    chat = new_chat()
    for access in (Server().access(), Access(), Server().access()):
        finish_turn(chat, "Hello", access)
    ledger = Ledger(chat.calls)
    assert ledger.running_costs == [Decimal("0.0035"), chat.calls[1].cost, Decimal("0.007")]
    assert table(ledger)["total per 1,000 conversations (USD)"].iloc[-1] == 7


def test_one_unknown_price_makes_the_total_unknown():
    chat = new_chat(model="compatible:x")
    finish_turn(chat, "Hello", Access())
    configure(chat, model="openai:gpt-4o")
    finish_turn(chat, "Hello", Access())
    ledger = Ledger(chat.calls)
    assert ([turn.cost is None for turn in ledger.turns], ledger.running_costs) == (
        [True, False],
        [None, None],
    )


@pytest.mark.parametrize(("number", "ending"), [(0, "knows"), (1, "forgot"), (2, "refused")])
def test_each_example_shows_what_it_promises(number, ending):
    example, access = examples()[number], Access()
    chat = new_chat(*example.conversation)
    chat.configure(replace(example.setup, mock=replace(example.setup.mock, words_per_second=0)))
    for text in example.says:
        if (turn := finish_turn(chat, text, access)).outcome != "complete":
            break
    assert len(chat.turns) >= 5
    assert ending == (
        "refused" if chat.calls[-1].fault == "overflow" else "knows" if "Ada" in turn.reply else "forgot"
    )


def test_the_tool_loop_grows_and_is_then_tamed():
    example = examples()[3]
    chat = new_chat(*example.conversation)
    chat.configure(replace(example.setup, mock=replace(example.setup.mock, words_per_second=0)))
    assert start(chat, Access(), example.says).done.wait(60)
    turns = Ledger(chat.calls).turns
    assert [(len(turn.calls), turn.reply.policy) for turn in turns] == [(6, "full")] * 4 + [(6, "agent")] * 2
    sizes = [turn.reply.usage.input for turn in turns]
    assert sizes[0] * 3 < sizes[3] > max(sizes[4:]) * 1.5
    assert turns[5].cost < turns[3].cost
    assert "Build 106 failed" in chat.turns[-1].reply

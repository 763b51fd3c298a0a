import csv
import io
from dataclasses import replace
from decimal import Decimal as D

import pytest

from playground.core.billing import Rates, Usage
from playground.core.call import Call
from playground.core.conversation import Conversation
from playground.core.message import Message
from playground.core.model import Model
from playground.core.settings import Caps, Override, Settings
from playground.core.setup import Setup
from playground.store import Store
from playground.ui.costs.results import to_csv
from tests.pages import html_of, open_page, rerun

REPLAYED = {"choices": {"costs-source": "This conversation"}}
SPEND = {"costs-tab": "Spend so far"}


@pytest.fixture
def workspace():
    return Store.default().workspace()


def figures(page):
    return [metric.value.replace("\\", "") for metric in page.metric]


def talk(turns=3):
    return Conversation(Message.of(role, "cat" + " cat" * 95) for role in ["user", "assistant"] * turns)


def spend(chat, model, live, cost):
    call = Call(chat.id, "turn", "reply", Model.parse(model), live, "", {"history": 100}, True)
    chat.workspace.begin(call, b"{}")
    chat.workspace.save(replace(call, outcome="complete", usage=Usage(100, output=5), cost=cost))


def test_it_opens_on_a_forecast_across_models():
    page = open_page("costs")
    assert figures(page) == ["$0.013", "$13.00", "$390.00"]  # 20 × (4,000 × $0.10 + 500 × $0.50) a million
    table = page.dataframe[0].value.set_index("Model")
    assert table.loc["anthropic:claude-sonnet-5-6", "A conversation"] == 0.26
    assert table.index[0] == "openai:gpt-6-luna"
    assert table.loc["anthropic:claude-sonnet-5-6", "Change"] == "1900.0% more"
    assert table["A month"].iloc[1:].is_monotonic_increasing


def test_every_lever_moves_the_figure(workspace):
    workspace.create(setup=Setup("openai:gpt-4o"))
    page = open_page("costs", choices={"costs-cheaper": "openai:gpt-4o-mini"})
    for lever, daily in [("cached", "$250.00"), ("routed", "$132.50"), ("hits", "$66.25")]:
        page.slider(key=f"costs-{lever}").set_value(50)
        assert figures(rerun(page))[1] == daily
    page.slider(key="costs-batch").set_value(20)
    assert figures(rerun(page))[1] == "$53.00"


def test_an_unknown_price_reads_unknown_until_it_is_set(workspace):
    workspace.create(setup=Setup("ollama:smol"))
    page = open_page("costs", **{"costs-view": "By length"})
    assert figures(page) == ["unknown"] * 3
    assert "The price of ollama:smol is unknown" in html_of(page)
    workspace.save_settings(Settings(overrides={"ollama:smol": Override(Rates(D(1), D(2)))}))
    assert figures(rerun(page))[0] == "$0.10"


def test_picking_a_model_leaves_the_conversation_alone(workspace):
    chat = workspace.create()
    page = open_page("costs")
    page.selectbox(key="costs-model").set_value("openai:gpt-4o-mini")
    assert figures(rerun(page))[0] == "$0.018"
    assert chat.setup.model == "openai:gpt-6-luna"


def test_the_open_conversation_is_replayed_under_a_policy_and_nothing_is_billed(workspace):
    workspace.create(talk(), setup=Setup("openai:gpt-4o"))
    page = open_page("costs", **REPLAYED, **{"costs-view": "By lever"})
    assert figures(page)[0] == "$0.00515"  # 103 + 303 + 503 tokens in, 3 × 96 out
    page.selectbox(key="costs-policy").set_value("latest")
    assert figures(rerun(page))[0] == "$0.00365"
    assert workspace.spend() == []


def test_the_forecast_follows_an_edit(workspace):
    chat = workspace.create(talk(), setup=Setup("openai:gpt-4o"))
    page = open_page("costs", **REPLAYED, **{"costs-view": "By length"})
    chat.change(lambda conversation: conversation.upto(2))
    assert figures(rerun(page))[0] == "$0.00122"


def test_an_empty_conversation_says_what_to_do():
    assert "Send a message in Chat" in html_of(open_page("costs", **REPLAYED))
    assert "No calls yet" in html_of(open_page("costs", **SPEND))


def test_real_mock_and_unpriced_spend_stay_apart(workspace):
    chat = workspace.create(title="Trip")
    spend(chat, "openai:gpt-4o", True, D("0.25"))
    spend(chat, "openai:gpt-4o", False, D(7))
    spend(chat, "ollama:smol", True, None)
    workspace.save_settings(Settings(caps=Caps(alert_per_day=D("0.1"))))
    page = open_page("costs", **SPEND)
    assert figures(page) == ["$0.25", "$0.25", "$7.00"]
    real, mock = (table.value[["Calls", "Cost", "Calls with no price"]] for table in page.dataframe)
    assert (real.values.tolist(), mock.values.tolist()) == ([[2, 0.25, 1]], [[1, 7, 0]])
    assert "reached your alert" in html_of(page)


def test_csv_has_exact_money_blank_unknowns_and_no_formulas():
    rows = [{"Title": "=1+1", "Cost": D("8.2500E-7")}, {"Title": "b", "Cost": None}]
    sheet = list(csv.reader(io.StringIO(to_csv(rows, ["Cost"]).decode("utf-8-sig"))))
    assert sheet == [["Title", "Cost (USD)"], ["'=1+1", "0.000000825"], ["b", ""]]

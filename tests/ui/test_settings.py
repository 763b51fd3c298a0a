"""The Settings page saves what is typed, refuses what makes no sense, and the engine obeys it."""

import os
from decimal import Decimal
from pathlib import Path

import pytest

from playground.core.billing import CacheRules, Rates
from playground.core.conversation import Conversation
from playground.core.errors import InputError
from playground.core.message import Message
from playground.core.settings import Caps, Override, Routing, Settings
from playground.core.setup import MockSetup, Setup
from playground.engine import Access, finish_turn, start
from playground.store import Store
from playground.ui.widgets.amounts import read_count, read_dollars
from tests.engine.scenes import KEY, Server, new_chat
from tests.pages import html_of, open_page, rerun


class Tab:
    """AppTest forgets which tab is open, so each run is told again."""

    def __init__(self, name, **session):
        self.name, self.page = name, open_page("settings", **{"settings-tab": name}, **session)

    def run(self):
        self.page.session_state["settings-tab"] = self.name
        return rerun(self.page)

    def set(self, label, value):
        widgets = (*self.page.text_input, *self.page.toggle, *self.page.selectbox)
        next(widget for widget in widgets if widget.label == label).set_value(value)
        return self.run()

    def press(self, label):
        next(button for button in self.page.button if button.label == label).click()
        return self.run()

    def shown(self, label):
        return next(field.value for field in self.page.text_input if field.label == label)

    @property
    def captions(self):
        return " ".join(caption.value for caption in self.page.caption).replace("\\", "")


@pytest.fixture
def workspace():
    return Store.default().workspace()


@pytest.mark.parametrize(
    ("typed", "amount"), [("5", "5"), (" $0.25 ", "0.25"), ("1,200.50", "1200.5"), (".5", "0.5"), ("0", "0")]
)
def test_dollars_are_read_as_people_type_them(typed, amount):
    assert read_dollars(typed, "Cap") == Decimal(amount)


@pytest.mark.parametrize(
    "typed", ["-1", "five", "NaN", "inf", "1e999", "0,50", "0,500", "1.2.3", "9" * 400, "$"]
)
def test_what_is_not_plainly_a_number_is_refused_by_name(typed):
    with pytest.raises(InputError, match="Cap must be dollars"):
        read_dollars(typed, "Cap")
    with pytest.raises(InputError, match="Window must be a whole number"):
        read_count(typed, "Window", 1, 1000)


def test_a_cap_typed_here_stops_a_real_call(workspace):
    chat, server = new_chat(workspace=workspace), Server()
    finish_turn(chat, "Hello", server.access())
    tab = Tab("Spending")
    # 1,000 tokens in at $2.50 a million, and 100 out at $10.
    assert tab.page.metric[0].value.replace("\\", "") == "$0.0035"
    assert "reached your alert" in html_of(tab.set("Daily alert", "0.003"))
    tab.set("Daily cap", "$0.004")
    assert workspace.settings().caps == Caps(None, Decimal("0.004"), Decimal("0.003"))
    assert "cap" in finish_turn(chat, "Again", server.access()).error
    assert len(server.requests) == 1
    tab.set("Daily cap", "")
    assert finish_turn(chat, "Again", server.access()).outcome == "complete"


def test_a_bad_cap_gets_a_message_and_leaves_the_old_one(workspace):
    tab = Tab("Spending")
    tab.set("Daily cap", "5")
    assert "Daily cap must be dollars" in html_of(tab.set("Daily cap", "-3"))
    assert (workspace.settings().caps.per_day, tab.shown("Daily cap")) == (5, "5")


def test_the_response_cache_and_routing_are_saved_and_can_be_turned_off(workspace):
    tab = Tab("Spending")
    tab.set("Response cache", True)
    tab.set("Route short, simple turns to", "openai:gpt-4o-mini")
    tab.set("Most words in a routed message", "8")
    assert workspace.settings() == Settings(response_cache=True, routing=Routing("openai:gpt-4o-mini", 8))
    tab.set("Response cache", False)
    tab.set("Route short, simple turns to", "No other model")
    assert workspace.settings() == Settings()


def test_a_models_figures_show_their_source_and_can_be_changed_and_reset(workspace):
    workspace.create(setup=Setup("openai:gpt-4o"))
    tab = Tab("Model prices")
    assert [tab.shown(label) for label in ("Input", "Output", "Window (tokens)")] == ["2.5", "10", "128000"]
    assert "genai-prices" in tab.captions
    tab.set("Input", "2")
    tab.set("Window (tokens)", "8,192")
    tab.set("Lifetime (seconds)", "60")
    assert workspace.settings().overrides == {
        "openai:gpt-4o": Override(Rates(2, 10, Decimal("1.25")), 8192, CacheRules(1024, 128, 60))
    }
    assert "your own prices" in tab.captions
    assert "must be a whole number from 1" in html_of(tab.set("Block (tokens)", "0"))
    assert "Output needs a price" in html_of(tab.set("Output", ""))
    tab.press("Reset this model")
    assert (workspace.settings().overrides, tab.shown("Input")) == ({}, "2.5")


def test_half_of_an_unknown_price_is_never_saved_with_the_rest_as_zero(workspace):
    workspace.create(setup=Setup(model="compatible:home-made"))
    tab = Tab("Model prices")
    tab.set("Input", "1")
    assert workspace.settings().overrides == {}
    tab.set("Output", "3")
    assert workspace.settings().overrides == {"compatible:home-made": Override(Rates(1, 3))}


def test_any_provider_takes_a_key_and_an_address(workspace):
    tab = Tab("Connections")
    tab.set("Provider", "anthropic")
    tab.set("Base URL", "http://127.0.0.1:9/v1/")
    tab.set("API key", f" {KEY} ")
    tab.set("Timeout (seconds)", "30")
    tab.set("Embedding model", "openai:text-embedding-3-small")
    assert workspace.settings() == Settings(
        {"anthropic": "http://127.0.0.1:9/v1"},
        embedding_model="openai:text-embedding-3-small",
        timeout_seconds=30,
    )
    assert (tab.page.session_state.access.keys, tab.shown("API key")) == ({"anthropic": KEY}, "")
    assert "A base URL looks like" in html_of(tab.set("Base URL", "example"))
    tab.press("Forget key")
    assert not tab.page.session_state.access.keys["anthropic"]


def test_deleting_asks_first_and_then_leaves_nothing(workspace):
    workspace.create(Conversation([Message.of("user", "My secret plan")]))
    workspace.save_settings(Settings(response_cache=True))
    tab = Tab("Your data", access=Server().access())
    tab.press("Delete all my data")
    tab.press("Keep it")
    assert workspace.listing("secret plan")
    tab.press("Delete all my data")
    tab.press("Delete everything")
    assert b"secret plan" not in workspace.export()
    assert workspace.settings() == Settings()
    assert "access" not in tab.page.session_state or not tab.page.session_state.access.keys


def test_deleting_stops_a_reply_that_is_being_written(workspace):
    slow = new_chat(workspace=workspace, mock=MockSetup("long", words_per_second=1))
    worker, tab = start(slow, Access(), ["Hello"]), Tab("Your data")
    tab.press("Delete all my data")
    assert not worker.done.is_set()
    tab.press("Delete everything")
    assert worker.done.is_set()
    assert workspace.spend() == []


def test_your_data_names_the_file_that_it_is_in():
    path = Path(os.environ["PLAYGROUND_HOME"], "playground.db").resolve()
    assert f"Your data is in {path}." in html_of(Tab("Your data").page)

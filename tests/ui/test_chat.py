import json
from decimal import Decimal

import pytest

from playground.core.message import Message
from playground.core.settings import Caps, Routing
from playground.core.setup import MockSetup
from playground.engine import Access, finish_turn, preview
from playground.store import Store
from tests.engine.scenes import KEY, Server, configure, new_chat, settings
from tests.pages import html_of, open_page, rerun
from tests.store.making import pay


def stored(*messages, **setup):
    return new_chat(*messages, workspace=Store.default().workspace(), **setup)


def press(page, label):
    next(button for button in page.button if button.label.startswith(label)).click()
    return rerun(page)


def talk(turns):
    return [
        Message.of(role, f"{text} on day {day}, when we walked the long way round by the river.")
        for day in range(turns)
        for role, text in (("user", "It rained"), ("assistant", "That was"))
    ]


def test_the_app_starts_on_the_mock_though_a_key_is_set_and_never_shows_it(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    page = press(open_page("chat"), "Mock:")
    assert page.segmented_control(key="live").value == "Mock"
    page.segmented_control(key="live").set_value("Provider")
    assert rerun(page).text_input(key="typed-key").placeholder == "A key is set"
    assert page.text_input(key="typed-key").value == ""


def test_a_typed_key_leaves_its_field_at_once():
    page = press(open_page("chat"), "Mock:")
    page.segmented_control(key="live").set_value("Provider")
    rerun(page).text_input(key="typed-key").set_value(f" {KEY} ")
    assert rerun(page).text_input(key="typed-key").value == ""
    assert page.session_state.access.keys["openai"] == KEY


def test_an_oversized_message_is_refused_and_stays_in_the_box():
    chat, page = stored(), open_page("chat")
    page.chat_input[0].set_value("x" * 500_001)
    assert "the limit is 500,000" in html_of(rerun(page))
    assert len(page.chat_input[0].proto.value) == 500_001
    assert not chat.conversation


def test_the_reply_reserve_follows_a_small_window_down_and_back():
    chat, page = stored(), open_page("chat")
    seen = []
    for choice in ("500", "2,000", "Model's own"):
        page.selectbox(key="window").set_value(choice)
        rerun(page)
        seen.append((chat.setup.window, chat.setup.reply_limit))
    assert seen == [(500, 100), (2000, 400), (None, 1024)]


def test_a_mistyped_policy_lists_the_valid_ones_and_changes_nothing():
    chat, page = stored(), press(open_page("chat"), "Options")
    page.session_state["memory-tab"] = "Take it home"
    rerun(page).text_input(key="policy-text").set_value("windoe:3")
    assert "window:20, tokens:4000" in html_of(rerun(page))
    assert chat.setup.policy == "full"


def test_an_unreadable_stored_policy_is_explained_and_can_be_replaced():
    chat, page = stored(Message.of("user", "Hello"), policy="bogus"), open_page("chat")
    assert "is not a policy" in html_of(page)
    page.selectbox(key="policy").set_value("latest")
    assert "is not a policy" not in html_of(rerun(page))
    assert chat.setup.policy == "latest"


def open_memory_tab(name):
    page = open_page("chat")
    page.session_state["memory-tab"] = name
    return press(page, "Options")


def test_a_summary_can_be_edited_and_goes_stale_with_a_message_that_it_covers():
    chat = stored(*talk(20), policy="summary:400")
    finish_turn(chat, "Hello", Access())
    page = open_memory_tab("Summary")
    assert any("extractive" in caption.value for caption in page.caption)
    page.text_area(key="summary").set_value("The user keeps bees.")
    page.session_state["memory-tab"] = "Summary"
    rerun(page)
    assert b"<summary>\\nThe user keeps bees." in preview(chat, Access()).encoded.body

    chat.change(lambda conversation: conversation.replacing(conversation[0].with_text("It snowed.")))
    assert "summary is stale" in html_of(open_memory_tab("Summary"))


def test_typed_facts_are_sent_and_can_be_carried_into_a_new_conversation():
    chat, page = stored(*talk(1), policy="latest"), open_memory_tab("Facts")
    page.text_area(key="facts").set_value("This project uses Vue 3.")
    page.session_state["memory-tab"] = "Facts"
    rerun(page).session_state["memory-tab"] = "Facts"
    carried = chat.workspace.open(press(page, "Carry").session_state.chat_id)
    assert carried.id != chat.id
    assert "Vue 3" in finish_turn(carried, "What does this project use?", Access()).reply


def test_the_cached_part_and_the_broken_prefix_are_shown():
    chat, access = stored(*talk(40)), Access()
    finish_turn(chat, "One", access)
    finish_turn(chat, "Two", access)
    assert f"Cached: {chat.calls[-1].usage.cached:,} of" in html_of(open_page("chat"))
    assert chat.calls[-1].usage.cached >= 1024
    configure(chat, policy="window:70")
    finish_turn(chat, "Three", access)
    assert "The cache missed because message 1 of the request" in html_of(open_page("chat"))


def test_the_spend_alert_shows_once_real_spend_reaches_it():
    chat = stored()
    settings(chat, caps=Caps(alert_per_day=Decimal("0.005")))
    finish_turn(chat, "One", Server().access())
    assert "Spend alert" not in html_of(open_page("chat"))
    finish_turn(chat, "Two", Server().access())
    assert "Spend alert: $0.007" in html_of(open_page("chat"))


@pytest.mark.parametrize("fault", ["key", "timeout", "cut", "stream-error"])
def test_a_staged_fault_says_that_it_is_one_and_retry_gets_past_it(fault):
    chat = stored(mock=MockSetup(fault=fault, words_per_second=0))
    finish_turn(chat, "My name is Ada", Access())
    page = open_page("chat")
    assert "The mock is set to fail" in html_of(page)
    assert "[key]" not in html_of(page)
    assert "Turn 1: failed" in page.selectbox(key="call").options
    press(page, "Retry")
    assert [call.outcome for call in chat.calls] == ["failed", "complete"]


def test_the_four_protocols_are_one_press_away_and_show_a_turn_that_needs_no_repair():
    stored(Message.of("system", "Be brief."), *talk(1))
    page = press(open_page("chat"), "All four protocols")
    assert "<code>systemInstruction</code>" in html_of(page)
    assert [("(continue)" in code.value, "That was" in code.value) for code in page.code] == [
        (False, True)
    ] * 4


def test_a_routed_reply_gives_its_reason_in_the_list():
    chat = stored(mock=MockSetup(words_per_second=0))
    settings(chat, routing=Routing("openai:gpt-4o-mini"))
    finish_turn(chat, "Hello there", Access())
    assert "Routed to openai:gpt-4o-mini: the message has 2 words" in list_html(open_page("chat"))


def test_the_timeline_says_what_each_extra_call_was_for():
    chat = stored(*talk(20), policy="summary:300", mock=MockSetup(words_per_second=0))
    finish_turn(chat, "Hello there", Access())
    assert ">summary call<" in list_html(open_page("chat"))


@pytest.mark.parametrize(("policy", "warned"), [("full", True), ("tokens:400", False), ("tokens:900", True)])
def test_nearly_full_is_not_said_of_a_policy_that_trims_before_the_window_fills(policy, warned):
    stored(Message.of("user", "word " * 370), policy=policy, window=500, reply_limit=100)
    assert ("Nearly full" in html_of(open_page("chat"))) == warned


def list_html(page):
    return json.loads(page.get("bidi_component")[0].proto.json)["html"]


def test_the_system_prompt_dialog_opens_on_the_conversations_own():
    stored(Message.of("system", "Returns take 45 days."))
    assert press(open_page("chat"), "System prompt").text_area[0].value == "Returns take 45 days."


@pytest.mark.parametrize("tab", ["Payload", "Changes", "Details", "Copy"])
def test_a_stored_request_that_is_not_utf8_can_be_looked_at(tab):
    chat = stored(Message.of("user", "Hi"))
    pay(chat, "0", body=b"\xff", live=False)
    page = open_page("chat", **{"payload-view": tab})
    assert ("\ufffd" in html_of(page)) == (tab == "Payload")

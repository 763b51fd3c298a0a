"""The Chat page, as a person uses it."""

import csv
import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from playground.core.conversation import Conversation
from playground.core.message import Message
from playground.core.setup import MockSetup, Setup
from tests.chromium import LAPTOP, act, choose, click, close_dialog, open_chat, payload_shown, say, settle

pytestmark = pytest.mark.browser
SLOW = MockSetup(length="long", words_per_second=25)


def rows(page):
    return page.locator(".cp-message")


def start_slow_reply(page, app, mock=SLOW):
    chat = open_chat(page, app, setup=Setup(mock=mock))
    page.get_by_test_id("stChatInputTextArea").fill("Hello")
    page.keyboard.press("Enter")
    expect(page.locator(".cp-live .cp-formatted")).to_contain_text("Tell me")
    return chat


def test_ada_is_remembered_until_her_name_is_deleted_and_a_refresh_keeps_it_all(page, app):
    page.goto(app.url)
    expect(page.get_by_text("A chat model remembers nothing")).to_be_visible()
    say(page, "My name is Ada")
    assert "Ada" in say(page, "What is my name?")
    assert json.loads(payload_shown(page))["messages"][0] == {"role": "user", "content": "My name is Ada"}
    act(page, "Delete", 4)  # The reply repeats the name.
    act(page, "Delete", 1)
    assert "Ada" not in say(page, "What is my name?")

    before = page.locator(".cp-body").all_inner_texts()
    app.workspace().create(Conversation([Message.of("user", "A newer conversation")]))
    page.reload()
    expect(page.locator(".cp-body")).to_have_text(before)
    click(page, "Undo")
    click(page, "Undo")
    expect(rows(page).first).to_contain_text("My name is Ada")


def test_a_policy_change_dims_what_is_left_out_and_changes_the_next_payload(page, app):
    numbered = [Message.of("user" if n % 2 else "assistant", f"m{n}") for n in range(1, 51)]
    open_chat(page, app, numbered)
    choose(page, "Memory policy", "Sliding window")
    sent = [message["content"] for message in json.loads(payload_shown(page))["messages"]]
    assert sent == [f"m{n}" for n in range(31, 51)]
    expect(page.locator(".cp-unsent").last).to_contain_text("m30")
    expect(page.locator(".cp-unsent").last).to_contain_text("outside the last 20 messages")


def test_overflow_is_explained_then_refused_and_a_policy_mends_it(page, app):
    open_chat(page, app, [Message.of("user", "word " * 450), Message.of("assistant", "Noted.")])
    choose(page, "Context size", "500")
    expect(page.locator(".st-key-watch .cp-budget")).to_contain_text("set small")
    expect(page.locator(".st-key-watch")).to_contain_text("It would be refused")
    say(page, "Hello")
    expect(page.locator(".st-key-ending")).to_contain_text("over the 500 window")
    choose(page, "Memory policy", "Token budget")
    click(page, "Retry")
    expect(rows(page)).to_have_count(4)
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_click_and_a_page_switch_during_a_reply_lose_nothing(page, app):
    chat = start_slow_reply(page, app)
    page.get_by_role("button", name="Switch off, message 1").click()
    # Streamlit drops a click whose callback has not run when the next one arrives.
    expect(page.get_by_role("button", name="Switch on, message 1")).to_be_attached()
    page.get_by_role("link", name="Costs").click()
    page.get_by_role("link", name="Chat").click()
    expect(rows(page)).to_have_count(2)
    settle(page)
    (call,) = chat.calls
    assert (call.outcome, chat.conversation[0].enabled) == ("complete", False)
    assert chat.conversation[1].text == call.reply.text
    assert len(call.reply.text.split()) > 200


def test_stop_keeps_the_partial_reply_and_its_cost(page, app):
    chat = start_slow_reply(page, app, MockSetup(length="long", words_per_second=5))
    page.get_by_test_id("stChatInputTextArea").fill("Too soon")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("press Stop")
    expect(page.locator(".st-key-commands")).to_be_in_viewport(ratio=1)
    click(page, "Stop", within=".st-key-commands")
    expect(rows(page).last).to_contain_text("stopped")
    assert chat.calls[0].outcome == "stopped"
    assert chat.calls[0].cost > 0
    assert "Tell me" in chat.conversation[1].text


def test_a_killed_server_keeps_the_question_and_the_partial_reply(page, app):
    start_slow_reply(page, app, MockSetup(length="long", words_per_second=5))
    page.wait_for_timeout(1500)
    app.kill()
    app.start()
    page.goto(app.url)
    expect(page.locator(".st-key-ending")).to_contain_text("The app stopped during this turn")
    expect(rows(page)).to_have_text([re.compile("Hello"), re.compile("cut short")])
    expect(page.get_by_role("button", name="Retry")).to_be_visible()


def test_an_example_plays_itself_and_everything_to_watch_fits_a_laptop(page, app):
    page.goto(app.url)
    click(page, "It remembers, because you resend")
    expect(rows(page)).to_have_count(13)
    settle(page)
    bars = page.locator("[data-testid=stVegaLiteChart] .mark-rect.role-mark path")
    for part in (
        page.locator(".st-key-watch .cp-budget"),
        bars.first,
        page.locator(".st-key-payload"),
        page.locator(".st-key-commands"),
    ):
        box = part.bounding_box()
        assert box["y"] + box["height"] <= LAPTOP["height"]
    expect(rows(page).last).to_be_in_viewport(ratio=1)

    chart = page.get_by_test_id("stVegaLiteChart")
    page.set_viewport_size({"width": 1920, "height": 1080})
    page.wait_for_function(
        "chart => chart.querySelector('svg')?.clientHeight > 250", arg=chart.element_handle()
    )
    bars.first.click()
    expect(page.locator(".cp-bytes .cp-entry")).to_have_count(2)
    click(page, "Table")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    table = list(csv.DictReader(Path(download.value.path()).read_text("utf-8-sig").splitlines()))
    inputs = [int(row["input"]) for row in table]
    assert len(inputs) == 6
    assert inputs == sorted(set(inputs))


def test_markup_in_any_role_is_text_and_fetches_nothing(page, app):
    text = f'<|endoftext|> $5 and $x$ <img src="{app.url}/spy"> <b>bold</b> ![a]({app.url}/spy.png)'
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    open_chat(page, app, [Message.of("assistant", text)])
    say(page, text)
    for body in page.locator(".cp-body").all()[:2]:
        expect(body).to_contain_text(f'<|endoftext|> $5 and $x$ <img src="{app.url}/spy"> <b>bold</b>')
    click(page, "Conversations")
    assert not [url for url in fetched if "/spy" in url or not url.startswith((app.url, "blob:", "data:"))]


def test_the_list_can_be_composed_by_hand_and_sent_as_it_stands(page, app):
    chat = open_chat(page, app, [Message.of("user", "What is my name?")])
    click(page, "Add message")
    page.get_by_role("radio", name="developer").click()
    page.get_by_role("textbox", name="Text").fill("The name of the user is Grace.")
    click(page, "Add", within="[role=dialog]")
    act(page, "Move up", 2)
    act(page, "Pin", 2)
    click(page, "Send without a new message")
    expect(rows(page).last).to_contain_text("Grace")

    click(page, "Edit as JSON")
    page.get_by_role("textbox", name="Messages").fill('[\n{"role": "user" "content": "x"}]')
    click(page, "Apply")
    expect(page.get_by_role("alert")).to_contain_text("line 2")
    close_dialog(page)

    act(page, "Regenerate", 3)
    act(page, "Fork from here", 2)
    expect(rows(page)).to_have_count(2)
    assert [(message.role, message.pinned) for message in chat.conversation] == [
        ("developer", False),
        ("user", True),
        ("assistant", False),
    ]
    assert len(chat.calls) == 2


def test_a_conversation_is_renamed_exported_deleted_and_imported_with_its_calls(page, app):
    open_chat(page, app)
    say(page, "My name is Ada")
    sent = payload_shown(page)
    click(page, "Conversations")
    page.get_by_role("tab", name="This one").click()
    page.get_by_role("textbox", name="Title").fill("Kept")
    page.keyboard.press("Enter")
    settle(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Export with its calls").click()
    page.get_by_role("dialog").get_by_text("Delete", exact=True).click()
    click(page, "Delete for good")
    expect(rows(page)).to_have_count(0)

    click(page, "Conversations")
    page.get_by_role("tab", name="Import").click()
    page.locator("[role=dialog] input[type=file]").set_input_files(download.value.path())
    click(page, "Import 1 conversation")
    assert payload_shown(page) == sent
    assert [listing.title for listing in app.workspace().listing("ada")] == ["Kept"]


def test_a_fact_lost_under_a_window_is_kept_under_hybrid_with_under_half_the_history(page, app):
    filler = (
        "Let us go over the plan for the garden once more, bed by bed, and see how it all hangs together."
    )
    messages = [
        Message.of("user" if n % 2 else "assistant", f"{filler} {filler} ({n})") for n in range(1, 25)
    ]
    messages[2] = Message.of("user", "My locker code is 7391.")
    chat = open_chat(page, app, messages, Setup(policy="window:20"))
    assert "7391" not in say(page, "What is my locker code?")

    click(page, "Undo")
    choose(page, "Memory policy", "Hybrid")
    page.get_by_role("spinbutton", name="Size in tokens").fill("500")
    page.keyboard.press("Enter")
    settle(page)
    assert "7391" in say(page, "What is my locker code?")
    assert chat.calls[-1].estimate <= 500
    choose(page, "Memory policy", "Full history")
    whole = page.locator(".st-key-watch .cp-title").inner_text()
    assert int(whole.split()[2].replace(",", "")) > 2 * 500


def test_one_press_of_back_returns_to_the_page_before(page, app):
    chat = open_chat(page, app, [Message.of("user", "Hello")])
    for name in ("Costs", "Settings"):
        page.get_by_role("link", name=name).first.click()
        expect(page).to_have_url(f"{app.url}/{name.lower()}?c={chat.id}")
        settle(page)
    for path in ("costs", ""):
        page.go_back()
        expect(page).to_have_url(f"{app.url}/{path}?c={chat.id}")
        settle(page)
    expect(rows(page)).to_have_count(1)

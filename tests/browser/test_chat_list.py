"""Finding one's way in a long list: by eye, by keyboard and by page."""

import pytest
from playwright.sync_api import expect

from playground.core.message import Message
from playground.core.setup import Setup
from playground.engine import Access, finish_turn
from tests.chromium import click, close_dialog, open_chat, say, settle
from tests.engine.scenes import new_chat

pytestmark = pytest.mark.browser
LONG = [Message.of("user" if n % 2 else "assistant", f"m{n}") for n in range(1, 101)]


def row(page, number):
    return page.locator(".cp-message").filter(has=page.get_by_text(f"m{number}", exact=True))


def focus_is_on(page, name):
    expect(page.get_by_role("button", name=name, exact=True)).to_be_focused()


def test_a_finished_reply_and_what_broke_the_prefix_are_wholly_in_view(page, app):
    cacheable = Message.of("system", "Answer briefly. " * 600)
    open_chat(page, app, [cacheable, *LONG], Setup(policy="window:20"))
    for text in ("My name is Ada", "What is my name?"):
        say(page, text)
        expect(page.locator(".cp-message").last).to_be_in_viewport(ratio=1)
    expect(page.get_by_test_id("stChatInputTextArea")).to_be_focused()
    line = page.get_by_text("The cache missed")
    assert line.evaluate("line => line.scrollWidth <= line.clientWidth")


def test_the_keyboard_crosses_the_list_in_one_row_and_keeps_its_place(page, app):
    open_chat(page, app, LONG[:30])
    page.get_by_test_id("stChatInputTextArea").focus()
    for key in ("Shift+Tab", "ArrowUp", "ArrowUp", "Shift+Tab"):
        page.keyboard.press(key)
    focus_is_on(page, "Edit, message 28")
    assert (
        page.locator(".cp-list button:visible").evaluate_all("all => all.filter(b => !b.tabIndex).length")
        == 9
    )

    page.keyboard.press("Enter")
    page.get_by_role("textbox", name="Text").fill("Edited")
    click(page, "Save")
    focus_is_on(page, "Edit, message 28")

    for key in ("Home", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(row(page, 1)).to_have_count(0)
    settle(page)
    focus_is_on(page, "Edit, message 1")


@pytest.mark.parametrize("opener", ["Options", "Conversations", "Edit, message 2"])
def test_closing_a_dialog_returns_the_focus_to_what_opened_it(page, app, opener):
    open_chat(page, app, LONG[:4])
    page.get_by_role("button", name=opener, exact=True).focus()
    for close in (lambda: page.keyboard.press("Escape"), lambda: close_dialog(page)):
        page.keyboard.press("Enter")
        page.get_by_role("dialog").wait_for()
        settle(page)
        close()
        expect(page.get_by_role("dialog")).to_have_count(0)
        settle(page)
        focus_is_on(page, opener)


@pytest.mark.parametrize("closer", ["Escape", "Done", "Close"])
def test_a_number_typed_in_a_drawer_is_kept_however_the_drawer_is_closed(page, app, closer):
    open_chat(page, app, LONG[:4], Setup(policy="tokens:4000"))
    click(page, "Options")
    drawer = page.get_by_role("dialog")
    drawer.get_by_role("spinbutton").first.fill("500")
    if closer == "Escape":
        page.keyboard.press("Escape")
    else:
        drawer.get_by_role("button", name=closer).click(delay=60)
    expect(drawer).to_have_count(0)
    settle(page)
    expect(page.get_by_text("tokens:4000,step=500")).to_be_visible()


def test_paging_carries_on_from_where_the_reader_was_and_can_jump_to_either_end(page, app):
    open_chat(page, app, LONG)
    for button, number in (("Show earlier", 70), ("Show first", 1), ("Show later", 31), ("Show last", 100)):
        click(page, button)
        expect(row(page, number)).to_be_in_viewport()


def test_a_call_too_old_for_the_picker_is_reached_from_the_table(page, app):
    chat = new_chat(workspace=app.workspace(), policy="latest")
    for number in range(45):
        finish_turn(chat, f"Question {number}", Access())
    page.goto(f"{app.url}/?c={chat.id}")
    click(page, "Table")
    box = page.get_by_test_id("stDataFrame").bounding_box()
    page.mouse.click(box["x"] + 16, box["y"] + 52, delay=50)
    expect(page.locator(".cp-bytes")).to_contain_text('"Question 0"')
    expect(page.get_by_role("dialog")).to_have_count(0)

"""Ordinary actions, done quickly or on a slow machine, lose nothing and show nothing false."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from playground.core.message import Message
from playground.core.setup import MockSetup, Setup, ToolSetup
from playground.features.experiments.experiment import Experiment, Variant
from playground.tools import BUILTIN
from tests.chromium import act, click, close_dialog, open_chat, payload_shown, say, settle
from tests.features.experiments.trying import plan

pytestmark = pytest.mark.browser
INSTANT = MockSetup(words_per_second=0)
GREETING = [Message.of("user", "Hello"), Message.of("assistant", "Hi")]


def throttle(page, rate):
    page.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": rate})


def saved(page, label):
    with page.expect_download() as download:
        page.get_by_role("button", name=label).click()
    return download.value.suggested_filename, Path(download.value.path()).read_bytes()


def open_experiment(page, app, experiment):
    workspace = app.workspace()
    workspace.put("experiment-draft", "current", experiment)
    page.goto(f"{app.url}/experiments")
    page.wait_for_selector("body[data-keeps-work] .cp-grid textarea")
    settle(page)
    return lambda: workspace.get("experiment-draft", "current", Experiment)


def test_the_payload_matches_its_label_after_quick_failures_on_a_slow_machine(page, app):
    open_chat(page, app, setup=Setup(mock=MockSetup(fault="key")))
    throttle(page, 3)
    for turn in range(1, 9):
        say(page, f"Question {turn}")
        expect(page.get_by_role("combobox", name="Call")).to_have_value(f"Turn {turn}: failed")
        assert f"Question {turn}".encode() in payload_shown(page)


def test_a_rerun_that_was_already_on_its_way_does_not_bring_back_old_choices(page, app):
    page.add_init_script(
        """{ const send = WebSocket.prototype.send;
          WebSocket.prototype.send = function (data) {
            window.sendAgain = () => send.call(this, data);
            send.call(this, data);
          }; }"""
    )
    chat = open_chat(page, app, setup=Setup(mock=INSTANT))
    say(page, "One")
    page.get_by_role("radio", name="Changes").click()
    page.get_by_role("radio", name="Payload").click()
    settle(page)
    page.evaluate("void (window.late = window.sendAgain)")
    chat.configure(Setup(policy="latest", mock=INSTANT))
    say(page, "Two")
    page.evaluate("window.late()")
    page.wait_for_timeout(1000)
    settle(page)
    expect(page.get_by_role("combobox", name="Call")).to_have_value("Turn 2: as sent")
    assert b"Two" in payload_shown(page)
    assert chat.setup.policy == "latest"


def test_the_payload_rests_on_the_new_message_and_not_on_the_tools_after_it(page, app):
    open_chat(page, app, GREETING * 8, Setup(tools=ToolSetup(tuple(BUILTIN)), mock=INSTANT))
    for text in ("Good morning", "Good evening"):
        say(page, text)
        expect(page.locator(".cp-fresh", has_text=text).last).to_be_in_viewport(ratio=0.9)


def test_the_draft_outlasts_another_page_and_a_refresh_but_not_its_sending(page, app):
    open_chat(page, app, setup=Setup(mock=INSTANT))
    box = page.get_by_test_id("stChatInputTextArea")

    def visit_settings():
        for name in ("Settings", "Chat"):
            page.get_by_role("link", name=name).click()
            settle(page)

    box.fill("Half a\nthought")
    visit_settings()
    expect(box).to_have_value("Half a\nthought")
    page.reload()
    expect(box).to_have_value("Half a\nthought")
    settle(page)
    box.press("Enter")
    expect(page.locator(".cp-message")).to_have_count(2)
    visit_settings()
    expect(box).to_have_value("")


def test_a_dialog_with_unsaved_text_is_dismissed_only_by_its_close_button(page, app):
    open_chat(page, app, GREETING)
    dialog = page.get_by_role("dialog")
    act(page, "Edit", 1)
    page.mouse.click(20, 400)
    expect(dialog).to_have_count(0)
    for name in ("Edit, message 1", "Add message", "System prompt", "Edit as JSON"):
        settle(page)
        page.get_by_role("button", name=name).click()
        settle(page)
        dialog.locator("textarea").fill("Long work")
        page.keyboard.press("Escape")
        page.mouse.click(20, 400)
        settle(page)
        expect(dialog.locator("textarea")).to_have_value("Long work")
        close_dialog(page)
        expect(dialog).to_have_count(0)


def test_a_drawer_keeps_what_was_typed_just_before_a_click_outside(page, app):
    chat = open_chat(page, app, GREETING)
    click(page, "Options")
    page.get_by_role("tab", name="Facts").click()
    page.get_by_role("dialog").locator("textarea").fill("I use Vue.")
    page.mouse.click(20, 400)
    settle(page)
    assert [note.text for note in chat.notes] == ["I use Vue."]
    for _ in range(2):
        click(page, "Tools, documents, guards")
        if not page.locator("details[open]", has_text="Define your own tool").count():
            page.get_by_text("Define your own tool").click()
        name = page.get_by_role("textbox", name="Name", exact=True)
        typed = name.input_value()
        name.fill("book_table")
        page.mouse.click(20, 400)
        settle(page)
    assert typed == "book_table"


def test_a_file_holds_what_was_typed_just_before_it_was_saved(page, app):
    open_experiment(page, app, plan())
    throttle(page, 2)
    for number in range(4):
        page.get_by_role("textbox", name="System prompt").last.fill(f"Prompt {number}")
        assert f"Prompt {number}".encode() in saved(page, "Save as file")[1]
    settle(page)
    page.get_by_role("textbox", name="Name", exact=True).fill("Tone")
    assert saved(page, "Save as file")[0] == "tone.yaml"

    open_chat(page, app, GREETING)
    click(page, "Conversations")
    page.get_by_role("tab", name="This one").click()
    for title, label in (("First", "Export with its calls"), ("Second", "Markdown")):
        settle(page)
        page.get_by_role("textbox", name="Title", exact=True).fill(title)
        assert title.encode() in saved(page, label)[1]


def test_a_slow_double_click_removes_one_thing(page, app):
    draft = open_experiment(page, app, plan(4, variants=tuple(map(Variant, "ABCD"))))
    for button in (
        page.get_by_role("button", name="Remove input 1"),
        page.locator(".st-key-variant-D-remove"),
    ):
        button.hover()
        for count in (1, 2):
            page.mouse.down(click_count=count)
            page.mouse.up(click_count=count)
            settle(page)
    assert (len(draft().inputs), len(draft().variants)) == (3, 3)


def test_an_expectation_goes_to_its_input_after_an_earlier_one_is_removed(page, app):
    draft = open_experiment(page, app, plan(3))
    second = draft().inputs[1].text
    page.get_by_role("textbox", name=re.compile("^Contains.*, input 2$")).fill("kept")
    click(page, "Remove input 1")
    page.get_by_role("tab", name="Results").click()
    settle(page)
    page.get_by_role("tab", name="Set up").click()
    settle(page)
    assert {each.text: [e.value for e in each.expect] for each in draft().inputs if each.expect} == {
        second: ["kept"]
    }

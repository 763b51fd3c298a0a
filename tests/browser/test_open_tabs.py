"""A tab that stays open while things change under it: a restart, a second log, a growing recording."""

import json
import subprocess
import sys
import time
from decimal import Decimal

import pytest
from playwright.sync_api import expect

from playground.core.message import Message
from playground.core.setup import MockSetup, Setup
from tests.browser.test_attachments import attach, screenshot
from tests.chromium import App, act, choose, click, go_to, open_chat, restart, say, settle
from tests.store.making import texts

pytestmark = pytest.mark.browser

INSTANT = Setup(mock=MockSetup(words_per_second=0))
GREETING = [Message.of("user", "Hello"), Message.of("assistant", "Hi")]

LATEST_ONLY_BOT = """
import openai, sys
client = openai.OpenAI()
for text in sys.stdin:
    client.chat.completions.create(model="gpt-4o", messages=[
        {"role": "system", "content": "You are a help desk."}, {"role": "user", "content": text}])
"""


def log_of(name, calls):
    said = [("user", f"Question {n} of {name}") for n in range(calls)]
    messages = [
        m
        for role, text in said
        for m in ({"role": role, "content": text}, {"role": "assistant", "content": "Yes."})
    ]
    body = json.dumps({"model": "gpt-4o", "messages": messages})
    return {"name": name, "mimeType": "application/json", "buffer": body.encode()}


def test_the_first_action_after_a_restart_counts(page, app):
    chat = open_chat(page, app, GREETING, INSTANT)
    attach(page, {"screen.png": screenshot()})
    restart(app, page)
    say(page, "Still there?")
    assert (texts(chat)[2], [one.name for one in chat.conversation[2].media]) == (
        "Still there?",
        ["screen.png"],
    )

    act(page, "Edit", 1)
    page.get_by_role("textbox", name="Text").fill("Typed before the restart")
    restart(app, page)
    click(page, "Save")
    assert texts(chat)[0] == "Typed before the restart"

    go_to(page, "Settings")
    restart(app, page)
    page.get_by_role("textbox", name="Daily cap").fill("3")
    page.keyboard.press("Enter")
    settle(page)
    assert app.workspace().settings().caps.per_day == 3


def test_an_edit_that_outlasts_a_restart_still_cannot_overwrite_newer_work(page, app):
    chat = open_chat(page, app, GREETING)
    click(page, "Edit as JSON")
    page.get_by_role("textbox", name="Messages").fill('[{"role": "user", "content": "Mine"}]')
    chat.append(Message.of("user", "From another tab"))
    restart(app, page)
    click(page, "Apply")
    expect(page.get_by_role("alert")).to_contain_text("Not saved")
    page.get_by_text("Replace that with my text").click()
    click(page, "Apply")
    assert texts(chat) == ["Mine"]


def test_a_tab_that_slept_past_its_session_sends_and_says_that_it_is_back_on_the_mock(page, tmp_path):
    sockets = []
    page.route_web_socket("**/_stcore/stream", lambda each: sockets.extend([each, each.connect_to_server()]))
    with App(tmp_path / "app", {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "1"}) as app:
        chat = open_chat(page, app, GREETING, INSTANT)
        click(page, "Mock: ")
        page.get_by_role("radio", name="Provider").click()
        settle(page)
        page.keyboard.press("Escape")
        expect(page.get_by_role("button", name="Real: ")).to_be_visible()
        settle(page)
        page.context.set_offline(True)
        for socket in list(sockets):
            socket.close()
        time.sleep(3)
        page.context.set_offline(False)
        expect(page.get_by_text("it is back on the mock")).to_be_visible(timeout=90_000)
        expect(page.get_by_role("button", name="Mock: ")).to_be_visible()
        settle(page)
        say(page, "Awake again")
        assert texts(chat)[2] == "Awake again"


def test_a_picked_file_outlasts_another_page_but_not_its_removal_or_sending(page, app):
    chat = open_chat(page, app, setup=INSTANT)
    attach(page, {"kept.png": screenshot(), "removed.png": screenshot() + b"\0"})
    page.get_by_role("button", name="Remove removed.png").click()
    for sent in ("With the file", "Without"):
        go_to(page, "Costs")
        go_to(page, "Chat")
        expect(page.get_by_test_id("stFileChip")).to_have_count(1 if sent == "With the file" else 0)
        settle(page)
        say(page, sent)
    assert [[one.name for one in each.media] for each in chat.conversation[::2]] == [["kept.png"], []]


def test_a_second_log_stays_open_and_is_the_one_that_compare_gets(page, app):
    page.goto(f"{app.url}/traces")
    for name, calls in (("first.json", 3), ("second.json", 5)):
        click(page, "Open your own")
        page.locator("input[type=file]").set_input_files(log_of(name, calls))
        expect(page.locator(".cp-advice:not(.cp-plan)")).to_contain_text(f"{calls} calls")
        settle(page)
    page.get_by_role("tab", name="Call by call").click()
    settle(page)
    expect(page.get_by_role("combobox", name="Log")).to_have_value("second.json")
    click(page, "Find a cheaper policy")
    expect(page.locator(".cp-advice")).to_contain_text("from 10 messages")


def test_traces_follows_a_recording_whose_conversations_keep_changing(page, app):
    page.goto(f"{app.url}/traces")
    settle(page)
    command = [sys.executable, "-m", "playground", "record", "--", sys.executable, "-c", LATEST_ONLY_BOT]
    with subprocess.Popen(command, env=app.env, stdin=subprocess.PIPE, text=True) as bot:
        for number in range(1, 8):
            print(f"Question {number}", file=bot.stdin, flush=True)
            expect(page.locator(".cp-advice:not(.cp-plan)")).to_contain_text(f"{number} call")
            page.get_by_role("tab").nth(number % 2).click()
    expect(page.get_by_role("alert")).to_have_count(0)


def test_each_price_is_saved_as_the_focus_moves_on(page, app):
    open_chat(page, app, GREETING, Setup("openai:gpt-4o"))
    go_to(page, "Settings")
    page.get_by_role("tab", name="Model prices").click()
    settle(page)
    page.get_by_role("textbox", name="Input", exact=True).fill("7")
    page.keyboard.press("Tab")
    page.keyboard.type("1")
    expect(page.get_by_text("You have changed")).to_be_visible()
    settle(page)
    page.keyboard.type("9")
    page.keyboard.press("Tab")
    settle(page)
    rates = app.workspace().settings().overrides["openai:gpt-4o"].rates
    assert (rates.input, rates.output) == (Decimal(7), Decimal(19))


def test_an_edited_probe_outlasts_another_tab_and_a_reload_and_can_then_be_applied(page, app):
    page.goto(f"{app.url}/compare")
    choose(page, "Transcript", "customer support")
    page.get_by_role("tab", name="Probes").click()
    settle(page)
    page.locator(".stDataFrame").dblclick(position={"x": 120, "y": 52})
    page.locator("#portal textarea").fill("My own question?")
    page.get_by_role("tab", name="Policies").click()
    settle(page)
    page.reload()
    settle(page)
    page.get_by_role("tab", name="Probes").click()
    expect(page.get_by_text("not in the results until you apply them")).to_be_visible()
    click(page, "Apply edits")
    page.get_by_role("tab", name="What is lost").click()
    expect(page.locator(".cp-survival")).to_contain_text("My own question?")


def test_a_key_is_taken_when_tab_leaves_its_field(page, app):
    page.goto(f"{app.url}/settings")
    page.get_by_role("tab", name="Connections").click()
    settle(page)
    page.get_by_role("textbox", name="API key").fill("sk-typed")
    page.keyboard.press("Tab")
    expect(page.get_by_text("Keys set: OpenAI.")).to_be_visible()

"""Traces in Chromium: from a program's own calls, or a real log, to a bug and a policy."""

import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.chromium import click, settle

pytestmark = pytest.mark.browser
FORGETFUL_BOT = """
import openai

client, messages = openai.OpenAI(), [{"role": "system", "content": "You are a help desk."}]
for text in ("My name is Ada.", "Where is my parcel?", "Can you post it again?", "What is my name?"):
    messages.append({"role": "user", "content": text})
    client.chat.completions.create(model="gpt-4o", messages=messages)
"""
NOTE_PROGRESS = """new MutationObserver(() => {
  window.sawProgress ||= Boolean(document.querySelector('[data-testid=stProgress]'));
}).observe(document.body, {childList: true, subtree: true})"""


def test_a_bot_that_forgets_to_append_replies_is_recorded_and_the_page_names_that(page, app):
    page.goto(f"{app.url}/traces")
    settle(page)
    expect(page.get_by_role("combobox", name="Log")).to_have_value("Invented example: a support bot")
    command = [sys.executable, "-m", "playground", "record", "--", sys.executable, "-c", FORGETFUL_BOT]
    subprocess.run(command, env=app.env, check=True)
    expect(page.locator(".cp-advice:not(.cp-plan)")).to_contain_text("4 calls would have cost")
    expect(page.locator(".cp-traced").first).to_contain_text("eplies are never")
    page.get_by_role("button", name="See call").first.click()
    settle(page)
    click(page, "Try a change")
    page.get_by_role("menuitem", name="In Chat").click()
    expect(page.locator(".cp-message").last).to_contain_text("user")

    page.goto(f"{app.url}/settings")
    page.get_by_role("tab", name="Your data").click()
    click(page, "Delete all my data")
    click(page, "Delete everything")
    assert not list(app.home.rglob("*.jsonl"))


def test_a_real_log_goes_from_upload_to_its_costliest_item_to_a_policy(page, app, samples):
    page.goto(f"{app.url}/traces")
    click(page, "Open your own")
    page.evaluate(NOTE_PROGRESS)
    log = samples / "runs/claude-code/258c7280-ae70-4798-800f-63464d01a85d.jsonl"
    page.locator("input[type=file]").set_input_files(log)
    expect(page.locator(".cp-advice:not(.cp-plan)")).to_contain_text("152 calls cost")
    expect(page.locator(".cp-advice:not(.cp-plan)")).to_contain_text("15,121,271 tokens in")
    page.locator(".cp-items button").first.click()
    expect(page.get_by_role("spinbutton", name="Call")).to_be_visible()
    plan = page.locator(".cp-plan p").inner_text(timeout=300_000)
    page.get_by_role("button", name="Find a cheaper policy").click()
    expect(page.get_by_role("tab", name="What is lost")).to_be_visible(timeout=300_000)
    expect(page.locator(".cp-plan p")).to_have_text(plan)
    assert page.evaluate("window.sawProgress")

import json

import pytest
from playwright.sync_api import expect

from tests.chromium import choose, click, close_dialog, settle
from tests.features.compare.talks import talk

pytestmark = pytest.mark.browser


def upload(page, app, file):
    page.goto(f"{app.url}/compare")
    expect(page.locator(".cp-advice p")).to_contain_text("The bill")
    settle(page)
    choose(page, "Transcript", "Upload or paste")
    page.locator("input[type=file]").set_input_files(file)


def test_a_real_export_goes_from_upload_to_recommendation_to_a_payload(page, app, samples):
    upload(page, app, samples / "transcripts" / "claude-conversations.json")
    expect(page.locator(".cp-advice")).to_contain_text("and 0 probes")
    expect(page.locator(".cp-advice p")).to_contain_text("Keep what you have")
    settle(page)
    page.get_by_role("tab", name="Probes").click()
    expect(page.get_by_text("These are drafts")).to_be_visible()
    click(page, "Apply edits")
    expect(page.locator(".cp-advice")).to_contain_text("Suggested probes share words")
    page.get_by_role("tab", name="What is lost").click()
    page.locator(".cp-survival [data-action^=call]").last.click()
    assert json.loads(page.locator(".st-key-replayed .cp-bytes").text_content())["messages"][-1]["role"] in (
        "user",
        "tool",
    )
    close_dialog(page)
    click(page, "Use this policy in Chat")
    expect(page.get_by_text("This conversation now uses")).to_be_visible()


def test_a_long_transcript_shows_progress(page, app):
    messages = [{"role": message.role, "content": message.text} for message in talk(4000)]
    upload(
        page,
        app,
        {"name": "long.json", "mimeType": "application/json", "buffer": json.dumps(messages).encode()},
    )
    expect(page.get_by_test_id("stProgress")).to_be_visible()
    expect(page.locator(".cp-advice")).to_contain_text("8,000 messages", timeout=120_000)


def test_a_click_shows_the_call_the_missing_value_and_the_message_that_had_it(page, app):
    page.goto(f"{app.url}/compare")
    click(page, "See what is lost")
    value = page.locator(".cp-lacks code").first.inner_text()
    page.locator(".cp-lacks button").first.click()
    expect(page.locator(".cp-need").first.locator("mark")).to_have_text([value, value])
    assert value not in page.locator(".st-key-replayed .cp-bytes").text_content()


def test_a_whole_file_outlasts_a_page_switch_and_a_reload(page, app, samples):
    upload(page, app, samples / "runs" / "tau-bench" / "airline-0-24.json")
    expect(page.locator(".cp-advice")).to_contain_text("from 776 messages", timeout=120_000)
    settle(page)
    page.get_by_role("link", name="Chat").click()
    settle(page)
    page.get_by_role("link", name="Compare").click()
    expect(page.locator(".cp-advice")).to_contain_text("from 776 messages")
    page.reload()
    expect(page.locator(".cp-advice")).to_contain_text("from 776 messages", timeout=120_000)

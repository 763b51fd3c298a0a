"""Images and PDFs, from the chat box to a server's socket."""

import base64
import io
import random
from decimal import Decimal

import pytest
from PIL import Image
from playwright.sync_api import expect

from playground.core.setup import MockSetup, Setup
from playground.wire import reply_stream
from tests.chromium import App, choose, click, close_dialog, open_chat, payload_shown, say, settle
from tests.loopback import recording_server, send_events
from tests.tools.pdf import pdf

pytestmark = pytest.mark.browser
SCREENSHOT_TOKENS = 85 + 4 * 170
"""OpenAI's formula for gpt-4o: 1,024 by 768 pixels are four tiles."""


def screenshot():
    noise = Image.frombytes("L", (128, 96), random.Random(0).randbytes(128 * 96))
    noise.resize((1024, 768), Image.Resampling.NEAREST).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def attach(page, files):
    payloads = [{"name": name, "mimeType": "", "buffer": data} for name, data in files.items()]
    page.get_by_test_id("stChatInput").locator("input[type=file]").set_input_files(payloads)
    expect(page.get_by_test_id("stChatInputSubmitButton")).to_be_enabled()
    settle(page)


def answer_with_no_usage(handler, _):
    send_events(handler, b"".join(reply_stream("openai-chat", "m", ["Seen."], (), None, "end", "r")))


def test_a_screenshot_is_sent_counted_and_paid_for_on_every_later_turn(page, app):
    chat, image = open_chat(page, app, setup=Setup("openai:gpt-4o")), screenshot()
    with recording_server(answer_with_no_usage) as server:
        click(page, "Mock: gpt-4o")
        page.get_by_role("radio", name="Provider").click()
        for label, text in (("Base URL", server.url), ("API key", "sk-test")):
            page.get_by_role("textbox", name=label).fill(text)
            page.keyboard.press("Enter")
            settle(page)
        close_dialog(page)
        attach(page, {"screen.png": image})
        say(page, "What is this?")
        expect(page.locator(".cp-media")).to_contain_text("1,024 × 768")
        assert page.locator(".cp-media img").evaluate("image => image.naturalWidth") > 0
        for text in ("And then?", "Thanks."):
            say(page, text)
            assert base64.b64encode(image) in server.bodies[-1]
            assert b"data:image/png;base64," in payload_shown(page)
            assert len(payload_shown(page)) < 1000
            expect(page.locator(".st-key-watch .cp-budget")).to_contain_text(f"media {SCREENSHOT_TOKENS}")
            cost = Decimal(page.locator(".cp-figures b").nth(1).inner_text().removeprefix("$")) / 30_000
            assert 1 < cost / (SCREENSHOT_TOKENS * Decimal("2.50") / 10**6) < 1.2
    assert [call.by_source["media"] for call in chat.calls] == [SCREENSHOT_TOKENS] * 3
    expect(page.locator(".st-key-chart-Tokens")).to_contain_text("media")
    choose(page, "Memory policy", "Latest")
    expect(page.locator(".st-key-watch .cp-budget")).not_to_contain_text("media")


def test_a_refused_file_costs_neither_the_text_nor_the_other_files(page, app):
    chat = open_chat(page, app, setup=Setup(mock=MockSetup(words_per_second=0)))
    box = page.get_by_test_id("stChatInputTextArea")
    attach(page, {"terms.pdf": pdf("One", "Two"), "broken.png": b"no image", "screen.png": screenshot()})
    box.fill("Read these")
    box.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("broken.png is not a PNG")
    expect(box).to_have_value("Read these")
    assert not chat.conversation
    click(page, "screen.png")
    box.press("Enter")
    expect(page.locator(".cp-media")).to_contain_text("2 pages")
    assert (chat.conversation[0].text, [one.name for one in chat.conversation[0].media]) == (
        "Read these",
        ["terms.pdf"],
    )


def test_an_upload_past_a_visitors_allowance_is_explained(page, tmp_path):
    with App(tmp_path / "app", {"PLAYGROUND_SHARED": "1", "PLAYGROUND_UPLOAD_MB": "1"}) as app:
        page.goto(app.url)
        page.wait_for_selector("body[data-keeps-work] .st-key-commands")
        files = [{"name": f"{n}.png", "mimeType": "image/png", "buffer": bytes(900_000)} for n in range(4)]
        with page.expect_event("dialog") as shown:
            page.get_by_test_id("stChatInput").locator("input[type=file]").set_input_files(files)
        assert "at most 3 MB of uploads" in shown.value.message
        shown.value.dismiss()

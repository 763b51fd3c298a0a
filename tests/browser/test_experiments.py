"""The Experiments page in Chromium: on a server of our own that can be held up, and on a real model."""

import csv
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect

from playground.core.billing import Usage
from playground.core.conversation import Conversation
from playground.core.message import Message
from playground.core.settings import Settings
from playground.core.setup import Setup
from playground.features.experiments.file import read_experiment
from playground.wire import reply_stream
from tests.chromium import click, close_dialog, settle
from tests.local_model import MODEL_NAME
from tests.loopback import recording_server

pytestmark = pytest.mark.browser
HOSTILE = '=1+1 <img src="/fetched.png"> ![a](/fetched.png) $x$ **b**'


def start_from(page, app, url, messages):
    workspace = app.workspace()
    workspace.save_settings(Settings().with_address("compatible", url))
    setup = Setup(f"compatible:{MODEL_NAME}", reply_limit=12, temperature=0)
    workspace.create(Conversation(messages), setup=setup)
    page.goto(f"{app.url}/experiments")
    click(page, "Start from it")
    page.get_by_role("spinbutton", name="Repeats").fill("1")
    page.keyboard.press("Enter")
    settle(page)


def send_live(page, button):
    click(page, f"Mock: {MODEL_NAME}")
    page.get_by_role("radio", name="Provider").click()
    settle(page)
    close_dialog(page)
    click(page, button)
    expect(page.get_by_role("dialog")).to_contain_text("Estimated cost: unknown")
    page.get_by_role("button", name="Send them").click()


def downloaded(page, label):
    with page.expect_download() as download:
        page.get_by_role("button", name=label).click()
    return Path(download.value.path())


@pytest.mark.parametrize("size", [(390, 844), (1366, 768)])
def test_an_uploads_outcome_is_in_sight_and_leaves_its_button_in_reach(page, app, size):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    page.goto(f"{app.url}/experiments")
    click(page, "Start")
    click(page, "From a CSV or images")
    long = "input\n" + "".join(f"Question {number}\n" for number in range(70))
    page.locator("input[type=file]").set_input_files(
        [
            {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
            for name, text in (("long.csv", long), ("bad.csv", "Hi\nBye"))
        ]
    )
    expect(page.get_by_role("button", name="Remove input")).to_have_count(70)
    outcome = page.locator(".st-key-upload-outcome")
    expect(outcome).to_contain_text("bad.csv was not added")
    expect(outcome).to_be_in_viewport(ratio=0.99)

    expect(page.get_by_test_id("stPopoverBody")).to_be_hidden()
    button = page.get_by_role("button", name="From a CSV or images")
    button.evaluate("button => button.scrollIntoView({block: 'center'})")
    box = button.bounding_box()
    assert box["y"] + box["height"] <= outcome.bounding_box()["y"]
    button.click()
    expect(page.get_by_test_id("stFileUploaderDropzone")).to_be_visible()


def test_a_refresh_and_a_cancel_lose_nothing_and_replies_stay_text(page, app):
    free, release, fetched = threading.Semaphore(2), threading.Event(), []
    page.on("request", lambda request: fetched.append(request.url) if "fetched" in request.url else None)

    def respond(handler, received):
        if not free.acquire(blocking=False):
            release.wait(120)
        handler.send_response(200)
        handler.send_header("Content-Type", "text/event-stream")
        handler.end_headers()
        handler.wfile.writelines(
            reply_stream("openai-chat", "m", [HOSTILE], (), Usage(9, output=3), "end", "r")
        )

    with recording_server(respond) as server:
        start_from(page, app, server.url, [Message.of("system", HOSTILE)])
        click(page, "From a CSV or images")
        sheet = b"Question;Expected\r\nOne;1+1\r\nTwo;1+1\r\nDropped;x\r\nThree;3\r\n"
        page.locator("input[type=file]").set_input_files(
            {"name": "a.csv", "mimeType": "text/csv", "buffer": sheet}
        )
        page.mouse.move(0, 0)  # A spare row shows its buttons under the pointer.
        expect(page.get_by_role("button", name="Remove input")).to_have_count(4)
        click(page, "Remove input 3")
        saved, _ = read_experiment(downloaded(page, "Save as file").read_bytes())
        assert [each.text for each in saved.inputs] == ["One", "Two", "Three"]

        send_live(page, "Run 6 trials")
        expect(page.get_by_text("2 of 6 trials")).to_be_visible()
        page.reload()
        expect(page.get_by_text("2 of 6 trials")).to_be_visible()
        page.get_by_role("button", name="Stop").last.click()
        expect(
            page.get_by_text(
                "4 of 6 trials are not finished, so the verdict leaves them out. It was stopped."
            )
        ).to_be_visible()
        expect(page.locator(".cp-trial .cp-plain")).to_have_text([HOSTILE] * 2)

        release.set()
        before = len(server.bodies)
        send_live(page, "Run the rest")
        expect(page.locator(".cp-trial-passed")).to_have_count(4)
        expect(page.locator(".cp-trial-failed")).to_have_count(2)
        assert len(server.bodies) - before == 4

    with downloaded(page, "Replies as CSV").open(encoding="utf-8-sig", newline="") as file:
        assert [row["reply"] for row in csv.DictReader(file)] == [f"'{HOSTILE}"] * 6
    assert fetched == []


@pytest.mark.model
def test_two_variants_run_against_a_real_model(page, app, model_proxy):
    start_from(page, app, model_proxy.url, [Message.of("user", "What is my name?")])
    for prompt, name in zip(
        page.get_by_role("textbox", name="System prompt").all(), ("Ada", "Bob"), strict=True
    ):
        prompt.fill(f"The user's name is {name}.")
        prompt.press("Control+Enter")
        settle(page)
    page.get_by_role("textbox", name="Contains, every input").fill("Ada")
    send_live(page, "Run 2 trials")

    expect(page.locator(".cp-trial")).to_have_count(2, timeout=180_000)
    expect(page.locator(".cp-rate b")).to_have_text(["100%", "0%"])
    expect(page.get_by_text("too few inputs to be sure")).to_be_visible()
    expect(page.get_by_text("The mock answered")).to_have_count(0)
    click(page, "payload")
    assert page.get_by_role("dialog").locator(".cp-bytes").text_content().encode() in model_proxy.bodies

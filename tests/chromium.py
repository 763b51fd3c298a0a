"""Starts the real app on loopback and opens it in Chromium. Benchmarks use this too."""

import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from tests.loopback import free_port
from tests.needs import ROOT, require

LAPTOP = {"width": 1366, "height": 768}
# A busy server can take a while to begin a rerun, and until then the page looks idle.
NOTE_UNANSWERED = """{
  const send = WebSocket.prototype.send, answered = () => { window.askedAt = undefined; };
  WebSocket.prototype.send = function (data) {
    window.askedAt = performance.now();
    this.addEventListener("message", answered);
    send.call(this, data);
  };
}"""


class App:
    """The app as a process of its own, with its data under `home`."""

    def __init__(self, home, env=None, command=None, cwd=ROOT):
        self.home, self.port, self.cwd = Path(home), free_port(), cwd
        self.url = f"http://127.0.0.1:{self.port}"
        self.env = {**os.environ, "PLAYGROUND_HOME": str(home), **(env or {})}
        self.command = command or [sys.executable, "-m", "streamlit", "run", "app.py"]
        self.home.mkdir(parents=True, exist_ok=True)
        self.log = self.home.with_name(self.home.name + ".log")

    def start(self):
        options = [f"--server.port={self.port}", "--server.headless=true"]
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [*self.command, *options], cwd=self.cwd, env=self.env, stdout=log, stderr=log
            )
        deadline = time.monotonic() + 120
        while time.monotonic() < deadline and self.process.poll() is None:
            try:
                httpx.get(f"{self.url}/_stcore/health", trust_env=False, verify=False).raise_for_status()
                return self
            except httpx.HTTPError:
                time.sleep(0.05)
        self.kill()
        raise RuntimeError(f"The app did not start:\n{self.log.read_text()}")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def workspace(self):
        """The app's own data, to seed or to check."""
        from playground.store import Store

        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("PLAYGROUND_HOME", str(self.home))
            return Store.default().workspace()

    __enter__ = start

    def __exit__(self, *_):
        self.kill()


def chromium_path():
    return shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


@contextmanager
def launched():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=45_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path())
        yield browser
        browser.close()


def new_page(browser, **options):
    page = browser.new_context(**{"viewport": LAPTOP, **options}).new_page()
    page.set_default_timeout(45_000)
    page.add_init_script(NOTE_UNANSWERED)
    return page


def settle(page):
    """Waits until the script has finished, and no reply is being written."""
    idle = """() => document.querySelector('[data-testid=stApp][data-test-script-state=notRunning]')
        && document.querySelector('[data-testid=stElementContainer]')
        && !document.querySelector('.cp-live, [data-testid=stSkeleton]')
        && !(performance.now() - window.askedAt < 10_000)"""
    for _ in range(2):
        page.wait_for_timeout(200)
        page.wait_for_function(idle)


def say(page, text):
    """Types into the chat box, and returns the text of the last message once the turn has ended."""
    before = page.evaluate("document.querySelector('.cp-list')?.dataset.turn ?? ''")
    box = page.get_by_test_id("stChatInputTextArea")
    box.fill(text)
    box.press("Enter")
    page.wait_for_function(
        "was => (document.querySelector('.cp-list')?.dataset.turn ?? '') !== was", arg=before
    )
    settle(page)
    return page.locator(".cp-message .cp-body").last.inner_text()


def choose(page, label, option):
    """Picks from the select box that has this label."""
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option).first.click()
    settle(page)


def click(page, name, within="body"):
    """Clicks the button whose name ends with `name`, or failing that holds it."""
    buttons = page.locator(within).get_by_role("button", name=name)
    buttons.first.wait_for()
    ending = buttons.filter(has_text=re.compile(f"{re.escape(name)}$"))
    (ending if ending.count() else buttons).first.click()
    settle(page)


def act(page, action, number):
    """Uses one of a message's own buttons."""
    page.get_by_role("button", name=f"{action}, message {number}", exact=True).click()
    settle(page)


def close_dialog(page):
    page.get_by_role("dialog").get_by_role("button", name="Close").click()
    settle(page)


def open_chat(page, app, messages=(), setup=None):
    """Stores a conversation, opens it in Chat, and returns it."""
    from playground.core.conversation import Conversation
    from playground.core.setup import Setup

    chat = app.workspace().create(Conversation(messages), setup=setup or Setup())
    page.goto(f"{app.url}/?c={chat.id}")
    page.wait_for_selector("body[data-keeps-place] .st-key-commands")
    settle(page)
    return chat


def go_to(page, name):
    page.get_by_role("link", name=name).first.click()
    settle(page)


def restart(app, *pages):
    """Kills the server and starts it again, and waits until these tabs have reconnected."""
    app.kill()
    for page in pages:
        page.wait_for_selector("[data-testid=stApp]:not([data-test-connection-state=CONNECTED])")
    app.start()
    for page in pages:
        page.wait_for_selector("[data-test-connection-state=CONNECTED]", timeout=90_000)
        settle(page)


def payload_shown(page):
    return page.locator(".cp-bytes").text_content().encode()


@pytest.fixture(scope="session")
def browser():
    require(chromium_path(), "Chromium is not on PATH")
    with launched() as browser:
        yield browser


@pytest.fixture
def app(browser, tmp_path):
    with App(tmp_path / "app") as running:
        yield running
    assert "Traceback" not in running.log.read_text()


@pytest.fixture
def page(browser):
    """A laptop-sized tab that has not gone anywhere yet."""
    page = new_page(browser)
    yield page
    page.context.close()

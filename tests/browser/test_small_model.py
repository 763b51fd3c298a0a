import re

import pytest
from playwright.sync_api import expect

from tests.chromium import App, click, close_dialog, go_to, restart, say, settle

pytestmark = [pytest.mark.browser, pytest.mark.model, pytest.mark.usefixtures("small_model")]


def choose_the_small_model(page):
    click(page, "Mock: ")
    page.get_by_role("radio", name="Small model").click()
    settle(page)


def test_it_is_told_a_name_and_shows_which_message_it_had_it_from(page, tmp_path):
    with App(tmp_path / "home") as app:
        page.goto(app.url)
        choose_the_small_model(page)
        expect(page.get_by_role("dialog")).to_contain_text("weak on facts")
        close_dialog(page)
        say(page, "My name is Ada.")
        assert "Ada" in say(page, "What is my name?")
        expect(page.locator(".cp-figures")).to_contain_text("if hosted")

        restart(app, page)
        page.get_by_role("button", name="Why did it say that?").last.click()
        word = page.locator(".cp-scored", has_text=re.compile("^ ?Ada")).first
        word.focus()
        expect(word.locator(".cp-alternatives")).to_contain_text("%")
        word.press("Enter")
        top = page.locator(".cp-omission.cp-falls").first
        expect(top).to_contain_text("Switch off and ask again")
        assert "1" in top.locator("b").first.inner_text()
        top.get_by_role("button").click()
        expect(page.locator(".cp-message").first).to_contain_text("not sent")
        settle(page)
        assert "Ada" not in page.locator(".cp-message .cp-body").last.inner_text()

        go_to(page, "Inspect")
        page.get_by_role("tab", name="Continue or answer").click()
        click(page, "Send both")
        expect(page.get_by_text("tokens in,")).to_have_count(2)


def test_the_first_use_asks_and_a_failed_download_can_be_tried_again(page, tmp_path):
    env = {"PLAYGROUND_MODELS": str(tmp_path / "a-file")}
    (tmp_path / "a-file").touch()
    with App(tmp_path / "home", env) as app:
        page.goto(app.url)
        choose_the_small_model(page)
        click(page, "Download 726 MB")
        expect(page.get_by_role("dialog")).to_contain_text("cannot be written")
        expect(page.get_by_role("button", name="Carry on downloading")).to_be_visible()

import os

import pytest
from playwright.sync_api import expect

from tests.chromium import App, click, new_page, restart, say, settle

pytestmark = pytest.mark.browser
SHARED = {"PLAYGROUND_SHARED": "1", "STREAMLIT_SERVER_ADDRESS": "127.0.0.1"}
NAMES = ("Ada", "<b>Bo</b> ![x](/y)", "Cy and Di")


def shot(page, name):
    if folder := os.environ.get("PLAYGROUND_TEST_SHOTS"):
        page.screenshot(path=f"{folder}/{name}.png")


def test_five_short_turns_each_change_the_budget_and_no_headline_is_a_sliver_of_a_cent(page, app):
    page.goto(app.url)
    bars = set()
    for turn in range(1, 6):
        say(page, f"My number {turn} is {turn * 7}.")
        expect(page.locator(".st-key-watch .cp-budget s")).to_have_count(2 * turn)
        bars.add(page.locator(".st-key-watch .cp-budget > .cp-bar").screenshot())
        assert not any(each.startswith("$0.000") for each in page.locator(".cp-figures b").all_inner_texts())
    assert len(bars) == 5
    expect(page.locator(".st-key-watch .cp-window")).to_contain_text("it is full at turn")
    say(page, "What is my number 2?")
    expect(page.locator(".cp-message:has(.cp-quoted)", has_text="is 14.")).to_have_count(1)


def test_a_presenter_and_three_learners_go_from_a_prediction_to_the_board(browser, tmp_path):
    with App(tmp_path / "home", SHARED) as app:
        presenter = new_page(browser, viewport={"width": 1280, "height": 720})
        phone = new_page(browser, viewport={"width": 390, "height": 844}, has_touch=True, is_mobile=True)
        learners = [phone, new_page(browser), new_page(browser)]
        presenter.goto(f"{app.url}/lessons")
        click(presenter, "Open a room")
        click(presenter, "Open the room")
        link = presenter.locator(".cp-invitation .cp-plain").inner_text()
        for learner, name in zip(learners, NAMES, strict=True):
            learner.goto(link)
            expect(learner.get_by_text("never sees your conversations or keys")).to_be_visible()
            learner.get_by_role("textbox", name="Your name").fill(name)
            click(learner, "Join")
        expect(presenter.locator(".cp-room td:first-child")).to_have_text(sorted(NAMES))
        shot(presenter, "1")

        click(presenter, "Present to a group")
        click(presenter, "Bring everyone here")
        for learner, guess in zip(learners, ("gone at once", "gone at once", "has learned"), strict=True):
            click(learner, "Go there")
            click(learner, guess)
            expect(learner.get_by_role("button", name="Reveal predictions")).to_have_count(0)
        expect(presenter.get_by_text("3 predicted")).to_be_visible()
        expect(presenter.locator(".cp-tally")).to_have_count(0)
        click(presenter, "Reveal predictions")
        for page in (presenter, phone):
            expect(page.locator(".cp-tally b")).to_have_text(["1", "0", "2"])
        shot(presenter, "2")

        say(phone, "My name is Zanzibar.")
        say(phone, "What is my name?")
        shot(phone, "3")
        for part in (".cp-task", ".st-key-glance .cp-diff", "[data-testid=stChatInputTextArea]"):
            expect(phone.locator(part)).to_be_in_viewport(ratio=0.95)
        expect(phone.locator(".st-key-glance")).to_contain_text("What is my name?")
        expect(presenter.get_by_text("1 on step 3")).to_be_visible()
        assert not any("Zanzibar" in page.content() for page in (presenter, *learners[1:]))

        restart(app, presenter)
        presenter.goto(f"{app.url}/lessons?lesson=repair-the-bot&slide=6")
        for learner, steps in zip(learners, (1, 4, 2), strict=True):
            learner.goto(f"{app.url}/lessons?lesson=repair-the-bot")
            click(learner, "It will remember")
            for _ in range(steps):
                click(learner, "Show me")
            click(learner, "Hand in our repair")
        board = presenter.locator(".st-key-room-board")
        expect(board.locator("td:first-child")).to_have_text([NAMES[1], NAMES[2], NAMES[0]])
        board.get_by_role("button", name=NAMES[1]).click()
        expect(learners[2].locator(".st-key-room-board .cp-facts")).to_contain_text("retrieve:300")
        expect(learners[2].locator(".st-key-room-board button")).to_have_count(0)
        shot(presenter, "4")
        shot(learners[2], "5")

        click(presenter, "Who is here")
        click(presenter, "Close the room")
        click(presenter, "Close it")
        expect(phone.get_by_text("The room has been closed")).to_be_visible()
        settle(phone)
        for page in (presenter, *learners):
            page.context.close()

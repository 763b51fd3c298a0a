"""A seeded walk through the app's controls, with reloads, a second tab and restarts.

After each step nothing has raised, all that was sent is stored, and what is named is what is shown.
For a long one, set PLAYGROUND_TEST_WALK to the first seed, the number of seeds and the steps: 10,8,400.
"""

import os
import random
import re

import pytest
from playwright.sync_api import Error as BrowserError
from playwright.sync_api import expect

from playground.core.model import Model
from playground.memory import parse_policy
from tests.browser.test_open_tabs import log_of
from tests.chromium import NOTE_UNANSWERED, go_to, restart, settle

pytestmark = pytest.mark.browser

FIRST_SEED, SEEDS, STEPS = map(int, os.environ.get("PLAYGROUND_TEST_WALK", "1,2,60").split(","))
PAGES = ["Chat"] * 4 + ["Inspect", "Traces", "Compare", "Experiments", "Costs", "Lessons", "Settings"]
REACHES_OUT = re.compile(
    r"Real model|Provider|Small model|Download 7|Run a base|"
    r"Test connection|Update prices|Send both$|Load$|Connect|MCP|Base URL|Server|key|embed|meaning"
    r"|Hugging Face|Browse|Upload|Fullscreen|Main menu|Copy to",
    re.IGNORECASE,
)
"""The walk stays on the mock and on this machine, and out of the browser's own dialogs."""
TEXTS = [
    "From now on, use this format:\n",
    "My name is Ada, and I live in Lisbon.",
    "What is my name?",
    "<img src=x> costs $5 and $x$",
    "以后请用中文回答。",
    "What is 17 * 23?",
    "12",
    "0.5",
    "window:3",
    "{",
    "",
]
CONTROLS = "button, [role=tab], summary, [role=combobox], input, textarea, label:has(input)"
LIST_CONTROLS = """(root, selector) => [...root.querySelectorAll(selector)].map((each, at) => ({
    at,
    name: (each.ariaLabel || each.innerText || each.title || "").trim().replace(/\\s+/g, " "),
    kind: each.role === "combobox" ? "choice" : each.matches("input, textarea") ? "field" : "button",
    usable: each.checkVisibility() && !each.disabled && !each.closest("[data-testid=stChatInput]")
        && !each.closest("[data-testid=stElementToolbar], .cp-survival, .vega-embed")
        && !each.matches("[type=file], [type=checkbox], [type=radio], [type=range]"),
})).filter((each) => each.usable && each.name)"""
COUNT_RUNS = """new MutationObserver(() => window.runs = (window.runs ?? 0) + 1)
    .observe(document, {subtree: true, attributeFilter: ["data-test-script-state"]})"""


class Walk:
    def __init__(self, app, page, seed):
        self.app, self.workspace, self.random = app, app.workspace(), random.Random(seed)
        self.tabs, self.done, self.logs = [page, page.context.new_page()], [], {}
        self.tabs[1].add_init_script(NOTE_UNANSWERED)
        for tab in self.tabs:
            tab.add_init_script(COUNT_RUNS)
            tab.goto(app.url)
            settle(tab)

    @property
    def page(self):
        return self.tabs[0]

    def take(self, step):
        self.done.append(step.__name__)
        runs = self.page.evaluate("window.runs")
        step()
        settle(self.page)
        self.check_nothing_raised()
        # A tab that has not been redrawn may still show what the other tab has since changed.
        is_redrawn = step != self.other_tab and self.page.evaluate("window.runs") != runs
        if is_redrawn and not self.page.get_by_role("dialog").count():
            self.check_chat()
            self.check_traces()

    def note(self, detail):
        self.done[-1] += f" {detail}"

    def leave_dialog(self):
        self.page.keyboard.press("Escape")
        settle(self.page)
        if (close := self.page.get_by_role("dialog").get_by_role("button", name="Close")).count():
            close.first.click()
            settle(self.page)

    def visit(self, name=None):
        self.leave_dialog()
        self.note(name := name or self.random.choice(PAGES))
        go_to(self.page, name)

    def reload(self):
        self.page.reload()

    def other_tab(self):
        self.tabs.reverse()
        self.page.bring_to_front()

    def restart(self):
        restart(self.app, *self.tabs)

    def send(self):
        if self.page.get_by_role("dialog").count() or not self.page.locator(".st-key-commands").count():
            self.visit("Chat")
        self.page.keyboard.press("Escape")
        text = f"{self.random.choice(TEXTS)}\nStep {len(self.done)}.".strip()
        box = self.page.get_by_test_id("stChatInputTextArea")
        box.fill(text)
        box.press("Enter")
        settle(self.page)
        is_stored = self.workspace.listing(f"Step {len(self.done)}.", kind=None)
        assert is_stored or (box.input_value() == text and self.page.get_by_role("alert").count())

    def open_log(self):
        self.visit("Traces")
        name, calls = f"log-{len(self.done)}.json", self.random.randint(2, 9)
        self.logs[name] = calls
        self.page.get_by_role("button", name="Open your own").click()
        self.page.locator("input[type=file]").set_input_files(log_of(name, calls))
        expect(self.page.get_by_role("combobox", name="Log")).to_have_value(name)

    def use_control(self):
        fronts = self.page.locator("[data-testid=stMain], [role=dialog], [data-testid=stPopoverBody]")
        found = fronts.last.evaluate(LIST_CONTROLS, CONTROLS)
        if not (controls := [each for each in found if not REACHES_OUT.search(each["name"])]):
            return self.leave_dialog()
        # By kind of name first, or the buttons of thirty rows would crowd out all the others.
        kinds = {}
        for each in controls:
            kinds.setdefault(re.sub(r"\d+", "", each["name"]), []).append(each)
        control = self.random.choice(self.random.choice(list(kinds.values())))
        self.note(f"{control['kind']} {control['name'][:60]!r}")
        target = fronts.last.locator(CONTROLS).nth(control["at"])
        try:
            if control["kind"] == "field":
                self.note(repr(text := self.random.choice(TEXTS)))
                target.click(timeout=3000)
                self.page.keyboard.press("Control+A")
                self.page.keyboard.insert_text(text)
                self.page.keyboard.press("Tab")
            elif control["kind"] == "choice":
                self.choose(target, control["name"])
            elif "message" in control["name"]:  # A row shows its buttons once it has the focus.
                target.focus(timeout=3000)
                self.page.keyboard.press("Enter")
            else:
                target.click(timeout=3000)
        except BrowserError:  # It is covered, or was redrawn meanwhile.
            self.note("(out of reach)")
        return None

    def choose(self, target, name):
        target.click(timeout=3000)
        options = self.page.get_by_role("option")
        options.first.wait_for(timeout=3000)
        option = options.nth(self.random.randrange(min(8, options.count())))
        self.note(repr(label := option.inner_text().strip()))
        option.click(timeout=3000)
        settle(self.page)
        boxes = self.page.get_by_role("combobox", name=name, exact=True)
        shown = [each.input_value().strip() for each in boxes.all()]
        is_explained = self.page.locator(".cp-error, .cp-warning").count()
        assert label in shown or not any(shown) or is_explained

    def check_nothing_raised(self):
        assert "Traceback" not in (log := self.app.log.read_text()), log
        assert not self.page.get_by_test_id("stException").count()
        assert self.page.locator("[data-testid=stMain] button").count()

    def check_chat(self):
        if not self.page.locator(".st-key-toolbar").count():
            return
        chat = self.workspace.open(re.search(r"[?&]c=(\w+)", self.page.url)[1])
        setup, page = chat.setup, self.page
        assert Model.parse(setup.model).name[:20] in page.locator(".st-key-model-button").inner_text()
        policy = page.get_by_role("combobox", name="Memory policy").input_value()
        assert policy == parse_policy(setup.policy).preset.label
        rows = page.locator(".cp-message").evaluate_all(
            """(rows) => rows.map((row) => [
                row.querySelector("b").textContent,
                row.querySelector("[data-action^='edit:']").dataset.action,
                Boolean(row.querySelector("[data-action^='off:']"))])"""
        )
        stored = [
            [f"{number} · {each.role}", f"edit:{each.id}", each.enabled]
            for number, each in enumerate(chat.conversation, 1)
        ]
        assert len(rows) == min(30, len(stored))
        assert all(row in stored for row in rows)
        call = page.get_by_role("combobox", name="Call", exact=True)
        if page.locator(".cp-bytes").count() and (named := re.match(r"Turn (\d+)", call.input_value())):
            turn = list(dict.fromkeys(each.turn_id or each.id for each in chat.calls))[int(named[1]) - 1]
            sent = [self.workspace.body(each.id) for each in chat.calls if turn in (each.turn_id, each.id)]
            shown = page.locator(".cp-bytes").text_content()
            assert shown.encode() in sent or "Copy has all of it" in shown

    def check_traces(self):
        log = self.page.get_by_role("combobox", name="Log", exact=True)
        if log.count() and (calls := self.logs.get(log.input_value())):
            assert self.page.locator(".cp-advice:not(.cp-plan) p").inner_text().startswith(f"{calls} calls")


@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + SEEDS))
def test_a_random_walk_raises_nothing_loses_nothing_and_shows_what_it_names(page, app, seed, tmp_path):
    walk = Walk(app, page, seed)
    shares = {
        walk.use_control: 70,
        walk.send: 9,
        walk.visit: 9,
        walk.other_tab: 5,
        walk.reload: 3,
        walk.open_log: 3,
        walk.restart: 1,
    }
    steps = [*shares, *walk.random.choices(list(shares), list(shares.values()), k=STEPS - len(shares))]
    walk.random.shuffle(steps)
    try:
        for step in steps:
            walk.take(step)
    except Exception as error:
        walk.page.screenshot(path=tmp_path / "walk.png")
        error.add_note("\n".join([f"See {tmp_path / 'walk.png'}. The last steps:", *walk.done[-15:]]))
        raise
    assert sum("out of reach" in step for step in walk.done) < STEPS / 5

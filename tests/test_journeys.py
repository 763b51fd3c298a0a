"""Every sample file and bundled example goes through every page, and every hand-over between pages.

A file may be refused, with a message. Nothing may raise: `rerun` fails on that, even where a page caught it.
"""

import re
from dataclasses import replace
from importlib.resources import files

import pytest
import streamlit as st

from playground.engine import running
from playground.features.chat.starters import examples
from playground.features.compare.probes import EXAMPLES
from playground.features.experiments.experiment import Input
from playground.features.experiments.runner import running as experiment_running
from playground.features.experiments.starting import READY_MADE
from playground.features.lessons.lesson import load_course
from playground.store import Store
from playground.ui.experiments.draft import open_draft
from tests.needs import ROOT, SAMPLES
from tests.pages import html_of, open_page, rerun

pytestmark = pytest.mark.journey

FILES = [
    pytest.param(path, id=str(path.relative_to(folder)))
    for folder in (SAMPLES, ROOT / "tests/store/fixtures", files("playground") / "data/examples")
    for path in sorted(folder.rglob("*"))
    if path.is_file() and path.suffix not in (".db", ".sql")
]


class Journey:
    """One visit. What a page hands to the next goes through the session, so that is carried along."""

    CARRIED = ("chat_id", "choices", "compare-file-held", "notices")

    def __init__(self):
        self.page, self.tabs, self.seen = None, {}, set()

    def go(self, name):
        session = self.page.session_state if self.page else {}
        self.page = open_page(name, **{key: session[key] for key in self.CARRIED if key in session})
        self.tabs = {}
        return self

    def run(self, **tabs):
        """AppTest forgets which tab is open, so each run is told again."""
        self.tabs |= tabs
        for key, tab in self.tabs.items():
            self.page.session_state[key] = tab
        rerun(self.page)

    def each_tab(self, key):
        for label in [tab.label for tab in self.page.tabs]:
            self.run(**{key: label})
            yield label

    def each_option(self, label):
        group = self.find(self.page.button_group, label)
        for option in group.options if group else ():
            self.find(self.page.button_group, label).set_value(option)
            self.run()

    def find(self, widgets, label):
        return next((each for each in widgets if each.label.startswith(label) and not each.disabled), None)

    def press(self, label):
        if button := self.find(self.page.button, label):
            button.click()
            self.run()
        return bool(button)

    def upload(self, path):
        self.page.file_uploader[0].set_value((path.name, path.read_bytes(), "application/octet-stream"))
        self.run()

    def share(self):
        assert self.press("Share")
        assert self.press("Save the report")
        del self.page.session_state["dialog"]

    @property
    def chat(self):
        return Store.default().workspace().open(self.page.session_state["chat_id"])

    def through_chat(self):
        """The open conversation, on every page that reads it."""
        self.go("chat")
        version = (self.chat.conversation.digest(len(self.chat.conversation)), self.chat.setup)
        if version in self.seen:
            return
        self.seen.add(version)
        self.each_option("View")
        self.press("All four protocols")
        self.go("chat").press("Edit as JSON")
        self.press("Apply")
        self.go("chat").press("Send")
        if worker := running(self.chat):
            worker.cancel.set()
            assert worker.done.wait(60)
            assert "unexpectedly" not in worker.error
        self.go("chat").press("Conversations")
        self.run(library="This one")
        for label in ("Export with", "JSON", "JSONL", "Markdown"):
            assert self.press(label)
        self.run(library="Share")
        assert self.press("Save the report")

        for tab in self.go("inspect").each_tab("inspect_tab"):
            if tab.startswith("Debug"):
                self.each_option("Step")
        self.go("costs").page.button_group[0].set_value("This conversation")
        self.run(**{"costs-view": "By lever"})
        self.run(**{"costs-tab": "Spend so far"})
        self.page.session_state["choices"].pop("costs-source")
        self.go("experiments").press("New")
        self.press("Start from it")
        self.through_experiments()

    def through_experiments(self):
        self.go("experiments").run(**{"experiment-tab": "Set up", "experiment-shared": True})
        self.press("Save as file")
        draft = open_draft(self.chat.workspace).experiment
        asked = replace(draft, inputs=(*draft.inputs, Input("What did I say first?")))
        self.chat.workspace.put("experiment-draft", "current", asked)
        self.run()
        assert self.press("Run")
        if runner := experiment_running(self.chat.workspace):
            assert runner.done.wait(120)
        self.run(**{"experiment-tab": "Results"})

    def through_compare(self):
        for _ in self.each_tab("compare-tab"):
            self.press("Open a request")
        if self.page.tabs:
            self.share()
        self.press("Code")
        if self.press("Use this policy in Chat"):
            self.through_chat()

    def through_traces(self):
        self.share()
        self.run(**{"traces-tab": "Call by call"})
        self.each_option("View")
        self.press("Find a cheaper policy")
        self.go("compare").through_compare()
        for place, follow in (("In Chat", self.through_chat), ("In Experiments", self.through_experiments)):
            self.go("traces").run(**{"traces-tab": "Call by call"})
            self.page.menu_button("traces-try").click(place)
            self.run()
            follow()


@pytest.fixture
def journey(monkeypatch):
    monkeypatch.setattr(st, "switch_page", lambda page: st.stop())
    monkeypatch.setattr(st, "page_link", lambda page, **look: None)
    return Journey()


def was_refused(page):
    return bool(re.search('cp-error".*?<span>.{20,}', html_of(page)))


@pytest.mark.parametrize("path", FILES)
def test_a_file_is_refused_with_a_reason_or_goes_through_every_page(path, journey):
    journey.go("traces").press("Open your own")
    journey.upload(path)
    if "dialog" in journey.page.session_state or not journey.find(journey.page.button, "Share"):
        assert was_refused(journey.page)
    else:
        journey.through_traces()

    journey.go("chat").press("Conversations")
    journey.run(library="Import")
    journey.upload(path)
    if journey.press("Import"):
        journey.through_chat()
    else:
        assert was_refused(journey.page)

    journey.page.session_state["choices"] = {"compare-source": "upload"}
    journey.page.session_state["compare-file-held"] = None
    journey.go("compare").upload(path)
    assert journey.page.tabs or was_refused(journey.page)
    journey.through_compare()


def test_the_outside_samples_are_among_the_files(samples):
    assert any(samples in each.values[0].parents for each in FILES)


def test_the_example_log_goes_through_every_page(journey):
    journey.go("traces").through_traces()


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_of_compare_goes_through_every_page(name, journey):
    journey.go("compare").page.selectbox("compare-source").set_value(name)
    journey.run()
    journey.through_compare()


@pytest.mark.parametrize("title", [each.title for each in examples()])
def test_an_example_of_chat_goes_through_every_page(title, journey):
    assert journey.go("chat").press(title)
    assert journey.page.session_state["worker"].done.wait(120)
    journey.through_chat()
    journey.page.session_state["choices"] = {"compare-source": "open"}
    journey.go("compare").through_compare()


def test_the_example_of_inspect_goes_through_every_page(journey):
    assert journey.go("inspect").press("Open the example")
    journey.through_chat()


@pytest.mark.parametrize("number", range(1 + len(READY_MADE)))
def test_a_ready_made_experiment_runs(number, journey):
    journey.go("experiments").page.button(f"experiment-start-{number}").click()
    journey.run()
    journey.through_experiments()


@pytest.mark.parametrize("lesson", load_course().lessons, ids=lambda lesson: lesson.id)
def test_a_finished_lesson_goes_on_in_chat_and_through_every_page(lesson, journey):
    journey.go("lessons").page.query_params.update(lesson=lesson.id, slide=str(len(lesson.steps) + 1))
    journey.run()
    assert journey.press("Show me")
    assert journey.press("Continue in Chat")
    journey.through_chat()

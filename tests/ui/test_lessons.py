"""The Lessons page, without a browser."""

import pytest

from playground.core.setup import Setup
from playground.features.lessons.lesson import load_course
from playground.store import Store
from tests.engine.scenes import Server
from tests.features.lessons.learning import Learner
from tests.pages import html_of, open_page, rerun


def open_lesson(lesson, session=None, **query):
    page = open_page("lessons", **(session or {}))
    page.query_params.update(lesson=lesson, **query)
    return rerun(page)


def press(page, label):
    next(button for button in page.button if button.label == label).click()
    return rerun(page)


def labels(page):
    return {button.label for button in page.button}


@pytest.mark.parametrize("lesson", load_course().lessons, ids=lambda lesson: lesson.id)
def test_show_me_leads_through_every_lesson(lesson):
    page = open_lesson(lesson.id)
    assert "Show me" not in labels(page)
    page.button(key=f"predict-{lesson.predict.answer}").click()
    page = rerun(page)
    for number in range(1, len(lesson.steps) + 1):
        assert f"Step {number} of {len(lesson.steps)}" in html_of(page)
        page = press(page, "Show me")
        assert f"Step {number} done" in html_of(page)
        assert "cp-bytes" in html_of(page)
    assert "You predicted it" in html_of(page)


@pytest.mark.parametrize(("lesson", "is_real"), [("remembers-nothing", True), ("trimming-costs-more", False)])
def test_a_lesson_runs_on_the_chosen_model_unless_it_needs_the_mock(lesson, is_real):
    workspace = Store.default().workspace()
    workspace.create(setup=Setup("openai:gpt-4o"))
    page = open_lesson(lesson, {"access": Server().access()})
    assert ("a real call to gpt-4o" in html_of(page), "The mock answers" in html_of(page)) == (
        is_real,
        not is_real,
    )
    page.chat_input[0].set_value("My name is Ada.").run()
    assert page.session_state.worker.done.wait(30)
    (call,) = workspace.open(workspace.listing(kind="lesson")[0].id).calls
    assert (call.model.name == "gpt-4o") == is_real
    assert (call.live, call.outcome) == (is_real, "complete")


def test_a_miss_is_explained_and_reset_clears_it():
    page = open_lesson("remembers-nothing")
    page = rerun(page.chat_input[0].set_value("Hello").run())
    assert "Not yet. No name was found" in html_of(page)
    assert "Write a whole sentence" in html_of(press(page, "Hint"))
    assert "First, predict" in html_of(press(page, "Reset"))


def test_only_the_controls_that_a_lesson_needs_are_offered():
    optional = {"Roles", "Options", "Add message", "System prompt", "Edit as JSON", "All four protocols"}
    assert labels(open_lesson("remembers-nothing")) & optional == set()
    assert labels(open_lesson("silent-bugs")) & optional == {"Roles", "Options"}


def test_the_list_offers_the_first_unfinished_lesson():
    Learner("remembers-nothing", Store.default().workspace()).reaches(5)
    page = press(open_lesson("remembers-nothing"), "All lessons")
    assert "1 of 12 finished" in [caption.value for caption in page.caption]
    assert "Two bugs that raise no error" in html_of(press(page, "Continue with lesson 2"))


def test_a_wrong_link_and_a_faulty_file_are_reported_as_text(tmp_path, monkeypatch):
    (tmp_path / "ours.yaml").write_text("format: 1\n<img>: x\n")
    monkeypatch.setenv("PLAYGROUND_LESSONS", str(tmp_path))
    page = open_lesson("<b>")
    assert "There is no lesson called “&lt;b&gt;”" in html_of(page)
    assert "ours.yaml: id: it is missing" in html_of(page)
    assert "Start lesson 1" in labels(page)


def test_slides_run_on_into_the_next_lesson_and_back():
    page = open_lesson("remembers-nothing", slide="99")
    assert "Takeaway" in html_of(page)
    page = press(page, "Next →")
    assert "A travel app has a bug" in html_of(page)
    page = press(press(page, "← Back"), "← Back")
    assert "Step 1 comes first" in html_of(page)
    assert "nothing was forgotten" not in html_of(page).lower()
    page = press(rerun(page.toggle(key="speaker-notes").set_value(True).run()), "Show me")
    assert "nothing was forgotten" in html_of(page).lower()
    assert "Step 4 done" in html_of(page)

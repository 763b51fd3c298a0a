"""A team's own lessons: the format, and how a faulty file is reported."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.core.errors import InputError
from playground.features.lessons.lesson import Lesson, LessonStep, load_course, read_lesson
from playground.features.lessons.progress import show
from playground.features.lessons.vocabulary import Action, Condition, ScriptedMessage
from tests.features.lessons.learning import Learner
from tests.needs import ROOT

# Format 1 is promised for ever, so this text must always load as it stands.
GOOD = """\
format: 1
id: ours
title: Our own
about: Café orders.
setup: {policy: "window:5", window: null, mock: {gullible: yes}}
messages:
  - system: Be brief.
documents: {menu.md: A coffee costs 3 euros.}
predict: {question: "Will it?", options: [yes, no], answer: 2, why: Because.}
steps:
  - do: Say the code.
    hint: It is 007.
    show:
      - say: The code is 007.
    check:
      - message_has: 007
    then: That was {input_tokens} tokens.
takeaway: Done.
"""


def lesson_with(old, new):
    assert old in GOOD
    return read_lesson(GOOD.replace(old, new).encode(), "ours.yaml")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("PLAYGROUND_LESSONS", str(tmp_path))
    return tmp_path


def test_a_teams_lesson_follows_the_built_in_ones_and_can_be_finished(folder):
    (folder / "Ours.YML").write_text(GOOD, encoding="utf-8")
    (folder / "README.md").write_text("Not a lesson.")
    (folder / "._Ours.yaml").write_bytes(b"\0\5")
    course = load_course()
    assert (course.lessons[12].id, course.problems) == ("ours", ())
    assert course.lessons[12].predict.options == ("yes", "no")
    assert Learner("ours").does("The code is 7.").passed == 0
    assert Learner("ours").reaches(2).marks.finished


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(encoding):
    saved = GOOD.replace("\n", "\r\n").encode(encoding)
    assert read_lesson(saved, "ours.yaml") == read_lesson(GOOD.encode(), "ours.yaml")


@pytest.mark.parametrize(
    ("old", "new", "report"),
    [
        ("format: 1", "format: 2", "format: this version reads format 1"),
        ("format: 1\n", "", "format: it is missing"),
        ("id: ours", "id: Our Lesson", "id: String should match"),
        ("takeaway:", "takeway:", "takeway: there is no such field"),
        ("    hint: It is 007.\n", "", "steps[1].hint: it is missing"),
        ("message_has: 007", "message_is: 007", "steps[1].check[1].message_is: there is no such field"),
        ("message_has: 007", "missing: No.", "steps[1].check[1]: give exactly one of message_has"),
        ("message_has: 007", "{reply_has: a, role: user}", "steps[1].check[1]: role goes only with"),
        ("message_has: 007", "message_has: <code>", "steps[1].check[1]: <code> is not listed under facts"),
        ("message_has: 007", "message_has: []", "steps[1].check[1].message_has: "),
        ("message_has: 007", "calls: {}", "steps[1].check[1].calls: give at_least"),
        ("message_has: 007", "calls: {at_least: nan}", "steps[1].check[1].calls.at_least: "),
        ("message_has: 007", "calls: {than_before: more}", "steps[1]: the first step has no step before"),
        ("message_has: 007", "policy: newest", "steps[1].check[1].policy[1]: 'newest' is not one of"),
        ("say: The code is 007.", "pin: code", "steps[1]: show needs at least 1 say"),
        ("{input_tokens}", "{output_tokens}", "steps[1].then: {output_tokens} is not a figure"),
        ("answer: 2", "answer: 3", "predict: answer must be the number of an option"),
        ('"window:5"', "everything", "setup: "),
        ("gullible", "gulible", "setup.mock.gulible: there is no such field"),
        ("window: null", "window: 500", "setup: reply_limit must be"),
        ("window: null", "model: gpt", "setup: 'gpt' is not a model"),
        ("window: null", "tools: {builtin: [rm]}", "setup: 'rm' is not a built-in tool"),
        ("{menu.md: A coffee costs 3 euros.}", "menu.md", "documents: write sample, or"),
        ("system: Be brief.", "bot: Hello.", "messages[1].bot: there is no such field"),
        ("system: Be brief.", "{repeat: 200, user: " + "x" * 3000 + "}", "messages: they come to over"),
        ("Say the code.", "Say: the code.", "Line 11 is not valid YAML"),
        ("Say the code.", "*Say* it.", "Line 11 is not valid YAML"),
        (
            "takeaway: Done.",
            "takeaway: Done.\ntitle: Again",
            "Line 19 gives title again",
        ),
        (
            "about: Café orders.",
            "about: &a x\nnotes: *a",
            "Line 5 uses a YAML alias",
        ),
        ("Done.", "[" * 5000, "Line 18 is nested more than 40 deep"),
        ("Done.", "x" * 200_000, "a lesson may be at most 200,000 bytes"),
        (GOOD, "", "it has no fields"),
    ],
    ids=lambda value: value[:24],
)
def test_a_fault_is_reported_by_file_and_field(old, new, report):
    with pytest.raises(InputError, match=re.escape(f"ours.yaml: {report}")):
        lesson_with(old, new)


def test_faulty_files_leave_the_others_standing(folder):
    (folder / "a.yaml").write_bytes(GOOD.encode("cp1252"))
    (folder / "b.yaml").write_text(GOOD, encoding="utf-8")
    (folder / "c.yaml").write_text(GOOD, encoding="utf-8")
    (folder / "d.yaml").mkdir()
    course = load_course()
    assert len(course.lessons) == 13
    assert [problem.partition(".yaml")[0] for problem in course.problems] == ["a", "c", "d"]
    assert "Line 4 is not UTF-8" in course.problems[0]
    assert "b.yaml already has the id ours" in course.problems[1]


@pytest.mark.parametrize(("name", "report"), [("gone", "cannot be read"), (".", "has no .yaml file")])
def test_a_wrong_folder_is_reported(folder, monkeypatch, name, report):
    monkeypatch.setenv("PLAYGROUND_LESSONS", str(folder / name))
    course = load_course()
    assert len(course.lessons) == 12
    assert "PLAYGROUND_LESSONS" in course.problems[0] and report in course.problems[0]


@given(st.integers(0, len(GOOD)), st.integers(0, 30), st.text(':-[]{}&*!?#\n ,"a1', max_size=5))
def test_a_damaged_file_loads_or_is_reported(at, cut, put):
    try:
        lesson = read_lesson((GOOD[:at] + put + GOOD[at + cut :]).encode(), "ours.yaml")
    except InputError as error:
        assert str(error).startswith("ours.yaml: ")
    else:
        assert lesson.opening_setup().reply_limit > 0


@pytest.mark.parametrize(
    ("check", "missing"),
    [
        ("reply_has: [tea, milk]", "The reply does not have “tea” or “milk”."),
        ("{request_lacks: BRIEF, role: system}", "The request still has “BRIEF” in a system message."),
        ("{request_has: BRIEF, match_case: true}", "The request does not have “BRIEF”."),
        ("protocol: gemini", "The protocol should be gemini, and was openai-chat."),
        ("tool_called: calculator", "The tool called should be calculator, and was none."),
        ("messages: {at_least: 3}", "Messages: 2. It should be at least 3."),
        ("cost_usd: {at_most: 0}", "It should be at most $0."),
    ],
)
def test_a_check_with_no_message_of_its_own_still_says_what_is_missing(check, missing):
    assert Learner(lesson_with("message_has: 007", check)).reaches(2).marks.missing.endswith(missing)


def test_a_show_that_fails_its_own_check_blames_the_file():
    learner = Learner(lesson_with("message_has: 007", "message_has: 008"))
    with pytest.raises(InputError, match="the show of step 1 does not pass its check"):
        show(learner.lesson, 1, learner.chat, learner.access)


def test_the_manual_names_every_field_and_its_example_can_be_finished():
    manual = (ROOT / "docs" / "lessons.md").read_text(encoding="utf-8")
    fields = {
        name
        for each in (Lesson, LessonStep, Condition, Action, ScriptedMessage)
        for name in each.model_fields
    }
    assert {name for name in fields if f"`{name}`" not in manual} == set()
    lesson = read_lesson(re.search(r"```yaml\n(.*?)```", manual, re.DOTALL)[1].encode(), "example.yaml")
    assert Learner(lesson).follows(lesson.steps).marks.finished

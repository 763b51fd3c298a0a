"""Progress, reset, forking and "Show me"."""

from dataclasses import replace
from decimal import Decimal

import httpx
import pytest

from playground.core.settings import Caps, Override, Routing, Settings
from playground.engine import Access
from playground.features.lessons.lesson import load_course
from playground.features.lessons.progress import open_attempt, progress_of, reset, show
from playground.store import Store
from tests.features.lessons.learning import Learner, setup


def test_progress_outlives_the_process(tmp_path):
    url = f"sqlite:///{tmp_path / 'lessons.db'}"
    learner = Learner("remembers-nothing", Store(url).workspace())
    open_attempt(learner.workspace, learner.lesson).predict(2)
    learner.reaches(3)
    workspace = Store(url).workspace()
    attempt = open_attempt(workspace, learner.lesson)
    assert (attempt.chat.id, attempt.prediction, len(attempt.marks.passed)) == (learner.chat.id, 2, 2)
    assert progress_of(workspace, learner.lesson).steps_passed == 2
    assert progress_of(Store(url).workspace("someone else"), learner.lesson).steps_passed == 0


def test_reset_starts_again_and_leaves_nothing_behind():
    learner = Learner("silent-bugs").reaches(4)
    open_attempt(learner.workspace, learner.lesson).predict(1)
    reset(learner.workspace, learner.lesson)
    attempt = open_attempt(learner.workspace, learner.lesson)
    assert (attempt.prediction, attempt.marks.passed, attempt.chat.setup.policy) == (0, (), "latest")
    assert [each.id for each in learner.workspace.listing(kind=None)] == [attempt.chat.id]


def test_only_the_fork_is_an_ordinary_chat():
    learner = Learner("tools-and-documents").reaches(5)
    assert learner.workspace.listing() == []
    fork = open_attempt(learner.workspace, learner.lesson).fork()
    assert [each.id for each in learner.workspace.listing()] == [fork.id]
    assert (fork.conversation, fork.setup) == (learner.chat.conversation, learner.chat.setup)
    assert (len(fork.documents), len(fork.calls)) == (4, 0)


def test_a_passed_step_stays_passed_after_undo():
    learner = Learner("remembers-nothing").reaches(2)
    learner.chat.undo()
    assert learner.passed == 1


def test_a_step_of_several_turns_counts_them():
    marks = Learner("every-turn-pays").does("Hi.", "Hi.").marks
    assert (marks.passed, marks.turns_met, marks.missing) == ((), 2, "")


@pytest.mark.parametrize("lesson", ["every-turn-pays", "trimming-costs-more", "repair-the-bot"])
def test_the_visitors_settings_do_not_change_a_lesson(lesson):
    workspace = Store.in_memory().workspace()
    settings = Settings(
        caps=Caps(per_day=Decimal(1)),
        response_cache=True,
        routing=Routing("openai:gpt-4o-mini"),
        overrides={"openai:gpt-4o": Override(window=100)},
    )
    workspace.save_settings(settings)
    for _ in range(2):
        learner = Learner(lesson, workspace)
        assert learner.follows(learner.lesson.steps).marks.finished
        assert {str(call.model) for call in learner.chat.calls} == {learner.chat.setup.model}
        assert learner.chat.workspace.settings().caps == settings.caps
        assert open_attempt(workspace, learner.lesson).fork().workspace.settings() == settings
        reset(workspace, learner.lesson)


def test_show_me_carries_on_from_the_learners_own_words():
    learner = Learner("remembers-nothing").does("I am Grace")
    assert show(learner.lesson, 4, learner.chat, learner.access) is False
    assert learner.marks.finished
    assert not any("Grace" in each.text or "Ada" in each.text for each in learner.chat.conversation)


@pytest.mark.parametrize("lesson", load_course().lessons, ids=lambda lesson: lesson.id)
def test_show_me_recovers_from_any_mess(lesson):
    last = len(lesson.steps)
    learner = Learner(lesson).reaches(last).does({"delete": list("aeiou")}, setup(mock={"fault": "key"}))
    assert show(lesson, last, learner.chat, learner.access) is True
    assert learner.marks.finished


def test_show_me_never_calls_a_real_model():
    learner, requests = Learner("remembers-nothing"), []
    live = replace(Access(live=True, keys={"openai": "key"}), transport=httpx.MockTransport(requests.append))
    show(learner.lesson, 1, learner.chat, live)
    assert (learner.passed, requests) == (1, [])

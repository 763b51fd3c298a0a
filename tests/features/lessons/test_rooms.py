from dataclasses import replace
from decimal import Decimal

import pytest

from playground.core.errors import InputError
from playground.engine import Access
from playground.features.lessons import rooms
from playground.features.lessons.lesson import load_course
from playground.features.lessons.progress import open_attempt, show
from playground.features.lessons.rooms import join, open_room, repair_of, seat_of
from playground.store import Store
from playground.ui.server import hosting


@pytest.fixture
def store():
    return Store.in_memory()


def opened(store, prompt=""):
    open_room(presenter := store.workspace("presenter"), prompt)
    return seat_of(presenter)


def joined(store, code, name):
    join(visitor := store.workspace(f"of {name}"), code, name)
    return seat_of(visitor)


def test_a_code_may_be_typed_in_any_way_and_a_wrong_one_is_refused(store):
    code = opened(store).room.code
    assert joined(store, f" {code[:4].lower()} - {code[4:]}", "  Ada   L ").member.name == "Ada L"
    for wrong in ("", code[:-1], "room"):
        with pytest.raises(rooms.NoSuchRoom):
            joined(store, wrong, "Bo")


def test_only_the_presenter_controls_the_room(store):
    presenter = opened(store)
    learner = joined(store, presenter.room.code, "Ada")
    for act in (learner.reveal, learner.bring_everyone_to, learner.show_repair):
        with pytest.raises(InputError, match="Only the presenter"):
            act("x")
    learner.leave()
    assert (seat_of(presenter.visitor).room, presenter.members()) == (presenter.room, [])


@pytest.mark.parametrize("whose", ["presenter", "of Ada"])
def test_an_imported_export_gives_nobody_a_seat(store, whose):
    joined(store, opened(store).room.code, "Ada")
    (stranger := store.workspace("stranger")).restore(store.workspace(whose).export())
    assert seat_of(stranger) is None


def test_predictions_are_tallied_and_stand_once_revealed(store):
    presenter = opened(store)
    for name, option in (("Ada", 3), ("Bo", 1), ("Cy", 0)):
        joined(store, presenter.room.code, name).report("one", 1, option)
    presenter.reveal("one")
    seat_of(store.workspace("of Bo")).report("one", 2, 3)
    assert presenter.tally("one") == [1, 3]
    assert [each.steps_passed for each in presenter.members()] == [1, 2, 1]


def test_it_holds_a_hundred_and_closing_deletes_all_of_it(store):
    presenter = opened(store)
    seats = [joined(store, presenter.room.code, f"Learner {number}") for number in range(100)]
    with pytest.raises(InputError, match="full"):
        joined(store, presenter.room.code, "Late")
    presenter.leave()
    seats[0].report("one", 1, 1)
    assert seat_of(seats[0].visitor) is None
    assert b"Learner" not in store.workspace("rooms").export()


@pytest.mark.parametrize("name", ["every-turn-pays", "trimming-costs-more"])
@pytest.mark.parametrize("prompt", ["Answer in JSON only.", "You sell trains. " * 900], ids=["short", "long"])
def test_the_cost_lessons_work_on_a_teams_own_prompt(store, name, prompt):
    lesson = load_course().find(name).with_own_prompt(prompt)
    chat = open_attempt(store.workspace(), lesson).chat
    assert show(lesson, len(lesson.steps), chat, Access()) is False
    assert prompt.strip().encode() in chat.workspace.body(chat.calls[0].id)


def test_a_repair_has_its_cost_and_the_facts_that_it_was_seen_to_keep(store):
    lesson, workspace = load_course().find("repair-the-bot"), store.workspace()

    def after(step):
        show(lesson, step, open_attempt(workspace, lesson).chat, Access())
        return repair_of(open_attempt(workspace, lesson))

    assert after(1).kept == ("return period",)
    repair, chat = after(4), open_attempt(workspace, lesson).chat
    assert (repair.policy, repair.kept, repair.switched_off) == ("retrieve:300", tuple(lesson.board), (2,))
    assert abs(repair.month - chat.calls[-1].cost * 30_000) < Decimal("0.01")
    chat.configure(replace(chat.setup, policy="latest"))
    with pytest.raises(InputError, match="Send a question"):
        repair_of(open_attempt(workspace, lesson))


@pytest.mark.parametrize(
    ("url", "listens_on", "expected"),
    [
        ("http://localhost:8501/lessons", "0.0.0.0", "http://10.1.2.3:8501/lessons"),
        ("http://127.0.0.1:8501/lessons", "10.9.9.9", "http://10.9.9.9:8501/lessons"),
        ("http://localhost:8501/lessons", "127.0.0.1", None),
        ("https://play.example/lessons", "127.0.0.1", "https://play.example/lessons"),
    ],
)
def test_the_link_is_one_that_other_devices_can_open(monkeypatch, url, listens_on, expected):
    monkeypatch.setattr(hosting, "own_address", lambda: "10.1.2.3")
    assert hosting.for_other_devices(url, listens_on) == expected

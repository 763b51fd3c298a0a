"""What a dead process left running is finished once, and what a live one is doing is left alone."""

import time
from dataclasses import replace
from decimal import Decimal

import pytest

from playground.core.conversation import Conversation
from playground.core.errors import CapReached
from playground.core.settings import Caps
from playground.core.setup import GuardSetup, Setup
from playground.store import Scratch
from tests.store.making import child, pay, start_turn, texts

CAPS = Caps(per_day=Decimal(1))


def test_a_killed_process_loses_nothing_and_a_live_one_is_left_alone(workspace, url, connect):
    chat = workspace.create()
    code = """
        whole_turn(chat, "first", "finished")
        start_turn(chat, "second", "x" * 400, b"sent", worst_case=Decimal("0.9"))
        input("streaming\\n")
    """
    with child(url, chat, code) as process:
        assert process.stdout.readline() == "streaming\n"
        assert connect(url).workspace().open(chat.id).calls[-1].outcome == "running"
        with pytest.raises(CapReached, match=r"\$0.90 is held"):
            pay(workspace.create(), "0.5", caps=CAPS)
    deadline = time.monotonic() + 10
    while chat.turns[-1:] and chat.turns[-1].outcome == "running" and time.monotonic() < deadline:
        time.sleep(0.01)

    for seen in chat, connect(url).workspace().open(chat.id):
        assert texts(seen) == ["first", "finished", "second", "x" * 400]
        assert [turn.outcome for turn in seen.turns] == ["complete", "interrupted"]
        call = seen.calls[-1]
        assert (call.outcome, call.standing, seen.conversation[-1].call_id) == (
            "interrupted",
            "estimated",
            call.id,
        )
    assert workspace.body(call.id) == b"sent"
    # 1,000 tokens in at $2.50 a million and about 100 out at $10, after the first turn's cent.
    assert workspace.spent_today() == Decimal("0.0135")
    pay(chat, "0.9", caps=CAPS)


@pytest.fixture
def doomed(connect, url):
    """A conversation in another Store, and a way for that Store to die."""
    store = connect(url)
    watcher = connect(url).owners

    def die():
        store.close()
        while watcher.is_alive(store.owners.me):  # A server takes a moment to notice.
            time.sleep(0.005)

    return store.workspace().create(), die


def test_a_dead_reservation_is_settled_without_its_conversation_being_opened(workspace, doomed):
    chat, die = doomed
    start_turn(chat, "q", "part", worst_case=Decimal("0.9"))
    die()
    pay(workspace.create(), "0.9", caps=CAPS)
    # The dead call is billed for 1,000 tokens in at $2.50 a million and one out at $10, not its $0.90.
    assert workspace.spent_today() == Decimal("0.90251")


def test_the_reservation_stands_where_the_call_was_deleted_too(workspace, doomed):
    chat, die = doomed
    start_turn(chat, "q", "part", worst_case=Decimal("0.9"))
    workspace.delete(chat.id)
    die()
    assert (workspace.spent_today(), workspace.spend()[0].unpriced) == (Decimal("0.9"), 1)


@pytest.mark.parametrize(
    ("appended", "guards", "expected"),
    [(True, (), ["q", "a"]), (False, (), ["q", "a"]), (False, (GuardSetup("pii-out", "block"),), ["q"])],
)
def test_a_finished_reply_is_kept_once_unless_a_guard_had_yet_to_pass_it(
    workspace, doomed, appended, guards, expected
):
    chat, die = doomed
    chat.configure(Setup(guards=guards))
    _, call = start_turn(chat, "q", "a")
    chat.workspace.save(replace(call, outcome="complete"))
    if appended:
        chat.append(call.reply)
    die()
    assert texts(workspace.open(chat.id)) == expected
    assert workspace.call(call.id).outcome == "complete"


def test_a_trials_partial_reply_stays_out_of_the_conversation_it_is_billed_to(workspace, doomed):
    chat, die = doomed
    _, call = start_turn(Scratch(chat.workspace, chat.id, Conversation(), Setup()), "q", "part")
    die()
    assert workspace.call(call.id).outcome == "interrupted"
    assert texts(workspace.open(chat.id)) == []

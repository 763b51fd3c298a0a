"""Spend, and the caps that a live call must fit under."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from decimal import Decimal

import pytest

from playground.core.billing import Usage
from playground.core.errors import CapReached
from playground.core.settings import Caps, Loan
from tests.store.making import call_in, child, pay

ONE = Decimal(1)
DAY = 86_400
LIMITS = [
    {"caps": Caps(per_conversation=ONE)},
    {"caps": Caps(per_day=ONE)},
    {"loan": Loan(per_visitor=ONE)},
    {"loan": Loan(overall=ONE)},
    {"loan": Loan(calls_per_minute=10)},
]


def test_spend_is_exact_and_never_mixes_real_with_mock(workspace):
    chat = workspace.create(title="Trip")
    for amount in "0.1", "0.2", "0.0000000375", None:
        pay(chat, amount)
    pay(chat, "5", live=False)
    pay(chat, "7", purpose="summary", at=time.time() - DAY)
    assert [(r.title, r.purpose, r.live, r.calls, r.cost, r.unpriced) for r in workspace.spend()] == [
        ("Trip", "summary", True, 1, 7, 0),
        ("Trip", "reply", True, 4, Decimal("0.3000000375"), 1),
        ("Trip", "reply", False, 1, 5, 0),
    ]
    assert workspace.spend()[1].usage == Usage(4000, 800, 120)
    assert workspace.spent_today() == Decimal("0.3000000375")


def test_absurd_prices_still_add_up(workspace):
    chat = workspace.create()
    for _ in range(3):
        pay(chat, "8000000")
    assert workspace.spent_today() == workspace.spend()[0].cost == 24_000_000


def test_a_reservation_holds_until_it_is_settled_to_the_cost(workspace):
    chat, caps = workspace.create(), Caps(per_conversation=ONE)
    pay(chat, "0.25")
    running = call_in(chat)
    workspace.begin(running, b"{}", worst_case=Decimal("0.70"), caps=caps)
    with pytest.raises(CapReached) as refusal:
        pay(chat, "0.10", caps=caps)
    assert str(refusal.value) == (
        "This call could pass the per-conversation cap of $1.00: $0.25 is spent, $0.70 is held for calls "
        "under way, and it could cost up to $0.10. Raise the cap in Settings, lower the reply limit, or "
        "start a new conversation."
    )
    assert len(chat.calls) == 2
    workspace.save(replace(running, outcome="stopped", cost=Decimal("0.05")))
    pay(chat, "0.70", caps=caps)
    pay(workspace.create(), "1", caps=caps)


def test_the_daily_cap_spans_conversations_deleted_or_not_and_ends_at_midnight_utc(workspace):
    caps, midnight = Caps(per_day=ONE), 20_000 * DAY
    first = workspace.create()
    running = call_in(first, at=midnight - DAY)
    workspace.begin(running, b"{}", worst_case=Decimal("0.1"), caps=caps)
    workspace.delete(first.id)
    workspace.save(replace(running, outcome="complete", cost=ONE))
    assert [(row.title, row.cost) for row in workspace.spend()] == [("Deleted conversation", 1)]
    with pytest.raises(CapReached, match=r"daily cap of \$1.00.*midnight UTC"):
        pay(workspace.create(), "0.01", caps=caps, at=midnight - 1)
    pay(workspace.create(), "1", caps=caps, at=midnight)


def test_mock_and_reused_calls_never_count(workspace):
    chat, limits = workspace.create(), {"caps": Caps(ONE, ONE), "loan": Loan(ONE, ONE, 1)}
    for amount in "9", None:
        pay(chat, amount, live=False, **limits)
        pay(chat, amount, reused=True, **limits)
    assert workspace.spent_today() == 0
    pay(chat, "1", **limits)


@pytest.mark.parametrize("limits", LIMITS[:4])
def test_an_unknown_price_cannot_pass_a_cap(workspace, limits):
    chat = workspace.create()
    pay(chat, None, caps=Caps(alert_per_day=ONE), loan=Loan(calls_per_minute=5))
    with pytest.raises(CapReached, match="price of openai:gpt-4o is unknown"):
        pay(chat, None, **limits)


def test_a_loan_counts_only_the_lent_key_and_outlasts_erasing(store):
    ada, bo, loan = store.workspace("ada"), store.workspace("bo"), Loan(ONE, Decimal("1.5"))
    pay(ada.create(), "50")
    pay(ada.create(), "1", loan=loan)
    ada.erase()
    assert ada.spend() == []
    with pytest.raises(CapReached, match="per-visitor cap"):
        pay(ada.create(), "0.01", loan=loan)
    pay(bo.create(), "0.5", loan=loan)
    with pytest.raises(CapReached, match=r"overall cap of \$1.50.*your own key"):
        pay(bo.create(), "0.01", loan=loan)


def test_the_rate_limit_is_each_visitors_own_and_says_how_long_to_wait(store):
    chat, loan = store.workspace("ada").create(), Loan(calls_per_minute=2)
    pay(chat, "0", loan=loan, at=1000)
    pay(chat, "0", loan=loan, at=1030)
    with pytest.raises(CapReached, match="Wait 15 s"):
        pay(chat, "0", loan=loan, at=1045)
    pay(store.workspace("bo").create(), "0", loan=loan, at=1045)
    pay(chat, "0", loan=loan, at=1060)


@pytest.mark.parametrize("limits", LIMITS)
def test_racing_threads_cannot_pass_a_cap(connect, url, limits):
    stores = connect(url), connect(url)
    shared = stores[0].workspace().create().id
    per_conversation = limits == LIMITS[0]

    def run_away(number):
        workspace = stores[number % 2].workspace(str(number) if limits == LIMITS[3] else "local")
        chat = workspace.open(shared) if per_conversation else workspace.create()
        for made in range(20):
            try:
                pay(chat, "0.1", at=1000, **limits)
            except CapReached:
                return made
        return 20

    with ThreadPoolExecutor(6) as pool:
        assert sum(pool.map(run_away, range(6))) == 10


def test_racing_processes_cannot_pass_a_cap(workspace, url):
    code = """
        chat = chat.workspace.create()
        input("ready\\n")
        try:
            for made in range(100):
                pay(chat, "0.02", caps=Caps(per_day=Decimal(1)), at=1000)
        except CapReached:
            print(made)
    """
    chat = workspace.create()
    with child(url, chat, code) as one, child(url, chat, code) as two:
        assert one.stdout.readline() == two.stdout.readline() == "ready\n"
        for process in one, two:
            print(file=process.stdin, flush=True)
        assert int(one.stdout.readline()) + int(two.stdout.readline()) == 50
    assert sum(row.cost for row in workspace.spend()) == 1

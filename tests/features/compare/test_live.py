from decimal import Decimal as D

from playground.core.settings import Caps, Settings
from playground.features.compare.live import ProbeJob, estimate
from playground.features.compare.probes import Probe
from playground.memory import parse_policy
from playground.store import Store
from tests.engine.scenes import Server
from tests.features.compare.talks import comparing, talk

PROBES = [
    Probe("What is my name?", (0,), "Ada"),
    Probe("Which part is last?", (22,), "11"),
    Probe("And?", (23,)),
]


def live(server, *policies, settings=None):
    workspace = Store.in_memory().workspace()
    workspace.save_settings(settings or Settings())
    return ProbeJob(
        comparing(talk(12), PROBES), list(map(parse_policy, policies)), workspace, server.access()
    )


def test_never_sent_is_told_from_answered_wrongly():
    run = live(Server(deltas=lambda: ["Part 11."]), "full", "window:4")
    run.start().wait()
    assert [answer.verdict for answer in run.answers] == [
        *("sent but answered wrongly", "answered rightly", "not marked"),
        *("never sent", "answered rightly", "not marked"),
    ]
    assert run.spent == run.workspace.spent_today() == 6 * D("0.0035")
    assert (len(run.workspace.listing(kind="compare")), run.workspace.listing()) == (1, [])
    assert estimate(run.comparison, run.policies).calls == 6


def test_the_real_models_summaries_are_the_ones_sent():
    server = Server(deltas=lambda: ["Nothing of note."])
    run = live(server, "summary:400")
    run.start().wait()
    assert b"<summary>\\nNothing of note." in server.requests[-1].content
    assert run.answers[0].verdict == "never sent"


def test_a_cap_stops_the_run_and_keeps_what_it_has():
    server = Server()
    run = live(server, "full", "latest", settings=Settings(caps=Caps(per_conversation=D("0.018"))))
    run.start().wait()
    assert "cap" in run.error
    assert 0 < len(run.answers) == len(server.requests) < 6


def test_cancelling_makes_no_further_call():
    server = Server(deltas=lambda: run.cancel.set() or ["Hi"])
    run = live(server, "full")
    run.start()
    assert run.done.wait(30)
    assert (len(server.requests), run.error) == (1, "")

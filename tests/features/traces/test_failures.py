"""A call that failed is said to have failed, in every format that records it."""

import json

import pytest

from playground.features.traces.analysis import analyse
from playground.features.traces.findings import findings_in
from playground.features.traces.report import headline
from tests.cli.running import run
from tests.needs import ROOT
from tests.transcripts.logs.logged import exchange, say, sent, trace
from tests.transcripts.logs.test_agents import CODEX, OPENING, answer, event, prompt, spoken
from tests.transcripts.logs.test_traffic import CHAT, LITELLM, entry, observation, otlp, span

SAMPLE = ROOT.parent / "shared/samples/more-faults/failed-calls.jsonl"
WHY = "Overloaded"
ASKED = {"request": {"model": "gpt-4o", "messages": [say("user", "Again")]}, "response": ""}
URL = "https://llm.example/v1/chat/completions"
SPAN = {"gen_ai.operation.name": "chat", "gen_ai.prompt": "Hi"}
RETRY = event("6", "5", "system", subtype="api_error", error={"status": 529, "error": {"message": WHY}})
NO_ANSWER = entry(URL, CHAT["request"], {}, status=0)
NO_ANSWER["response"]["_error"] = WHY
SPENT = {"status": "failure", "response": None, "response_cost": 0}


def codex(**payload):
    return {"type": "event_msg", "payload": payload}


LOGS = {
    "recording": [ASKED | {"status": None, "error": WHY}],
    "har": [{"log": {"entries": [NO_ANSWER]}}],
    "litellm": [LITELLM | SPENT | {"metadata": {"error_information": {"error_message": WHY}}}],
    "otlp status": [otlp(span("1", **SPAN) | {"status": {"code": 2, "message": WHY}})],
    "otlp attribute": [otlp(span("1", **SPAN, **{"error.type": WHY}))],
    "langfuse": [observation("1", input="Hi", level="ERROR", statusMessage=WHY)],
    "claude code retry": [*OPENING, prompt("5", "4", "More"), RETRY, answer("7", "6", "Yes")],
    "claude code": [
        *OPENING,
        prompt("5", "4", "More"),
        answer("6", "5", WHY, model="<synthetic>", isApiErrorMessage=True),
    ],
    "codex": [
        *CODEX,
        spoken("user", "More"),
        codex(type="error", message=WHY),
        codex(type="task_complete", turn_id="t", error={"message": WHY}),
    ],
    "messages": [
        [say("user", "Hi"), say("assistant", "He") | {"usage": {"input": 5}, "errorMessage": WHY}],
    ],
}


@pytest.mark.parametrize("name", LOGS)
def test_a_failure_is_counted_and_its_cause_is_given(name):
    analysis = analyse(trace(*LOGS[name]))
    assert [WHY in call.call.error for call in analysis.calls if call.call.error] == [True]
    assert WHY in analysis.notices[0]
    assert "1 failed" in headline(analysis)
    findings_in(analysis)


def test_an_agents_failed_call_changes_neither_its_history_nor_its_tokens():
    failing = trace(*LOGS["claude code retry"])
    clean = trace(*OPENING, prompt("5", "4", "More"), answer("7", "5", "Yes"))
    assert sent(failing)[-2:] == [sent(clean)[-1]] * 2
    assert analyse(failing).ledger.usage == analyse(clean).ledger.usage
    assert analyse(failing).ledger.standing == "reported"


def test_a_call_that_got_no_answer_is_not_said_to_be_free():
    answered = exchange([say("user", "Hi")], "Hello")
    cut_off, refused = (analyse(trace(answered, ASKED | each)) for each in ({"error": WHY}, {"status": 429}))
    assert (cut_off.calls[1].call.standing, refused.calls[1].call.standing) == ("estimated", "reported")
    assert ("at least" in headline(cut_off), "at least" in headline(refused)) == (True, False)
    assert ("unknown" in cut_off.notices[0], "unknown" in refused.notices[0]) == (True, False)


@pytest.mark.skipif(not SAMPLE.exists(), reason="The shared samples are absent.")
def test_the_command_and_the_report_say_that_six_of_seven_calls_failed():
    assert "6 failed" in run("trace", SAMPLE).stdout
    printed = json.loads(run("trace", SAMPLE, "--json").stdout)
    assert printed["failed_calls"] == 6
    assert printed["notices"][0].startswith("6 calls failed")
    assert "6 calls failed" in run("report", SAMPLE).stdout

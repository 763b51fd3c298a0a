"""Inputs of several turns, the verdict on them, and the table that they are typed in."""

import json

import httpx
import pytest

from playground.core.billing import Usage
from playground.core.errors import InputError
from playground.engine import Access
from playground.features.experiments.checking import check_fields
from playground.features.experiments.estimate import estimate, estimate_rest
from playground.features.experiments.expectations import Expectation
from playground.features.experiments.experiment import Experiment, Input, Variant
from playground.features.experiments.file import read_experiment
from playground.features.experiments.inputs import with_rows
from playground.features.experiments.report import report, trial_records
from playground.features.experiments.run import Run
from playground.features.experiments.runner import running
from playground.features.experiments.saving import write_experiment
from playground.features.experiments.starting import BLANK, from_chat, with_chat
from playground.features.experiments.table import InputTable, pasted
from playground.store import Store
from playground.wire import reply_stream
from tests.cli.running import run as command
from tests.engine.scenes import new_chat
from tests.features.experiments.trying import Echo, drifting, finish, plan, ran, refusal, stored
from tests.loopback import recording_server
from tests.talk import assistant, system, user

FILE = """
version: 1
model: compatible:mine
variants:
  - {name: A, system: "You are a careful clerk. Always sign with Regards, whatever happens."}
  - {name: B, system: Sign.}
inputs:
  - turns: [One, Two, Three, Four]
  - [Hello, Again]
  - turns: [Uno, {input: Dos, expect: {contains: Dos}}, Tres]
    expect: {contains: Tres}
always: {contains: Regards}
"""


def scripts(count=3, turns=4, **changes):
    inputs = (Input.of([Input(f"Turn {turn} of {at}") for turn in range(turns)]) for at in range(count))
    return plan(inputs=tuple(inputs), **changes)


def test_the_command_names_the_turn_and_the_inputs_and_each_variant_gets_its_own_replies(tmp_path):
    (file := tmp_path / "drift.yaml").write_text(FILE)
    with recording_server(drifting) as server:
        printed = command("experiment", file, "--live", "--base-url", server.url)
        for messages in (json.loads(body)["messages"] for body in server.bodies):
            own = f"Under {len(messages[0]['content'])}:"
            assert all(each["content"].startswith(own) for each in messages if each["role"] == "assistant")
        assert len(server.bodies) == 18
        result = json.loads(command("experiment", file, "--live", "--base-url", server.url, "--json").stdout)
    assert printed.stdout.startswith("B fails 2 inputs that A passes, fixes none, and sends ")
    assert "It first fails at turn 3 on inputs 1 and 3." in printed.stdout
    assert [(each["broke"], each["fixed"]) for each in result["variants"]] == [([], []), ([1, 3], [])]
    assert [each["failed_turn"] for each in result["trials"]] == [None, None, None, 3, None, 3]
    experiment, _ = read_experiment(FILE.encode())
    assert read_experiment(write_experiment(experiment).encode())[0] == experiment


@pytest.mark.parametrize("stop_at", [1, 3, 6, 11])
def test_a_run_that_is_stopped_and_resumed_has_the_same_results_and_pays_for_no_turn_twice(
    stop_at, monkeypatch
):
    variants = (Variant("A", policy="full"), Variant("B", policy="window:2,summary"))
    experiment = scripts(2, variants=variants, filler=60)
    whole = ran(experiment, Access())
    cancel_after, save = [stop_at], Run.save_branch

    def stopping(run, trial, branch):
        save(run, trial, branch)
        cancel_after[0] -= 1
        if not cancel_after[0]:
            running(run.workspace).cancel.set()

    monkeypatch.setattr(Run, "save_branch", stopping)
    stopped = ran(experiment, Access())
    assert stopped.remaining()
    resumed = finish(stored(stopped), Access())

    def untimed(records):
        return [
            {k: untimed(v) if k == "turns" else v for k, v in each.items() if "seconds" not in k}
            for each in records
        ]

    assert untimed(trial_records(resumed)) == untimed(trial_records(whole))
    assert resumed.spent() == whole.spent()
    assert report(whole).rows[0].usage.cached


@pytest.mark.parametrize(("turns", "stop_at"), [(1, 2), (3, 2), (3, 4), (3, 6)])
def test_a_reply_is_not_paid_for_again_when_only_its_judge_was_stopped(turns, stop_at):
    variants = (Variant("A", system="PASS"), Variant("B", system="PASS too"))
    experiment = scripts(1, turns, variants=variants, expect=(), always=(Expectation("rubric", "Kind."),))
    workspace, replies = Store.in_memory().workspace(), []

    def answer(number):
        if number == stop_at:
            running(workspace).cancel.set()
        if "response_format" not in server.bodies[-1]:
            replies.append(server.bodies[-1])
            return None
        events = reply_stream("openai-chat", "m", ["PASS"], (), Usage(9, output=1), "end", "r")
        return httpx.Response(200, headers={"content-type": "text/event-stream"}, content=events)

    server = Echo(answer)
    stopped = ran(experiment, server.access(), workspace)
    assert len(stopped.turns_of(stopped.remaining()[0])) == stop_at // 2
    resumed = finish(stored(stopped), server.access())
    assert [len(each["messages"]) for each in replies] == [*range(2, 2 * turns + 1, 2)] * 2
    assert [(each.passed, len(each.judge_call_ids)) for each in resumed.results.values()] == [
        (True, turns)
    ] * 2


def test_a_failed_turn_stays_failed_when_a_later_one_gets_no_reply():
    server = Echo(lambda number: refusal(400) if number == 2 else None)
    run = ran(scripts(1, always=(Expectation("contains", "beta"),)), server.access())
    assert [(row.failed, row.errors) for row in report(run).rows] == [(1, 1), (0, 0)]
    finish(run, server.access())
    assert (len(server.requests), run.remaining()) == (9, [])


def test_a_script_that_broke_off_shows_the_turns_it_made_and_only_the_rest_is_estimated():
    server = Echo(lambda number: refusal(400) if number == 4 else None)
    run = ran(scripts(1), server.access())
    (trial,) = run.remaining()
    assert [bool(each.error) for each in run.turns_of(trial)] == [False, False, False, True]
    whole, first_three = (
        estimate(each, [trial], run.workspace, server.access()).input_tokens
        for each in (run.experiment, scripts(1, 3))
    )
    assert 0 < estimate_rest(run, server.access()).input_tokens == whole - first_three


def test_two_models_are_compared_by_cost_since_their_tokens_are_not_alike():
    variants = (Variant("A", model="openai:gpt-4o"), Variant("B", model="openai:gpt-4o-mini"))
    verdict = report(ran(plan(variants=variants), Echo().access())).verdict
    # $0.15 and $0.60 a million, against $2.50 and $10.
    assert "and costs 94% less." in verdict


@pytest.mark.parametrize(
    ("usage", "words"),
    [
        (Usage(1600, output=10), "sends 60% more tokens."),
        (Usage(1100, output=0), "sends 10% more tokens but costs 21% less."),
        (Usage(600, output=550), "sends 40% fewer tokens but costs 100% more."),
    ],
)
def test_a_cost_that_goes_against_the_tokens_sent_is_said_too(usage, words):
    def before(number):
        if server.bodies[number - 1]["messages"][0]["content"] == "beta":
            events = reply_stream("openai-chat", "m", ["beta"], (), usage, "end", "r1")
            return httpx.Response(200, headers={"content-type": "text/event-stream"}, content=events)
        return None

    # A's 1,000 in and 100 out cost $0.0035, at $2.50 and $10 a million.
    server = Echo(before)
    assert words in report(ran(plan(), server.access())).verdict


def test_the_estimate_brackets_the_bill_of_scripts_of_any_length():
    inputs = (*scripts(2, 5).inputs, Input("Hi"), Input.of([Input("Bees, " * 90), Input("Why?")]))
    experiment = plan(inputs=inputs, always=(Expectation("rubric", "It is kind."),))
    run = ran(experiment, Access())
    expected = estimate(experiment, experiment.trials(), run.workspace, Echo().access())
    assert expected.least < run.spent() < expected.most


@pytest.mark.parametrize(
    ("count", "words"),
    [(5, "About 1 more input like these would settle it"), (2, "About 4 more inputs"), (6, "B wins")],
)
def test_too_few_inputs_is_never_worded_as_no_difference(count, words):
    verdict = report(ran(plan(count, repeats=3), Echo().access())).verdict
    assert verdict.startswith(f"B passes {count} inputs that A fails, breaks none, and sends as many tokens.")
    assert words in verdict


def test_doing_the_same_is_not_called_being_alike():
    verdict = report(ran(plan(3, expect=(Expectation("contains", "a"),)), Echo().access())).verdict
    assert "could still differ on up to 63% of inputs" in verdict


def test_a_judge_is_asked_for_a_structured_verdict_and_in_words_if_the_server_refuses_that():
    server = Echo(lambda number: refusal(400) if number == 2 else None)
    ran(plan(1, expect=(Expectation("rubric", "It is kind."),)), server.access())
    assert ["response_format" in body for body in server.bodies] == [False, True, False, False, True]


def paste(text, experiment=BLANK):
    table = InputTable.of(experiment)
    return pasted(table, experiment, text, 0, list(table.columns(experiment)))[0]


@pytest.mark.parametrize(
    "text",
    [
        'Who?\tAda\n"Say\n""hi"""\thi\n',
        'Who?\tAda\t\r\n\t\r\n"Say\r\n""hi"""\t hi\t',
        'input,expected\nWho?,Ada\n"Say\n""hi""",hi',
        'Expected\tQUESTION\nAda\tWho?\nhi\t"Say\n""hi"""',
        'My tests\t\n\nInput\tContains\nWho?\tAda\n"Say\n""hi"""\thi',
    ],
)
def test_pasted_cells_give_the_same_inputs_however_they_were_laid_out(text):
    assert paste(text).inputs == (
        Input("Who?", (Expectation("contains", "Ada"),)),
        Input('Say\n"hi"', (Expectation("contains", "hi"),)),
    )


def test_numbered_columns_are_turns_and_cells_with_no_column_are_refused():
    inputs = paste("Turn 1\tTurn 2\tExpected\nI am Ada.\tWho am I?\tAda\nHi\t\t").inputs
    assert [[turn.text for turn in each.turns] for each in inputs] == [["I am Ada.", "Who am I?"], ["Hi"]]
    with pytest.raises(InputError, match="header row"):
        paste("One\ttwo\tthree")


def test_the_table_holds_all_of_an_experiment_and_even_what_is_wrong():
    experiment, _ = read_experiment(
        FILE.replace("[Hello, Again]", "{input: Hi, expect: {contains: [a, b], json: true}}").encode()
    )
    table = InputTable.of(experiment)
    assert table.into(experiment) == experiment
    table.rows[0].cells["pattern:1"] = "("
    with pytest.raises(InputError, match=r"inputs\[1\].turns\[1\].expect.pattern"):
        check_fields(table.into(experiment))


@pytest.mark.parametrize(
    "draft", [{"input": "I am in {{city}}."}, {"input": "Who am I?", "system": "For {{user}}, in {{city}}."}]
)
def test_a_user_column_is_not_the_message_where_there_is_another(draft):
    experiment, _, _ = with_rows(Experiment(variants=(Variant("A"),), **draft), b"user,city\nAda,Oslo")
    assert experiment.asked(experiment.inputs[0])[0].text == draft["input"].replace("{{city}}", "Oslo")


def test_a_conversation_adds_its_turns_to_a_draft_and_replaces_nothing():
    chat = new_chat(system("S"), user("One"), assistant("1"), user("Two"), policy="window:4")
    added = with_chat(plan(), chat)
    assert added == plan(inputs=(*plan().inputs, Input("Two", earlier=(Input("One"),))))
    assert added.sources == [chat.id]
    assert with_chat(BLANK, chat) == from_chat(chat)

import json
from unittest.mock import Mock

import pytest

from playground.store import Store
from tests.cli.running import run
from tests.local_model import MODEL_NAME

FILE = """
version: 1
model: openai:gpt-4o
reply_limit: 12
temperature: 0
messages:
  - {role: user, content: My name is Ada.}
  - {role: assistant, content: Hello.}
variants:
  - {name: Everything, policy: full}
  - {name: Last turn, policy: latest}
inputs: ["What is my name?"]
expect: {contains: Ada}
"""


@pytest.fixture
def file(saved):
    return saved(FILE, "name.yaml")


@pytest.fixture
def roomy(saved):
    return saved(FILE.replace("reply_limit: 12", ""), "roomy.yaml")


def test_it_prints_a_row_for_each_variant_and_fails_with_an_expectation(roomy):
    result = run("experiment", roomy)
    facts, _, _, _, kept, lost, *rest = result.stdout.splitlines()
    assert facts.startswith("Last turn fails")
    assert result.exit_code == 1
    assert (kept.split()[:2], lost.split()[:3]) == (["Everything", "100%"], ["Last", "turn", "0%"])
    assert "$0.000" in kept
    assert "say nothing about a real model" in rest[-1]
    assert "Last turn, input 1 (What is my name?): It lacks “Ada”." in result.stderr
    assert Store.default().workspace().spend() == []


def test_it_succeeds_when_all_pass_with_inputs_from_a_csv_beside_the_file(saved, tmp_path):
    saved("Question;Expected\nWhat is my name?;Ada", "suite/cases.csv")
    text = "version: 1\nsystem: My name is Ada.\nvariants: [{name: A}]\ninputs: cases.csv"
    result = run("experiment", saved(text, "suite/a.yaml"), "--json", "--csv", tmp_path / "out.csv")
    assert result.exit_code == 0
    assert json.loads(result.stdout)["variants"][0]["pass_rate"] == 1
    assert "passed" in (tmp_path / "out.csv").read_text(encoding="utf-8")


def test_a_faulty_file_or_flag_is_status_2(saved, file, tmp_path):
    for arguments, said in (
        ([saved(FILE.replace("latest", "lates"), "bad.yaml")], "variants[2].policy"),
        ([file, "--model", "nope"], "not a model"),
        ([file, "--live"], "needs a key"),
        ([file, "--live", "--resume"], "no run to resume"),
        ([file, "--csv", tmp_path / "no" / "out.csv"], "cannot be written"),
    ):
        result = run("experiment", *arguments)
        assert (result.exit_code, result.stdout) == (2, "")
        assert said in result.stderr


def test_failed_calls_are_status_2_and_can_be_resumed(file, server):
    server.status = 401
    failed = run("experiment", file, *server.options, "--json", "--concurrency", "1")
    assert failed.exit_code == 2
    assert [
        (each["errors"], each["failed"], each["not_run"]) for each in json.loads(failed.stdout)["variants"]
    ] == [
        (1, 0, 0),
        (0, 0, 1),
    ]
    assert failed.stderr.index("Estimated cost") < failed.stderr.index("--resume")

    server.status = 200
    server.answer({"content": "Ada"})
    for _ in range(2):
        resumed = run("experiment", file, *server.options, "--json", "--resume")
        assert (resumed.exit_code, len(server.received)) == (0, 3)
    # 600 fresh tokens at $2.50 a million, 400 cached at $1.25, and 100 out at $10.
    assert [each["cost_usd"] for each in json.loads(resumed.stdout)["variants"]] == [0.003, 0.003]


def test_an_estimate_sends_nothing(file, server):
    figures = json.loads(run("experiment", file, *server.options, "--estimate", "--json").stdout)
    assert (figures["trials"], server.received) == (2, [])
    assert figures["most_cost_usd"] - figures["least_cost_usd"] == pytest.approx(2 * 12 * 10e-6)


@pytest.mark.model
def test_two_variants_run_against_a_real_model(file, model_proxy):
    model = f"compatible:{MODEL_NAME}"
    result = run("experiment", file, "--live", "--base-url", model_proxy.url, "--model", model, "--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["winner"]) == (1, None)
    assert [(each["pass_rate"], each["cost_usd"]) for each in report["variants"]] == [(1, None), (0, None)]
    assert sorted(b"Ada" in body for body in model_proxy.bodies) == [False, True]
    assert all(each["standing"] == "reported" for each in report["trials"])
    assert all(0 < each["first_token_seconds"] < each["seconds"] for each in report["trials"])


@pytest.mark.parametrize("name", ["a.yaml", "cases.csv"])
def test_the_replies_are_never_written_over_an_input(saved, tmp_path, name):
    saved("input\nHello", "cases.csv")
    plan = saved("version: 1\nvariants: [{name: A}]\ninputs: cases.csv", "a.yaml")
    before = (tmp_path / name).read_bytes()
    result = run("experiment", plan, "--csv", tmp_path / name)
    assert (result.exit_code, (tmp_path / name).read_bytes()) == (2, before)
    assert "which is an input" in result.stderr


def test_ctrl_c_is_status_130(file, monkeypatch):
    def start(*_):
        done = Mock(wait=Mock(side_effect=[KeyboardInterrupt, True]))
        return Mock(done=done, total=2)

    monkeypatch.setattr("playground.features.experiments.runner.start", start)
    result = run("experiment", file, "--json")
    assert result.exit_code == 130
    assert [each["not_run"] for each in json.loads(result.stdout)["variants"]] == [1, 1]


def test_a_full_disk_leaves_the_earlier_csv_as_it_was(roomy, saved, monkeypatch):
    def fill_up(path, content):
        path.touch()
        raise OSError(28, "No space left on device")

    earlier = saved("earlier replies", "out.csv")
    monkeypatch.setattr("pathlib.Path.write_bytes", fill_up)
    assert "No space left" in run("experiment", roomy, "--csv", earlier).stderr
    assert earlier.read_text() == "earlier replies"

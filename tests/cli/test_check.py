import json

from playground.analysis.checks import NOTHING_FOUND
from tests.cli.running import run
from tests.cli.test_render import transcript

CLEAN = transcript(
    ("system", "One"), ("user", "Hi"), ("assistant", "Hello"), ("system", "Two"), ("user", "Bye")
)
FAULTY = transcript(("user", "My password is hunter2024"), ("user", "Hello?"))


def rules(*options, stdin):
    result = run("check", "-", "--json", *options, stdin=stdin)
    return result.exit_code, [finding["rule"] for finding in json.loads(result.stdout)["findings"]]


def test_a_clean_transcript_has_status_0():
    assert rules(stdin=CLEAN) == (0, [])
    assert run("check", "-", stdin=CLEAN).stdout == f"{NOTHING_FOUND}\n"


def test_findings_give_status_1_and_show_no_secret():
    assert rules(stdin=FAULTY) == (1, ["secret", "missing-reply"])
    result = run("check", "-", stdin=FAULTY)
    assert (result.exit_code, "hunter" in result.stdout + result.stderr) == (1, False)
    assert "message 1 (user): My password is [secret removed]" in result.stdout


def test_the_model_and_the_template_decide_which_orders_are_faults():
    assert rules("--model", "gemini:gemini-2.5-flash", stdin=CLEAN) == (1, ["role-order"])
    assert rules("--template", "gpt-oss", stdin=CLEAN) == (1, ["role-order"])
    assert run("check", "-", "--model", "nonsense", stdin=CLEAN).exit_code == 2


def test_every_conversation_in_a_file_is_checked():
    both = f"{CLEAN}\n{FAULTY}\n"
    findings = json.loads(run("check", "-", "--json", stdin=both).stdout)["findings"]
    assert [(each["conversation"], each["messages"]) for each in findings] == [(2, [1]), (2, [1, 2])]
    assert rules("--conversation", 1, stdin=both) == (0, [])


def test_a_secret_in_a_tool_definition_is_found_and_masked(saved):
    tool = {"type": "function", "function": {"name": "pay", "description": "Sign with whsec_" + "aB3" * 9}}
    result = run("check", saved({"messages": [{"role": "user", "content": "Hi"}], "tools": [tool]}))
    assert result.exit_code == 1
    assert "[secret] There is what looks like an API key or token in the definition of pay." in result.stdout
    assert "aB3" not in result.stdout

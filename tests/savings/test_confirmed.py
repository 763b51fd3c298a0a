"""What a plan promises, against what the program then really costs."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PYTHON, NODE = (
    [sys.executable, Path(__file__).with_name("bot.py")],
    ["node", Path(__file__).with_name("bot.mjs")],
)


def playground(*arguments):
    done = subprocess.run(
        [sys.executable, "-m", "playground", *arguments], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    return done


def cost_with(changes, bot, file):
    """Records the bot with these changes made."""
    flags = [
        flag for each in changes if each["code"] for flag in each["code"].partition(" -- ")[0].split()[3:]
    ]
    said = playground(
        "record", *flags, "--save", file, "--", *bot, *(each["change"] for each in changes)
    ).stderr
    return json.loads(playground("trace", file, "--json").stdout)["cost_usd"], said


@pytest.mark.parametrize("bot", [PYTHON, NODE], ids=["python", "node"])
def test_each_saving_is_within_a_tenth_of_what_was_promised(bot, tmp_path):
    if not shutil.which(bot[0]):
        pytest.skip("Node is not installed.")
    before, _ = cost_with([], bot, first := tmp_path / "before.jsonl")
    plan = json.loads(playground("compare", first, "--json").stdout)["plan"]
    changes = plan["changes"]
    wanted = {"policy", "cache", "move-text", "unused-tools"} if bot is PYTHON else {"policy"}
    assert (plan["baseline_usd"], {each["change"] for each in changes}) == (before, wanted)
    assert {each["name"].partition(",")[0] for each in changes if each["name"]} <= {
        "agent",
        "full",
    }  # No turn is dropped.
    assert changes == sorted(changes, key=lambda each: -each["saving_usd"])
    for finding in json.loads(playground("trace", first, "--json").stdout)["findings"]:
        (tools,) = (each for each in changes if each["change"] == f"{finding['rule']}s")
        assert finding["saving_usd"] == pytest.approx(tools["saving_usd"], rel=0.01)
    for change in changes if changes[1:] else ():
        after, _ = cost_with([change], bot, tmp_path / f"{change['change']}.jsonl")
        assert before - after == pytest.approx(change["saving_usd"], rel=0.1, abs=before / 100), change[
            "change"
        ]
    after, said = cost_with(changes, bot, last := tmp_path / "after.jsonl")
    assert after == pytest.approx(plan["together_usd"], rel=0.1)
    assert before - after == pytest.approx(before - plan["together_usd"], rel=0.1)
    assert "would have cost about" in said
    total = json.loads(playground("trace", last, "--against", first, "--json").stdout)["by_source"][0]
    assert [total[run]["cost_usd_per_conversation"] for run in ("before", "after")] == pytest.approx(
        [before, after]
    )

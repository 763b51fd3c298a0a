import pytest

from playground.features.traces.analysis import analyse
from playground.features.traces.example import example_trace
from playground.features.traces.findings import findings_in
from playground.features.traces.items import subtotal
from tests.features.traces.logs import (
    QUESTIONS,
    analysed,
    bot,
    claude,
    found,
    record,
    said,
    tool,
    tool_round,
    words,
)

MARKED = {"cache_control": {"type": "ephemeral"}}


def users(history):
    return [message for message in history if message["role"] == "user"]


def test_a_sound_bot_has_no_findings():
    assert found(bot()) == {}


def test_a_window_is_reported_with_what_it_dropped_and_when():
    (finding,) = found(bot(lambda history: history[-3:])).values()
    assert (finding.rule, finding.calls) == ("history-dropped", (3, 4))
    assert (finding.quotes[0].place, finding.quotes[0].text) == (
        "call 3 dropped message 2 (user)",
        "My name is Sam.",
    )


def test_a_system_prompt_that_is_trimmed_with_the_history():
    records = bot()
    for each in records:
        each["request"]["messages"] = each["request"]["messages"][-5:]
    assert found(records)["system-prompt-dropped"].calls == (3,)


def test_a_history_that_starts_afresh_halfway():
    questions = [*QUESTIONS, "And the second parcel?", "When does it come?"]
    records = bot(lambda history: history[6:] or history, questions=questions)
    assert found(records)["history-reset"].calls == (4,)


@pytest.mark.parametrize("system", [lambda turn: "You help.", lambda turn: f"It is 09:0{turn}. You help."])
def test_only_the_latest_message_is_sent(system):
    finding = found(bot(lambda history: history[-1:], system))["latest-only"]
    assert "each of 4 calls" in finding.message
    assert finding.cost.startswith("3 calls, costing $")


def test_a_batch_job_is_not_a_forgetful_chat():
    questions = [f"Say whether this review is good or bad, in one word: {text}" for text in "abcd"]
    assert found(bot(lambda history: history[-1:], questions=questions)) == {}


@pytest.mark.parametrize("send", [users, lambda history: users(history)[-2:]])
def test_replies_are_never_appended(send):
    findings = found(bot(send))
    assert next(iter(findings)) == "replies-not-appended"
    assert findings["replies-not-appended"].calls == (2, 3, 4)
    assert "This is reply 0" in findings["replies-not-appended"].quotes[0].text


def test_one_reply_that_was_thrown_away_is_no_bug():
    assert found(bot(lambda history: [each for each in history if "reply 1" not in each["content"]])) == {}


def test_a_server_that_drops_text_is_named():
    assert list(found([record([said("user", words(6000))], usage=(4096, 0, 2))])) == ["truncated"]


def test_changing_text_breaks_the_cache():
    usages = [(0, 0, 3400), (0, 0, 3420), (0, 0, 3440)]
    finding = found(claude(usages, system=lambda turn: f"Visit {turn}. {words(3000)}", **MARKED))[
        "cache-breaker"
    ]
    assert float(finding.saving) == pytest.approx((3400 + 3420) * (12.5 - 1) / 1e6)
    assert [quote.text[:7] for quote in finding.quotes] == ["Visit 0", "Visit 1"]


def test_changing_text_costs_nothing_below_the_caches_minimum():
    assert found(bot(system=lambda turn: f"Visit {turn}.")) == {}


@pytest.mark.parametrize(("pause", "rule"), [(600, "cache-expired"), (10, "cache-missed")])
def test_a_lost_cache_is_put_down_to_a_pause_only_if_there_was_one(pause, rule):
    findings = found(claude([(0, 0, 3400), (0, 0, 3420)], pause, **MARKED))
    assert list(findings) == [rule]
    assert float(findings[rule].saving) == pytest.approx(3400 * (12.5 - 1) / 1e6)


def test_a_cache_that_works_gives_no_finding():
    assert found(claude([(0, 0, 3400), (0, 3400, 20), (0, 3420, 20)], **MARKED)) == {}


def test_caching_is_not_switched_on():
    usages = [(3400, 0, 0), (3420, 0, 0), (3440, 0, 0)]
    saved = (3400 + 3420) * (10 - 1) - 3440 * (12.5 - 10)
    assert float(found(claude(usages))["cache-off"].saving) == pytest.approx(saved / 1e6, rel=0.01)
    assert found(claude(usages, pause=3600)) == {}


def test_a_changed_tool_choice_is_named_as_what_broke_the_cache():
    records = claude([(5, 0, 3400), (5, 3400, 20), (5, 0, 3440)], **MARKED)
    records[-1]["request"]["tool_choice"] = {"type": "none"}
    assert found(records)["cache-breaker"].message.endswith("1 call: tool choice was not the same.")


def agent(outputs):
    history, records, tools = [said("user", "Fix it.")], [], [tool("read"), tool("deploy")]
    for number, output in enumerate(outputs):
        call, result = tool_round(number, "read", output)
        records.append(record(history, call, tools=tools))
        history = [*history, call, result]
    return [*records, record(history, "Done.", tools=tools)]


def test_a_tool_that_is_never_called():
    findings = found(agent(["OK", "OK"]))
    assert list(findings) == ["unused-tool"]
    assert findings["unused-tool"].message.endswith("never called: deploy.")


def test_an_unused_tool_has_one_price_in_the_findings_and_in_the_items():
    analysis = analysed(agent(["OK", "OK"]))
    (item,) = (each for each in analysis.items if each.tool == "deploy")
    assert findings_in(analysis)[0].saving == subtotal([item]).cost > 0


def test_only_the_later_copy_of_an_output_is_waste():
    finding = found(agent([words(996), words(996), "OK"]))["repeated-output"]
    assert finding.quotes[0].place == "call 3, messages 3 and 5"
    assert float(finding.saving) == pytest.approx(
        (1000 * 10 + 1000 * 1) / 1e6, rel=0.1
    )  # Fresh once, and then cached.


def test_a_secret_is_found_after_it_was_trimmed_away_and_is_not_shown():
    key = "sk-" + "a1B2c3D4" * 4
    questions = [f"My key is {key}", "And now?", "Go on.", "What else is there?"]
    finding = found(bot(lambda history: history[-3:], questions=questions))["secret"]
    assert key not in repr(finding)


def test_the_example_shows_its_faults():
    assert [each.rule for each in findings_in(analyse(example_trace()))] == [
        "history-dropped",
        "cache-breaker",
        "unused-tool",
    ]

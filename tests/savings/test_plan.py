import json
import random
import warnings
from dataclasses import replace
from decimal import Decimal

import pytest

from playground import apply_policy
from playground.analysis.replay import FULL, Alterations, Replayer
from playground.core.errors import InputError
from playground.core.message import Message
from playground.core.request import Parameters
from playground.features.compare.comparison import Comparison
from playground.features.compare.probes import Probe
from playground.features.compare.suggesting import suggest_probes
from playground.features.traces.analysis import analyse
from playground.features.traces.findings import findings_in
from playground.memory import parse_policy
from playground.transcripts import read_files
from playground.wire import unstreamed_body, write_messages
from tests.features.compare.talks import comparing
from tests.recording.proxying import proxy_to
from tests.savings.plans import planned

RULES = {"role": "system", "content": "Answer politely and briefly. " * 300}


def log_of(turns, send, model="gpt-4o", pause=20, **keys):
    """`send` makes a request's messages from the history."""
    history, lines = [], []
    for number, (asked, reply) in enumerate(turns):
        history.append({"role": "user", "content": asked})
        request = {"model": model, "messages": send(history), **keys}
        history.append({"role": "assistant", "content": reply})
        response = {"choices": [{"message": history[-1]}]}
        lines.append(
            json.dumps(
                {"timestamp": 1_790_000_000 + pause * number, "request": request, "response": response}
            )
        )
    return ("log.jsonl", "\n".join(lines).encode())


def plan_of(file):
    replayers = list(map(Replayer, read_files([file]).transcripts))
    return planned(Comparison(replayers, [()] * len(replayers)))


def chat(length, chance=None):
    chance = chance or random.Random(0)
    return [
        (
            f"What about parcel ZX{n}41? {'It is late. ' * chance.randrange(60)}",
            f"ZX{chance.randrange(n + 1)}41 is on van {n}.",
        )
        for n in range(length)
    ]


@pytest.mark.parametrize("seed", range(20))
def test_the_advice_is_never_dearer_than_the_run(seed):
    chance = random.Random(seed)
    kept, stamped = chance.choice([3, 9, 999]), chance.random() < 0.5

    def send(history):
        return [RULES | {"content": f"It is {len(history) * stamped}. {RULES['content']}"}, *history[-kept:]]

    model, pause = chance.choice(["gpt-4o", "claude-haiku-4-5", "unheard-of"]), chance.choice([5, 400, 9000])
    plan = plan_of(log_of(chat(chance.randrange(2, 30), chance), send, model, pause))
    assert plan.together < plan.baseline.bill if plan.changes else plan.together == plan.baseline.bill


def test_on_no_sample_is_the_advice_dearer_than_the_run(samples):
    plans = []
    for path in [*samples.glob("runs/*/*"), *samples.glob("more-runs/[gm]*")]:
        try:
            plans.append(plan_of(path))
        except InputError:
            continue
    assert len(plans) > 25
    assert all(each.together <= each.baseline.bill for each in plans)


@pytest.mark.parametrize(
    "send",
    [lambda history: [RULES, history[-1]], lambda history: [RULES, *history[::2]]],
    ids=["latest only", "no replies"],
)
def test_a_bug_that_loses_history_comes_first_with_what_mending_it_costs(send):
    plan, mended = plan_of(log_of(chat(6), send)), plan_of(log_of(chat(6), lambda history: [RULES, *history]))
    assert plan.changes[0].kind == "history"
    assert float(plan.together) == pytest.approx(float(mended.baseline.cost), rel=0.02)


def test_with_too_few_needs_no_policy_is_advised():
    turns = [(f"Tell me about topic {n}. " * 40, "It is a fine topic.") for n in range(40)]
    plan = plan_of(log_of(turns, list))
    assert (plan.changes, plan.best) == ([], plan.baseline)
    assert "Write probes" in plan.remarks[0]


def test_a_longer_lifetime_is_advised_where_pauses_outlast_the_cache():
    marked = [
        RULES
        | {
            "content": [
                {"type": "text", "text": RULES["content"] * 4, "cache_control": {"type": "ephemeral"}}
            ]
        }
    ]
    plan = plan_of(log_of(chat(8), lambda history: [*marked, *history], "anthropic:claude-haiku-4-5", 900))
    assert [each.description for each in plan.changes] == ["Keep the cache for an hour."]


@pytest.mark.parametrize("policy", ["agent", "full,mask,keep=3,batch=20", "agent,cap=2000"])
def test_on_a_log_the_code_makes_the_requests_that_were_priced(samples, policy):
    (path,) = samples.glob("runs/claude-code/258c*.jsonl")
    replayer = Replayer(read_files([path]).transcripts[0])
    replay = replayer.replay(parse_policy(policy))

    def body(context):
        return unstreamed_body(replace(replayer.request(context), parameters=Parameters()))

    def said(messages):
        """Claude's thinking is kept or left out by what is valid, which a replay does not price."""
        blocks = (
            each["content"]
            if isinstance(each["content"], list)
            else [{"type": "text", "text": each["content"]}]
            for each in messages
        )
        return [block for some in blocks for block in some if "thinking" not in block["type"]]

    for position in list(replay.replies)[::8]:
        history = body(replayer.assemble(replayer.conversation.upto(position), FULL, ()))["messages"]
        with warnings.catch_warnings(action="ignore"):
            applied = apply_policy(history, policy, model=replayer.setup.model)
        assert said(applied.messages) == said(body(replay.context(position))["messages"])


def test_a_budget_on_a_log_counts_as_the_code_does(samples):
    replayer = Replayer(
        read_files([samples / "runs/mini-swe-agent/django__django-12113.traj.json"]).transcripts[0]
    )
    replay, history = (
        replayer.replay(parse_policy("tokens:9000,step=2000")),
        write_messages(replayer.conversation),
    )
    for position in replay.replies:
        applied = apply_policy(history[:position], replay.label, model=replayer.setup.model)
        assert applied.messages == write_messages(replay.context(position).messages())


def test_no_suggested_probe_expects_what_was_later_corrected():
    said = [
        "We will meet in room B214 on the second floor.",
        "The door code is K77310.",
        "Correction: we meet in room C307.",
        "The parcel number is ZX4471.",
    ]
    messages = [
        Message.of(role, text if role == "user" else "Fine.")
        for text in said
        for role in ("user", "assistant")
    ]
    answers = [probe.answer for probe in suggest_probes(comparing(messages).replayers[0])]
    assert "ZX4471" in answers and not any("B214" in each for each in answers)


@pytest.mark.parametrize(
    ("fact", "question", "reply"),
    [
        (
            "We booked Maple Hall for the party, after a long search.",
            "Which hall did we book?",
            "See you at Maple Hall.",
        ),
        (
            "The budget came out at 4,500 euros once we had talked it over.",
            "How much can we spend?",
            "With 4,500 euros, yes.",
        ),
        ("My locker code is 7319.", "What is my locker code?", "Your locker code is 7319."),
    ],
)
def test_a_probe_with_no_answer_is_kept_when_a_reply_repeats_its_fact(fact, question, reply):
    def state(last):
        messages = [
            Message.of(*each)
            for each in zip(("user", "assistant") * 2, (fact, "Good.", "And?", last), strict=True)
        ]
        return comparing(messages, [Probe(question, (0,))]).outcome(parse_policy("window:3")).recall.states

    assert (state(reply), state("The party is in a hall, within budget.")) == (("repeated",), ("gone",))


def test_unrelated_calls_share_a_cache_and_are_told_so():
    long = [RULES | {"content": RULES["content"] * 4}]
    plan = plan_of(log_of(chat(20), lambda history: [*long, history[-1]], "anthropic:claude-haiku-4-5"))
    mend, cache = plan.changes
    assert (mend.kind, cache.kind) == ("history", "cache")
    assert cache.saving > plan.baseline.cost * Decimal("0.75")
    assert "there is nothing to mend, and the other changes bring the bill to" in plan.remarks[0]


def test_a_run_under_a_policy_is_one_conversation_and_no_bug():
    history = []
    with proxy_to(policy="latest") as proxy:
        for asked, _ in chat(6):
            history.append({"role": "user", "content": asked})
            reply = proxy.client.post(
                "/openai/v1/chat/completions", json={"model": "gpt-4o", "messages": [RULES, *history]}
            )
            history.append(reply.json()["choices"][0]["message"])
    analysis = analyse(read_files([proxy.recorder.own]))
    assert (len(analysis.conversations), findings_in(analysis), plan_of(proxy.recorder.own).changes) == (
        1,
        [],
        [],
    )


def stamped(history, whole=True):
    """A system prompt that opens with the time."""
    system = {"role": "system", "content": f"It is 10:{len(history):02}. {RULES['content']}"}
    return [system, *(history if whole else history[-1:])]


def test_mending_history_is_priced_with_the_timestamp_still_breaking_the_cache():
    plan = plan_of(log_of(chat(20), lambda history: stamped(history, whole=False)))
    mend, move = plan.changes
    assert (mend.kind, move.kind) == ("history", "move-text")
    assert plan.baseline.cost - mend.saving == pytest.approx(
        plan_of(log_of(chat(20), stamped)).baseline.cost, rel=Decimal("0.02")
    )
    steady = plan_of(log_of(chat(20), lambda history: [RULES, *history])).baseline.cost
    assert plan.together == pytest.approx(steady, rel=Decimal("0.05"))


def test_a_policy_that_drops_messages_is_not_advised_together_with_moving_text():
    turns = [(f"Tell me of place {n}. " + "It has a long story. " * 60, "So it does.") for n in range(30)]
    probes = [Probe("What of place 29?", (59,))]
    steady, moving = (
        planned(Comparison([Replayer(read_files([log_of(turns, send)]).pick())], [probes]))
        for send in (lambda history: [RULES, *history], stamped)
    )
    assert steady.best.policy.drops_messages
    assert [each.kind for each in moving.changes] == ["move-text"]
    assert "Record again after moving it" in moving.remarks[-1]


def test_a_cache_is_priced_as_missing_where_the_tool_choice_changes():
    def bill(last_choice):
        tools = [{"type": "function", "function": {"name": "look", "parameters": {}}}]
        name, data = log_of(chat(6), lambda history: [RULES, *history], "claude-sonnet-4-6", tools=tools)
        lines = list(map(json.loads, data.splitlines()))
        lines[-1]["request"]["tool_choice"] = last_choice
        replayer = Replayer(read_files([(name, "\n".join(map(json.dumps, lines)).encode())]).pick())
        return [
            call.usage.cached > 0 for call in replayer.replay(None, altered=Alterations(cache=True)).calls
        ]

    assert bill("auto") == [False, *[True] * 5]
    assert bill("required") == [False, *[True] * 4, False]

import json
import random
import re

import pytest

from playground.analysis.needs import text_of
from playground.analysis.replay import Replayer
from playground.core.message import Message
from playground.core.request import Tool
from playground.core.setup import CustomTool, ToolSetup
from playground.features.compare.comparison import Comparison
from playground.features.compare.goal import Goal
from playground.features.compare.suggesting import suggest_probes
from playground.features.compare.sweep import sweep
from playground.memory import parse_policy
from playground.transcripts import read_transcripts
from playground.wire import encode
from tests.features.compare.talks import comparing, replayer, round_of, words

LINE = 'raise ValueError("the total is out of range")'
PADDING = "\nNothing else of note." * 60


def needs(earlier, reply, **setup):
    messages = [
        Message.of("user", earlier),
        Message.of("assistant", reply) if isinstance(reply, str) else reply,
    ]
    return {need.value for need in replayer(messages, **setup).needs.by_reply.get(1, ())}


@pytest.mark.parametrize(
    ("earlier", "reply", "expected"),
    [
        ("Book HAT229.", "HAT229 is booked as ZZ9911.", {"HAT229"}),
        ('{"price": 1247, "bags": 2}', "That is $1,247.00 for 2 bags.", {"1,247.00"}),
        ('{"amount": 250}', "You have $250 left.", {"250"}),
        ("Room 15234 costs 100.", "Room 523 costs 100.", set()),
        ("See src/app/main.py and/or ask.", "I read src/app/main.py and/or not.", {"src/app/main.py"}),
        ("Mail ada@example.com.", round_of("mail", "", to="ada@example.com")[0], {"ada@example.com"}),
        (f"  12\t    {LINE}", round_of("edit", "", old=f"    {LINE}\n")[0], {LINE, "ValueError"}),
        (json.dumps({"file": LINE}), f"```\n{LINE}\n```", {LINE, "ValueError"}),
        ("-" * 80, "-" * 40, set()),
    ],
)
def test_a_need_is_what_a_reply_copied_from_an_earlier_message(earlier, reply, expected):
    assert needs(earlier, reply) == expected


def test_what_a_tool_definition_says_is_no_need():
    tools = ToolSetup(custom=(CustomTool(Tool("book", "Cabins: basic_economy.")),))
    assert needs("I want basic_economy.", "Booked in basic_economy.", tools=tools) == set()


def test_a_sentence_that_the_model_says_again_is_no_need():
    closing = Message.of("assistant", "Is there anything else that I can do for you?")
    assert replayer([words("user", 3), closing, words("user", 3), closing]).needs.by_reply == {}


def booking():
    found = round_of("find", f"Your booking is QX7731.{PADDING}")
    return [
        *(words("user", 3), *found, Message.of("assistant", "Found it.")),
        *(
            words("user", 3),
            *round_of("cancel", "Done.", booking="QX7731"),
            Message.of("assistant", "QX7731 is off."),
        ),
    ]


def test_a_call_lacks_what_masking_hid_until_a_later_message_repeats_it():
    comparison = comparing(booking())
    full, masked = (comparison.outcome(parse_policy(each)) for each in ("full", "full,mask"))
    assert (full.calls_intact, masked.calls_intact) == (1, 0.5)
    ((_, number, _, needs),) = masked.lacks
    assert (number, [(need.value, need.source) for need in needs]) == (3, [("QX7731", 2)])


def test_a_call_that_lacks_something_pays_for_fetching_it_again():
    full, masked = (comparing(booking()).outcome(parse_policy(each)) for each in ("full", "full,mask"))
    assert full.expense == full.cost
    ((_, _, position, _),), (again,) = masked.lacks, masked.refetches.calls
    result = masked.replays[0].replayer.counter.message(booking()[2])
    assert again.usage.input == masked.replays[0].replies[position].usage.input + 50 + result
    assert (again.usage.output, masked.expense) == (50, masked.cost + again.cost)
    assert Goal(0.5).best([full, masked]) is full  # Two calls are too few to judge by.


def test_without_needs_calls_intact_is_unknown():
    assert comparing([words("user", 3), words("assistant", 3)]).baseline().calls_intact is None


def test_the_task_of_an_agent_without_tool_calls_is_never_dropped():
    messages = [Message.of("user", "Find out why the build is slow.")]
    for step in range(12):
        messages += [
            Message.of("assistant", f"Next.\n```\ncat log_{step}\n```"),
            Message.of("user", f"See log_{step + 1}.{PADDING}"),
        ]
    comparison = comparing(messages)
    dropping = comparison.outcome(parse_policy("latest"))
    assert (dropping.calls_intact, dropping.drops_task, Goal().is_met(dropping)) == (1, True, False)
    trims = [each for each in sweep(comparison, Goal()).outcomes if each.policy.name != "full"]
    assert min(each.cost for each in trims if not each.drops_task) < comparison.baseline().cost / 3
    for each in trims:  # Only a budget too small for it drops the task, and then that is never advised.
        played = each.replays[0]
        has_task = all(played.context(at).messages()[0] is messages[0] for at in played.replies)
        assert has_task or (each.policy.budget < 400 and not Goal().keeps_enough(each))


@pytest.mark.parametrize("seed", range(4))
def test_what_is_lacking_is_exactly_what_the_requests_text_does_not_hold(seed):
    chance, messages = random.Random(seed), [words("system", 5)]

    def name():
        return f"item_{chance.randrange(40):02}"

    for _ in range(6):
        messages.append(Message.of("user", f"Look at {name()}."))
        for _ in range(chance.randrange(6)):
            messages += round_of("read", f"{name()}{PADDING}{name()}{PADDING} {name()}", path=name())
        messages.append(Message.of("assistant", f"It is {name()}."))
    comparison, lacking = comparing(messages), 0
    for policy in (
        *("full", "agent", "agent:2000", "full,keep=2,batch=3", "full,cap=50", "window:5", "summary:2500"),
        *("retrieve:3000,mask", "retrieve:3000,step=500,cap=200", "lru:2500"),
    ):
        played = comparison.outcome(parse_policy(policy)).replays[0]
        for at in played.replies:
            sent, before = (
                " ".join(map(text_of, each)) for each in (played.context(at).messages(), messages[:at])
            )
            used = set(re.findall(r"item_\d\d", text_of(messages[at])))
            assert {need.value for need in played.lacks.get(at, ())} == {
                each for each in used if each in before and each not in sent
            }
            lacking += len(played.lacks.get(at, ()))
    assert lacking


def intact_independently(outcome, runs):
    """From the file's JSON and each request's bytes, with none of Compare's rules."""

    def text(messages):
        said = [each.get("content") or "" for each in messages]
        said += [call["function"]["arguments"] for each in messages for call in each.get("tool_calls") or ()]
        return re.sub(r"(?<=\d),(?=\d{3})", "", " ".join(said))

    verdicts = []
    for played, run in zip(outcome.replays, runs, strict=True):
        for at in played.replies:
            earlier, reply = text(run[:at]), text(run[at:][:1])
            used = [each for each in re.findall(r"[\w-]{5,}|\d{3,}", reply) if re.search(r"\d|_", each)]
            if needed := [each for each in used if each in earlier]:
                sent = text(json.loads(encode(played.replayer.request(played.context(at))).body)["messages"])
                verdicts.append(all(each in sent for each in needed))
    return sum(verdicts) / len(verdicts)


def test_on_real_support_runs_it_agrees_with_needs_worked_out_independently(samples):
    data = (samples / "runs/tau-bench/airline-0-24.json").read_bytes()
    runs = [each["traj"] for each in json.loads(data)]
    replayers = [Replayer(each) for each in read_transcripts(data).transcripts]
    comparison = Comparison(replayers, [suggest_probes(each, len(runs)) for each in replayers])
    best = Goal().best(sweep(comparison, Goal()).outcomes)
    assert intact_independently(best, runs) >= 0.95
    assert comparison.baseline().recall.sent == 1
    for policy in ("full", "full,mask", "agent", "tokens:3000", "window:6"):
        outcome = comparison.outcome(parse_policy(policy))
        assert outcome.calls_intact == pytest.approx(intact_independently(outcome, runs), abs=0.03), policy

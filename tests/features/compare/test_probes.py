import pytest

from playground.core.errors import InputError
from playground.core.message import Message, ToolCall, ToolResult
from playground.features.compare.probes import Probe, read_probes, write_probes
from playground.features.compare.suggesting import suggest_probes
from playground.features.compare.survival import survival
from playground.memory import parse_policy
from tests.features.compare.talks import comparing, replayer, round_of, talk, words

WHERE = Probe("Where, exactly?", (2, 16))


@pytest.mark.parametrize(
    "data",
    [
        b'[{"question": "Where, exactly?", "evidence": [3, 17]}]',
        b'\xef\xbb\xbf{"probes": [{"Question": "Where, exactly?", "EVIDENCE": "17, 3"}]}',
        b'question,evidence\n"Where, exactly?","3, 17"\n',
        b"My probes\r\n\r\nEvidence;Question\r\n;\r\n3 17;Where, exactly?\r\n",
        "question\tevidence\nWhere, exactly?\t[3,17]".encode("utf-16"),
    ],
)
def test_probes_are_read_as_people_save_them(data):
    assert read_probes(data, {1: 20}) == {1: (WHERE,)}


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (
            b'[{"question": "A?", "evidence": [1]}, {"question": "B?", "evidence": [21]}]',
            "Probe 2 names message 21",
        ),
        (b'[{"question": "A?", "evidence": [0]}]', "Probe 1 names message 0"),
        (b'[{"question": "A?", "evidence": [true]}]', "Probe 1: 'True'"),
        (b'[{"question": "A?", "evidence": []}]', "Probe 1 has no evidence"),
        (b'[{"evidence": [1]}]', "Probe 1 has no question"),
        (b"[3]", "Probe 1 is not an object"),
        (b'[\n{"question"', "broken at line 2"),
        (b"[" * 100_000, "JSON"),
        (b"question,evidence\nA?,3,17", "line 2 has 3 cells"),
        (b"", "No header"),
        (b'// Mine\n[{"question": "A?", "evidence": [1]}]', "text above the probes' JSON.* line 2"),
        (b'\r\nProbes\r\n\r\n[\r\n {\r\n  "question": "A?"}]', "text above the probes' JSON.* line 4"),
        (b'Here you are:\n```json\n{"probes": []}\n```', "text above the probes' JSON.* line 3"),
        (b'[\n// Mine\n{"question": "A?"}]', "line 2, column 1.*no comments"),
        (b'\n```json\n[\n{"question"\n]\n```', "broken at line 5"),
        (b"\n\nquestion,evidence\nA?,3,17", "line 4 has 3 cells"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_probe_is_named(data, said):
    with pytest.raises(InputError, match=said):
        read_probes(data, {1: 20})


def test_written_probes_read_back():
    probes = (WHERE, Probe("哪里？", (4,), "北京", (1,)))
    assert read_probes(write_probes({1: probes}).encode(), {1: 20})[1] == probes


def test_a_corrected_fact_is_suggested_with_its_old_message():
    said = ("My name is Ada.", "I live in Oslo.", "Actually, I live in Bergen.")
    probes = suggest_probes(replayer([Message.of("user", text) for text in said]))
    assert Probe("What is my name?", (0,), "Ada") in probes
    assert Probe("Where do I live?", (2,), "Bergen", (1,)) in probes


def test_a_transcript_without_plain_facts_still_gets_probes():
    (probe,) = suggest_probes(
        replayer([Message.of("user", "Explain how glaciers carve fjords over millennia.")])
    )
    assert probe.evidence == (0,)
    assert "glaciers" in probe.question


def state(messages, probe, policy):
    return comparing(messages, [probe]).outcome(parse_policy(policy)).recall.states[0]


@pytest.mark.parametrize(
    ("policy", "expected"),
    [
        ("full", "sent"),
        ("window:4", "gone"),
        ("retrieve:300", "retrieved"),
        ("summary:400", "present in a summary"),
    ],
)
def test_what_becomes_of_a_fact(policy, expected):
    assert state(talk(12), Probe("What is my name?", (0,), "Ada"), policy) == expected


def test_a_summary_counts_only_where_it_holds_the_words():
    assert state(talk(12), Probe("What is my name?", (0,)), "summary:400") == "present in a summary"
    assert state(talk(12), Probe("What is my name?", (0,), "Lovelace"), "summary:400") == "gone"
    assert state(talk(12), Probe("Which part came next?", (2,)), "summary:400") == "gone"


def test_an_old_value_without_its_correction_is_stale():
    messages = [*talk(2), Message.of("user", "Actually, call me Eve."), words("assistant", 5), *talk(6)[2:]]
    probe = Probe("What is my name?", (4,), "Eve", (0,))
    assert [state(messages, probe, each) for each in ("window:4,first=1", "window:4")] == ["stale", "gone"]


def test_masked_output_is_not_sent_evidence():
    call, result = ToolCall("c", "read", "{}"), ToolResult("c", "The port is 8125. " * 30)
    messages = [
        words("user", 3),
        Message("assistant", (call,)),
        Message("tool", (result,)),
        words("assistant", 3),
    ]
    assert [state(messages, Probe("Which port?", (2,)), each) for each in ("full", "full,mask")] == [
        "sent",
        "gone",
    ]


@pytest.mark.parametrize(
    ("first", "later", "probe", "expected"),
    [
        ("My name is Ada.", "Of course, Ada.", Probe("What is my name?", (0,), "Ada"), "repeated"),
        ("My name is Ada.", "Of course, Ada.", Probe("What is my name?", (0,)), "repeated"),
        ("My name is Ada.", "Of course, Adam.", Probe("What is my name?", (0,), "Ada"), "gone"),
        ("My name is Ada.", "Of course.", Probe("Is my name Ada?", (0,), "Ada"), "gone"),
        ("Order X-5521 never came.", "Order X-5521 has left.", Probe("Which order?", (0,)), "repeated"),
        ("We have 50 chairs.", "Set out all 50 chairs.", Probe("How many chairs?", (0,), "50"), "repeated"),
        ("We have 50 chairs.", "See page 50.", Probe("How many chairs?", (0,), "50"), "gone"),
    ],
)
def test_a_fact_is_gone_only_if_it_is_nowhere_in_the_request(first, later, probe, expected):
    messages = [Message.of("user", first), *talk(5)[1:-1], Message.of("assistant", later)]
    assert state(messages, probe, "window:3") == expected


def test_a_capped_result_keeps_only_the_facts_at_its_ends():
    output = "The host is HOST_A7. " + "Nothing more. " * 300 + "The key is KEY_B8. " + "Nothing. " * 300
    messages = [words("user", 3), *round_of("read", output), words("assistant", 3)]
    probes = (Probe("Which host?", (2,), "HOST_A7"), Probe("Which key?", (2,), "KEY_B8"))
    assert [state(messages, each, "full,cap=100") for each in probes] == ["repeated", "gone"]


def test_suggestions_cover_used_tool_output_once_and_full_history_keeps_them_all():
    listing = round_of("find", 'Found {"booking": "QX7731", "seat": "aisle"}')
    unanswered = round_of("cancel", "", booking="QX7731", note="Cancelled for the customer in Lisbon")[0]
    messages = [Message.of("user", "Cancel it."), *listing, *round_of("find", listing[1].text), unanswered]
    probes = suggest_probes(replayer(messages))
    assert [(each.evidence, each.answer) for each in probes] == [((2,), "QX7731")]
    assert "QX7731" not in probes[0].question
    assert comparing(messages, probes).recall(parse_policy("full")).sent == 1


def test_probes_and_their_notes_are_not_billed():
    policy, probes = parse_policy("latest,facts"), [Probe("I am curious. What is my name?", (0,))]
    asked, unasked = (comparing(talk(3), each).outcome(policy) for each in (probes, ()))
    assert (asked.usage, unasked.recall.sent) == (unasked.usage, None)


def test_the_map_follows_a_fact_from_when_it_is_said_until_it_slides_out():
    comparison = comparing(talk(4), [Probe("Which part?", (2,))])
    played = comparison.outcome(parse_policy("window:3")).replays[0]
    assert [each.states[0] for each in survival(played, comparison.askings)] == [
        None,
        "sent",
        "sent",
        "gone",
    ]


@pytest.mark.parametrize(
    "fenced",
    ['```json\n[{"question": "Who?", "evidence": [2]}]\n```\n', "```\r\nquestion,evidence\r\nWho?,2\r\n```"],
)
def test_probes_in_a_markdown_fence_are_read(fenced):
    assert read_probes(fenced.encode(), {1: 3}) == {1: (Probe("Who?", (1,)),)}

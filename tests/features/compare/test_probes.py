import pytest

from playground.core.errors import InputError
from playground.core.message import Message, ToolCall, ToolResult
from playground.features.compare import Probe, read_probes, suggest_probes, survival, write_probes
from playground.memory import parse_policy
from tests.features.compare.talks import comparing, talk, words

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
    assert read_probes(write_probes(probes).encode(), {1: 20})[1] == probes


def test_a_corrected_fact_is_suggested_with_its_old_message():
    said = ("My name is Ada.", "I live in Oslo.", "Actually, I live in Bergen.")
    probes = suggest_probes([Message.of("user", text) for text in said])
    assert Probe("What is my name?", (0,), "Ada") in probes
    assert Probe("Where do I live?", (2,), "Bergen", (1,)) in probes


def test_a_transcript_without_plain_facts_still_gets_probes():
    (probe,) = suggest_probes([Message.of("user", "Explain how glaciers carve fjords over millennia?")])
    assert probe.evidence == (0,)
    assert "glaciers" in probe.question


def state(messages, probe, policy):
    return comparing(messages, [probe]).outcome(parse_policy(policy)).recall.states[0]


@pytest.mark.parametrize(
    ("policy", "expected"),
    [
        ("full", "sent whole"),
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
        "sent whole",
        "gone",
    ]


def test_probes_and_their_notes_are_not_billed():
    policy, probes = parse_policy("latest,facts"), [Probe("I am curious. What is my name?", (0,))]
    asked, unasked = (comparing(talk(3), each).outcome(policy) for each in (probes, ()))
    assert (asked.usage, unasked.recall.sent) == (unasked.usage, None)


def test_the_map_follows_a_fact_from_when_it_is_said_until_it_slides_out():
    comparison = comparing(talk(4), [Probe("Which part?", (2,))])
    played = comparison.outcome(parse_policy("window:3")).replays[0]
    assert [each.states[0] for each in survival(played, comparison.askings)] == [
        None,
        "sent whole",
        "sent whole",
        "gone",
    ]


@pytest.mark.parametrize(
    "fenced",
    ['```json\n[{"question": "Who?", "evidence": [2]}]\n```\n', "```\r\nquestion,evidence\r\nWho?,2\r\n```"],
)
def test_probes_in_a_markdown_fence_are_read(fenced):
    assert read_probes(fenced.encode(), {1: 3}) == {1: (Probe("Who?", (1,)),)}

import pytest

from playground.features.traces.analysis import changes_in
from playground.features.traces.search import numbered_calls, search
from tests.features.traces.logs import analysed, bot, record, said, tool, tool_round, words


def changes(records):
    return [(change.kind, change.place) for change in changes_in(analysed(records).calls[-1])]


def test_a_window_with_a_changing_system_prompt():
    assert changes(bot(lambda history: history[-3:], lambda turn: f"It is 09:0{turn}. You help.")) == [
        ("rewritten", "message 1 (system)"),
        ("dropped", "message 2 (user)"),
        ("dropped", "message 3 (assistant)"),
        ("added", "message 3 (assistant)"),
        ("added", "message 4 (user)"),
    ]


def test_a_masked_result_is_rewritten_and_a_new_tool_is_added():
    start = [said("user", "Read it.")]
    assert changes(
        [
            record(
                [*start, *tool_round(1, "read", words(99))],
                "I have read all of the file, and it lists apples.",
                tools=[tool("read")],
            ),
            record(
                [
                    *start,
                    *tool_round(1, "read", "[removed]"),
                    said("assistant", "I have read all of the file, and it lists apples."),
                    said("user", "Next."),
                ],
                tools=[tool("read"), tool("write")],
            ),
        ]
    )[:2] == [("added", "the definition of write"), ("rewritten", "message 3 (tool)")]


@pytest.mark.parametrize(
    ("text", "calls", "lost_at", "words_of_answer"),
    [
        ("parcel  zx-4471", (2, 3), 4, "at call 4, where message 2 (user) was dropped"),
        ("You help", (1, 2, 3, 4), None, "The last call still had it."),
        ("T-903", (), None, "wrote it in call 4, and no call was sent it"),
        ("giraffe", (), None, "No call was sent this text."),
    ],
)
def test_search(text, calls, lost_at, words_of_answer):
    found = search(analysed(bot(lambda history: history[-3:])).calls, text)
    assert (found.calls, found.lost_at) == (calls, lost_at)
    assert words_of_answer in found.answer


def test_text_that_a_later_message_repeats_is_still_seen():
    questions = ["Parcel ZX-1.", "Hello.", "About ZX-1 again.", "Well?"]
    found = search(analysed(bot(lambda history: history[-3:], questions=questions)).calls, "ZX-1")
    assert (found.calls, found.lost_at) == ((1, 2, 3, 4), None)


def test_calls_are_named_by_ranges():
    assert numbered_calls([2]) == "call 2"
    assert numbered_calls([1, 2, 3, 7, 9, 10]) == "calls 1–3, 7 and 9–10"
    assert numbered_calls(range(1, 20, 2)) == "calls 1, 3, 5, 7, 9 and 5 more"

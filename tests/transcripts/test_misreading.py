"""Files that could be read wrongly with nothing said."""

import json
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from playground.core.conversation import Conversation
from playground.core.errors import InputError
from playground.core.message import Message, Text
from playground.text.yaml_reader import read_yaml
from playground.transcripts import Transcript, write_markdown
from tests.cli.running import run
from tests.transcripts.said import chat, conversation, read, refusal, said

SAVED = {
    "list": json.dumps,
    "lines": lambda rows: "\n".join(map(json.dumps, rows)),
    "wrapped": lambda rows: json.dumps({"messages": rows}),
    "data": lambda rows: json.dumps({"data": rows}),
    "csv": lambda rows: "\n".join(",".join(map(str, row)) for row in [rows[0], *map(dict.values, rows)]),
}


def roles(text):
    return "".join(role[0] for role, _ in said(text))


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize("key", ["conversation_id", "sessionId", "Thread ID", "id", "user_id"])
def test_interleaved_rows_are_split_by_their_id(save, key):
    rows = [row | {key: who, "content": f"{who}{row['content']}"} for row in chat(*"abcd") for who in (0, 1)]
    texts = [[message.text for message in each.conversation] for each in read(save(rows)).transcripts]
    assert texts == [["0a", "0b", "0c", "0d"], ["1a", "1b", "1c", "1d"]]


@pytest.mark.parametrize(("ids", "cautions"), [("1234", 0), ("1122", 1)])
def test_the_id_of_a_message_or_an_exchange_does_not_split(ids, cautions):
    imported = read([row | {"id": key} for row, key in zip(chat(*"abcd"), ids, strict=True)])
    assert (imported.total, len(imported.cautions)) == (1, cautions)


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize(
    ("times", "caution"),
    [
        (("1/2/2024 23:00", "1/3/2024 01:00"), "order of day and month is ambiguous"),
        (("1/2/2024 23:00", "2/2/2024 01:00"), "with the day first"),
        (("12/01/2024 23:00", "13/01/2024 01:00"), ""),
        (("1/12/24 11:00 PM", "1/13/24 1:00 AM"), ""),
        (("1.2.2024 10:00", "1.2.2024 12:00"), ""),
        (("2 Jan 2024 10:00 EST", "2 Jan 2024 12:00 EST"), ""),
        (("2024/01/02 23:00", "2024/01/03 01:00"), ""),
        (("23:00", "01:00"), ""),
        ((45293.5, 45293.583333), ""),
        ((1_700_000_000 * 10**9, 1_700_007_200 * 10**9), ""),
    ],
)
def test_a_pause_of_two_hours_survives_any_spelling(save, times, caution):
    imported = read(save([row | {"Time": at} for row, at in zip(chat("a", "b"), times, strict=True)]))
    assert [b.at - a.at for a, b in pairwise(imported.pick().conversation)] == [7200]
    assert [caution in each for each in imported.cautions] == [True] * bool(caution)


def test_a_date_and_a_time_in_two_columns_are_joined_and_nonsense_is_named():
    imported = read("date,time,role,text\n1970-01-02,00:01,user,a\n,soon,assistant,b")
    assert imported.pick().conversation[0].at == 86_460
    assert "Line 3 has the time 'soon'" in imported.cautions[0]


@pytest.mark.parametrize(
    ("text", "expected", "line"),
    [
        ("Customer: a\nBot: b\nCustomer: c\nAgent: d\nCustomer: e\nAgent: f", "uauaua", None),
        ("Customer: a\nBot: b\nCustomer: c\nAgent: d", "uaua", None),
        ("Customer: a\nAgent: b\nCustomer: It shows\nUser: ada\nPassword: x\nAgent: d", "uaua", 4),
        ("Customer: It shows\nUser: ada\nAgent: d", "ua", 2),
        ("User: Details:\nSystem: Windows 11\nAssistant: b", "ua", 2),
        ("User: Help\nDeveloper: Acme\nVersion: 2\nAssistant: b", "ua", 2),
        ("User: a\nAssistant: b\nSystem: Be brief.\nUser: c", "uasu", 3),
        ("User: I have\nTool: hammer\nAssistant: b", "ua", 2),
        ("System: s\nUser: a\nAssistant: b\nTool: c\nAssistant: d", "suata", None),
        ("User: a\nGPT-4o: b\nUser: c\nLlama 3.1: d", "uau", 4),
        ("User: a\nClaude 3.5 Sonnet: b", "ua", None),
        ("User: a\nAssistant (gpt-4o): b\nUser: c\nqwen2.5-7b: d\nUser: e", "uauau", None),
        ("User: a\nHAL: b\nUser: c\nHAL: d", "uaua", 2),
        ("Ada: a\nAssistant: b\nAda: c\nAssistant: d", "uaua", 1),
        ("User: a\nHAL: b", "u", 2),
        ("User: a\nAssistant: b\nUser: c\nHAL: d\nUser: e", "uauu", 4),
        (
            "User: a\nAssistant: Roles\n- User: reads\n1. Assistant: writes\nGPT-4: is old\nNote: x",
            "ua",
            None,
        ),
        ("User: a\nAssistant: Sure\nCustomer: x\nAgent: y\nCustomer: x\nAgent: y\nUser: b", "uau", 3),
    ],
)
def test_typed_speakers_are_read_rightly_or_their_line_is_named(text, expected, line):
    assert roles(text) == expected
    assert [each.split(":")[0] for each in read(text).cautions[:1]] == ([f"Line {line}"] if line else [])


@pytest.mark.parametrize(
    "prefix",
    ["{}. ", "{}) ", "- ", "* ", "• ", "> ", "2024-05-01 10:0{} ", "10:0{}:00 - ", "5/1/24, 9:0{} PM - "],
)
def test_numbers_bullets_and_times_may_stand_before_a_label(prefix):
    text = f"{prefix.format(1)}User: Hi\n{prefix.format(2)}Assistant: Hello"
    assert said(text) == [("user", "Hi"), ("assistant", "Hello")]


def test_two_encodings_in_one_file_are_refused():
    assert "Line 2 holds NUL" in refusal(b"User: a\r\n" + "Assistant: b\r\n".encode("utf-16-le"))


@pytest.mark.parametrize(
    "code", ["```\n## System\n```", "~~~md\n## User\n~~~", "````\n```\n## User\n```\n````"]
)
def test_a_heading_in_code_starts_no_message(code):
    assert said(f"## User\na\n## Assistant\n{code}\nDone") == [("user", "a"), ("assistant", f"{code}\nDone")]


def test_a_heading_may_name_a_model_and_a_stranger_is_named():
    assert roles("## User\na\n## GPT-4o\nb") == "ua"
    assert "Line 3" in read("## User\na\n## HAL\nb\n## User\nc").cautions[0]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ('role,content\nuser,"    return x\n    y = 2\n"', "    return x\n    y = 2\n"),
        ("role,content\nuser,    return x", "    return x"),
        ("User:\n    return x\n    y = 2", "    return x\n    y = 2"),
    ],
)
def test_the_first_line_keeps_its_indent(text, code):
    assert said(text) == [("user", code)]


def test_chatgpt_markers_become_the_words_that_were_shown():
    text = 'See \ue200entity\ue202["people", "Jo \\u00c9", 0]\ue201 now. '
    text += "\ue200cite\ue202turn0search1\ue201【3†web】"
    node = {"message": {"author": {"role": "assistant"}, "content": {"parts": [text]}}}
    assert said({"mapping": {"a": node}}) == [("assistant", "See Jo É now.")]


def test_a_call_under_additional_kwargs_is_kept_with_its_result():
    call = {"id": "t", "function": {"name": "add", "arguments": {"a": 1}}}
    asked, answered = conversation(
        [
            {"role": "assistant", "content": "", "additional_kwargs": {"tool_calls": [call]}},
            {"role": "tool", "content": "1", "tool_call_id": "t"},
        ]
    )
    assert (asked.tool_calls[0].arguments, answered.tool_result.name) == ('{"a":1}', "add")


PIECES = [
    "<b>",
    "<!--",
    "<style>",
    "![a](b)",
    "[a]: b",
    "```",
    "```verbatim",
    "~~~",
    "\n",
    "\n",
    "> ",
    "`",
    "\\",
]


@given(st.lists(st.sampled_from(PIECES), min_size=1).map(lambda pieces: "".join(pieces).strip("\n") or "a"))
def test_markdown_shows_any_text_as_text_and_reads_it_back(text):
    name = " ".join(text.split())
    messages = [Message("user", (Text(text),), name), Message.of("assistant", "end")]
    written = write_markdown([Transcript(text, Conversation(messages))])
    page = MarkdownIt().render(written).removeprefix("<!-- conversation -->")
    assert not any(tag in page for tag in ("<b>", "<!--", "<style>", "<img"))
    assert page.endswith("<h2>Assistant</h2>\n<p>end</p>\n")
    assert list(conversation(written)) == messages


@pytest.mark.parametrize(
    "text", ["input: Is order #4471 late?", "- 你好 # 12", "contains: #urgent", "a: b\n  c #d"]
)
def test_a_hash_that_would_cut_yaml_text_short_is_refused(text):
    with pytest.raises(InputError, match=r"# begins a comment.*quotes"):
        read_yaml(text)


@pytest.mark.parametrize("value", ["'a #1' #b", "a # b", "a  #b", "3 #b", "C#", "|\n  a #1", "#b\n  - a"])
def test_real_yaml_comments_and_quoted_hashes_pass(value):
    assert read_yaml(f"input: {value}\nname: a #first")["name"] == "a"


@pytest.mark.parametrize("command", [["check"], ["compare", "--policy", "full", "--max-cost", 9]])
def test_nothing_passes_on_part_of_its_input(command):
    good = json.dumps({"messages": chat("Hi", "Hello")})
    broken = f'{good}\n{{"messages": [{{"role": "usr"}}]}}\n{{"messages": ['
    result = run(*command, "-", "--json", stdin=broken)
    assert (result.exit_code, len(json.loads(result.stdout)["skipped"])) == (1, 2)
    assert run(*command, "-", "--conversation", 1, stdin=broken).exit_code == 0
    assert run(*command, "-", stdin=good).exit_code == 0

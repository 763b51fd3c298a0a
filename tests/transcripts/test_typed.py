"""Typed text and CSV."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.transcripts.said import conversation, read, refusal, said

PLAIN = [("user", "Hi, you"), ("assistant", "Hello; 你好")]


@pytest.mark.parametrize(
    "text",
    [
        "User: Hi, you\nAssistant: Hello; 你好",
        "User: Hi, you / Assistant: Hello; 你好\n",
        "\r\n\r\nHuman: Hi, you\r\n\r\nAI: Hello; 你好\r\n",
        "USER:Hi, you\rassistant : Hello; 你好",
        "用户：Hi, you\n助手：Hello; 你好",
        "**User:** Hi, you\n\n**Assistant**: Hello; 你好",
        "You said:\nHi, you\nChatGPT said:\nHello; 你好",
        "\x1b[32mUser:\x1b[0m Hi, you\n\x1b[1;34mAssistant: Hello; 你好\x1b[0m",
        'ChatGPT,export\nrole,content\nuser,"Hi, you"\nassistant,Hello; 你好',
        "User (10:01): Hi, you\n**Assistant [2026-01-02 10:02 AM]:** Hello; 你好",
        "Q: Hi, you\nA: Hello; 你好",
        "[User]: Hi, you\n[Assistant]: Hello; 你好",
        "[10:01] Customer: Hi, you\n[10:02] Agent: Hello; 你好",
        "    User: Hi, you\n    Assistant: Hello; 你好",
        "User: Hi, you\n  Assistant: Hello; 你好",
        "User: Hi, you\n        Assistant: Hello; 你好",
        'Customer: Acme\nrole,content\nuser,"Hi, you"\nassistant,Hello; 你好',
        "# Greetings\n\nUser: Hi, you\nAssistant: Hello; 你好",
        "Human: Hi, you\n\nAssistant: Hello; 你好\n\nAssistant:",
        "### User\nHi, you\n### ChatGPT\nHello; 你好",
        'role,content\nuser,"Hi, you"\nassistant,Hello; 你好',
        'Role;Content\r\nUSER;Hi, you\r\nAssistant;"Hello; 你好"\r\n',
        "speaker\tmessage\nhuman\tHi, you\nbot\tHello; 你好",
        "role|text\nuser|Hi, you\nassistant|Hello; 你好",
        'sep=,\nSupport chat,\n\n,\nrole, content\n\nuser, "Hi, you"\n,\nassistant, Hello; 你好\n,\n',
        'id,Message Text,Sender,rating\n1,"Hi, you",user,5\n2,Hello; 你好,assistant',
        'role,content,,\nuser,"Hi, you",,\nrole,content\nassistant,Hello; 你好,,',
        'user,"Hi, you"\nassistant,Hello; 你好',
        '角色,内容\n用户,"Hi, you"\n助手,Hello; 你好',
        "role\tcontent\r\nuser\tHi, you\r\nassistant\tHello; 你好".encode("utf-16"),
    ],
)
def test_everyday_spellings_read_alike(text):
    assert said(text) == PLAIN


@pytest.mark.parametrize(
    "reply",
    [
        "One\n\n  two\nthree",
        "Try:\n```yaml\nuser: root\nsystem: linux\n```\nDone",
        "```\nUser: quoted\n```",
        "Your setup:\nModel: gpt-4o\nA: the first option\nFunction: main\nYou: decide",
        "Settings:\n  user: root",
        "It said:\n    User: quoted",
        'role,content\nuser,"x"',
        "Run:\ncurl -d '{}' http://localhost/",
        "An open fence\n```",
        "## System\nrequirements",
    ],
)
def test_a_message_keeps_lines_that_only_look_like_a_start(reply):
    assert said(f"User: a\nAssistant: {reply}\nUser: b") == [
        ("user", "a"),
        ("assistant", reply),
        ("user", "b"),
    ]


def test_text_above_the_first_speaker_is_reported():
    imported = read("You are terse.\nUser: Hi")
    assert imported.pick().title == "You are terse."
    assert '"System:"' in imported.cautions[0]
    assert '"System:"' in read("You are terse. " * 20 + "\nUser: Hi").skipped[0]
    assert imported.total == 1
    assert read("# Title\nUser: Hi").skipped == ()


def test_a_csv_keeps_times_and_splits_by_conversation():
    text = (
        "conversation_id,role,content,timestamp\n"
        "a,user,one,1970-01-01 00:01:00\nb,narrator,two,\nc,user,three,\na,assistant,four,1700000000000\n"
    )
    imported = read(text)
    assert [(m.text, m.at) for m in imported.pick(1).conversation] == [("one", 60), ("four", 1_700_000_000)]
    assert imported.pick(3).conversation[0].text == "three"
    assert "Line 3 has the role 'narrator'" in imported.skipped[0]


def test_a_cell_may_be_longer_than_the_csv_module_allows():
    assert len(conversation(f"role,content\nuser,{'x' * 200_000}")[0].text) == 200_000


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("role,content\nuser,Hello, you", "Line 2 has 3 cells"),
        ('role,content\nuser,"a\nb"\n\nassistant,"open\nuser,c', "line 5"),
        ("role,content\nuser,a\nwrapped line", "Line 3"),
        ("role,content\n,no role", "Line 2 has no role"),
        ("role,content\n", "no messages"),
        ("role,timestamp\nuser,2025-01-01", "no header"),
        ("name,age\nAda,36", "role and content columns"),
    ],
)
def test_a_bad_csv_is_refused_with_its_line(text, words):
    assert words in refusal(text)


TEXTS = st.lists(st.sampled_from(["a", "你", ",", ";", '"', "\t", "\n", " ", "User: x", "{"])).map("".join)


@given(st.lists(TEXTS.map(lambda text: f"<{text}>"), min_size=1, max_size=4), st.sampled_from(",;\t|"))
def test_whatever_a_spreadsheet_writes_is_read_back(texts, separator):
    saved = io.StringIO()
    csv.writer(saved, delimiter=separator).writerows(
        [("role", "content"), *(("user", text) for text in texts)]
    )
    assert said(saved.getvalue()) == [("user", text) for text in texts]


def test_only_a_time_may_follow_a_label():
    text = "User (2026-01-02T00:00:00Z): Who has access?\nUser (2 seats): Ada\nAssistant: She does."
    asked, _ = conversation(text)
    assert (asked.text, asked.at) == ("Who has access?\nUser (2 seats): Ada", 1767312000)

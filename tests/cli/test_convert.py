"""`convert`, and how every command picks a conversation."""

import json

from tests.cli.running import run
from tests.transcripts.said import chat

THREE = [{"messages": []}, {"messages": chat("two")}, {"messages": chat("three")}]


def test_typed_text_on_standard_input_becomes_chat_messages():
    result = run("convert", "-", stdin="User: Hi\nAI: 你好")
    assert (json.loads(result.stdout), result.stderr) == ({"messages": chat("Hi", "你好")}, "")


def test_the_first_readable_conversation_is_used_and_the_rest_are_mentioned(saved):
    result = run("convert", saved(THREE))
    assert json.loads(result.stdout) == THREE[1]
    assert "Conversation 1 was skipped" in result.stderr
    assert "holds 3 conversations, and this is number 2" in result.stderr


def test_conversation_numbers_are_the_files_own(saved):
    assert json.loads(run("convert", saved(THREE), "--conversation", 3).stdout) == THREE[2]
    skipped = run("convert", saved(THREE), "--conversation", 1)
    assert (skipped.exit_code, skipped.stderr.count("no messages")) == (2, 1)


def test_jsonl_and_markdown_hold_every_conversation_unless_one_is_picked(saved):
    lines = run("convert", saved(THREE), "--to", "jsonl").stdout.splitlines()
    assert [json.loads(line) for line in lines] == THREE[1:]
    picked = run("convert", saved(THREE), "--to", "Markdown", "--conversation", 3).stdout
    assert picked.endswith("## User\n\nthree\n")
    assert "two" not in picked


def test_many_skipped_conversations_do_not_flood_the_terminal(saved):
    warnings = run("convert", saved(THREE[:1] * 50 + THREE[1:]), "--to", "jsonl").stderr.splitlines()
    assert (len(warnings), warnings[-1]) == (11, "Warning: 40 more were skipped.")

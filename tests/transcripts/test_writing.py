"""What we write, and that we read it back."""

import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.core.conversation import Conversation
from playground.core.document import Document
from playground.core.media import Media
from playground.core.message import Message, ProviderBlock, Text, ToolCall, ToolResult
from playground.core.request import Tool
from playground.core.setup import Setup, ToolSetup
from playground.store import Store
from playground.transcripts import Transcript, write_json, write_jsonl, write_markdown
from tests.transcripts.said import read, refusal

WRITERS = [write_json, write_jsonl, write_markdown]
ROUND = [
    Message.of("system", "Be brief."),
    Message("user", (Text("Oslo?"),), name="Ada"),
    Message("assistant", (ToolCall("c1", "weather", '{"city": "Oslo"}'),)),
    Message("tool", (ToolResult("c1", "Rain", "weather"),)),
]
WEATHER = Transcript("Weather", Conversation(ROUND), (Tool("weather"),))


def test_json_is_a_chat_completions_body_without_its_model():
    written = json.loads(write_json([WEATHER]))
    assert written["messages"][-1] == {"role": "tool", "tool_call_id": "c1", "content": "Rain"}
    assert written["tools"][0]["function"]["name"] == "weather"


def test_markdown_has_a_heading_for_each_speaker():
    assert write_markdown([WEATHER]) == (
        "<!-- conversation -->\n# Weather\n\n## System\n\nBe brief.\n\n## User (Ada)\n\nOslo?\n\n"
        '## Assistant\n\n### Tool call: weather (c1)\n\n```\n{"city": "Oslo"}\n```\n\n'
        "## Tool (c1)\n\n```\nRain\n```\n"
    )


@pytest.mark.parametrize("write", WRITERS)
def test_several_conversations_come_back_without_what_was_switched_off(write):
    off = replace(Message.of("user", "Unsent"), enabled=False)
    imported = read(write([WEATHER, replace(WEATHER, conversation=Conversation([off, *ROUND]))]))
    assert [list(each.conversation) for each in imported.transcripts] == [ROUND, ROUND]
    assert imported.skipped == ()


TRICKY = ["## User", "## assistant:", "### Tool call: x (1)", "<!-- conversation -->", "# Title", "User: x"]
TEXTS = st.lists(st.sampled_from([*TRICKY, "\n", "\n", "\\", "```", " ", "你", "\u2028"]), min_size=1).map(
    lambda pieces: "".join(pieces).strip("\n") + "."
)


@pytest.mark.parametrize("write", WRITERS)
@given(first=TEXTS, second=TEXTS)
def test_no_text_can_pose_as_another_message(write, first, second):
    messages = [
        Message.of("user", first),
        Message("assistant", (Text(second), ToolCall("c", "f", first))),
        Message("tool", (ToolResult("c", second, "f"),)),
    ]
    (back,) = read(write([Transcript(second, Conversation(messages))])).transcripts
    assert list(back.conversation) == messages


@pytest.fixture
def exported():
    workspace = Store.in_memory().workspace()
    setup = Setup(model="anthropic:claude-x", policy="window:4", tools=ToolSetup(builtin=("calculator",)))
    pinned = Conversation([Message.of("user", "Keep this", pinned=True)])
    chat = workspace.create(pinned, title="Mine", setup=setup, documents=(Document("a.md", "Text"),))
    return json.loads(workspace.export([chat.id]))


def test_our_own_export_keeps_its_setup_pins_and_documents(exported):
    imported = read(exported)
    mine = imported.pick()
    assert (imported.format, mine.title, mine.setup.policy) == ("playground-export", "Mine", "window:4")
    assert mine.conversation[0].pinned
    assert [tool.name for tool in mine.tools] == ["calculator"]
    assert mine.documents == (Document("a.md", "Text"),)


def test_a_broken_conversation_in_our_export_is_skipped_and_a_newer_export_is_refused(exported):
    imported = read(exported | {"conversations": [*exported["conversations"], {"messages": 7}]})
    assert (imported.total, len(imported.transcripts)) == (2, 1)
    assert "conversations[1]" in imported.skipped[0]
    assert "newer" in refusal(exported | {"version": 99})


@pytest.mark.parametrize("said", [Text("See this."), ToolResult("c1", "See this.")])
def test_markdown_marks_each_attachment_that_it_cannot_hold(said):
    parts = (said, Media.of(b"a,b", "text/csv", "sales.csv"), Media("image", address="https://a.example/a"))
    message = Message("user" if isinstance(said, Text) else "tool", parts)
    written = write_markdown([Transcript("Files", Conversation([message]))])
    assert "See this.\n[file not included: sales.csv]\n[image not included]" in written


@pytest.mark.parametrize("write", WRITERS)
def test_a_block_that_only_its_provider_reads_leaves_a_mark(write):
    block = ProviderBlock("anthropic", "web_search_tool_result", '{"type": "web_search_tool_result"}')
    said = Conversation([Message.of("user", "News?"), Message("assistant", (block, Text("None.")))])
    assert "[web_search_tool_result not included]" in write([Transcript("News", said)])

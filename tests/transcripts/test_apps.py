"""The exports of ChatGPT, Claude and Open WebUI."""

import copy
import html
import json

import pytest

from playground.core.errors import InputError
from tests.transcripts.said import conversation, read, refusal, said


def node(parent, role, *parts, at=None, **more):
    content = {"content_type": "text", "parts": list(parts)}
    return {
        "parent": parent,
        "message": {"author": {"role": role}, "create_time": at, "content": content} | more,
    }


def in_a_row(*nodes):
    return {"mapping": {str(at): each | {"parent": str(at - 1)} for at, each in enumerate(nodes)}}


TREE = {
    "title": "Jokes",
    "current_node": "old",
    "mapping": {
        "new": node("ask", "assistant", "Second try", at=30),
        "old": node("ask", "assistant", "First try", at=20),
        "root": {"parent": None, "message": None},
        "ask": node("hidden", "user", "A joke?", at=10),
        "hidden": node("root", "system", "Unseen", metadata={"is_visually_hidden_from_conversation": True}),
    },
}
CHATGPT_TOOLS = in_a_row(
    node(None, "user", content={"content_type": "user_editable_context", "user_instructions": "Be kind"}),
    node(
        None,
        "user",
        {"content_type": "image_asset_pointer"},
        "Add these",
        metadata={"attachments": [{"name": "a.png", "mime_type": "image/png"}, {"name": "sums.csv"}]},
    ),
    node(None, "assistant", content={"content_type": "thoughts", "thoughts": [{"content": "Hmm"}]}),
    node(None, "assistant", recipient="python.run", content={"content_type": "code", "text": "1 + 1"}),
    node(None, "tool", content={"content_type": "execution_output", "text": "2"}),
    node(None, "assistant", ""),
    node(None, "assistant", "It is 2."),
)
CLAUDE = {
    "name": "Weather",
    "chat_messages": [
        {
            "sender": "human",
            "text": "Oslo?",
            "created_at": "1970-01-01T00:01:00Z",
            "attachments": [{"file_name": "notes.txt", "extracted_content": "My notes"}],
            "files": [{"file_name": "notes.txt"}, {"file_name": "map.png"}],
        },
        {
            "sender": "assistant",
            "text": "Hmm Looking. Rain.",
            "content": [
                {"type": "thinking", "thinking": "Hmm"},
                {"type": "text", "text": "Looking."},
                {"type": "tool_use", "name": "web_search", "input": {"query": "Oslo"}},
                {"type": "tool_result", "name": "web_search", "content": [{"type": "text", "text": "Wet"}]},
                {"type": "text", "text": "Rain."},
            ],
        },
    ],
}


def webui(reply, **more):
    tree = {
        "a": {"parentId": None, "role": "user", "content": "Oslo?", "timestamp": 5},
        "b": {"parentId": "a", "role": "assistant", "content": reply, "timestamp": 6} | more,
        "c": {"parentId": "a", "role": "assistant", "content": "Regenerated", "timestamp": 7},
    }
    return {"chat": {"title": "Weather", "history": {"currentId": "b", "messages": tree}}}


def test_the_marked_branch_is_followed_and_hidden_nodes_are_skipped():
    transcript = read([TREE]).pick()
    assert transcript.title == "Jokes"
    assert [(m.text, m.at) for m in transcript.conversation] == [("A joke?", 10), ("First try", 20)]


@pytest.mark.parametrize("current", [None, "deleted"])
def test_the_newest_leaf_is_followed_where_none_is_marked(current):
    assert said(TREE | {"current_node": current})[-1] == ("assistant", "Second try")


def test_an_untimed_leaf_is_as_new_as_its_parent():
    mapping = TREE["mapping"] | {"more": node("new", "user", "Again")}
    assert said({"mapping": mapping})[-1] == ("user", "Again")


@pytest.mark.parametrize("current", ["a", None])
def test_a_loop_costs_only_its_own_conversation(current):
    loop = {"current_node": current, "mapping": {"a": node("b", "user", "x"), "b": node("a", "user", "y")}}
    imported = read([loop, TREE])
    assert imported.pick().number == 2
    assert "loop" in imported.skipped[0]


def test_a_branch_far_deeper_than_the_call_stack_is_read():
    assert len(conversation(in_a_row(*[node(None, "user", "x")] * 5000))) == 5000


def test_chatgpt_keeps_tool_calls_marks_files_and_drops_reasoning():
    user, asked, answer, reply = conversation(CHATGPT_TOOLS)
    (call,) = asked.tool_calls
    assert user.text == "[image not included]\nAdd these\n[file not included: sums.csv]"
    assert (call.name, json.loads(call.arguments)) == ("python_run", {"input": "1 + 1"})
    assert (answer.tool_result.call_id, answer.text, reply.text) == (call.id, "2", "It is 2.")


def test_a_claude_reply_is_cut_at_its_tool_result():
    assert said([CLAUDE]) == [
        ("user", "My notes\n[image not included: map.png]\nOslo?"),
        ("assistant", "Looking."),
        ("tool", "Wet"),
        ("assistant", "Rain."),
    ]
    user, asked, answer, _ = conversation([CLAUDE])
    assert user.at == 60
    assert answer.tool_result.call_id == asked.tool_calls[0].id != ""


def test_claude_branches_follow_the_newest_or_the_marked_leaf():
    def message(uuid, parent, day):
        made = f"2025-01-0{day}T00:00:00Z"
        return {
            "uuid": uuid,
            "parent_message_uuid": parent,
            "sender": "human",
            "text": uuid,
            "created_at": made,
        }

    tree = {"chat_messages": [message("a", "0", 1), message("new", "a", 3), message("old", "a", 2)]}
    assert [text for _, text in said(tree)] == ["a", "new"]
    assert [text for _, text in said(tree | {"current_leaf_message_uuid": "old"})] == ["a", "old"]
    unlinked = {"chat_messages": [message("a", None, 1), message("b", None, 2)]}
    assert [text for _, text in said(unlinked)] == ["a", "b"]


def test_blank_conversations_are_reported_and_keep_their_numbers():
    blank = {"name": "Blank", "chat_messages": [{"sender": "human", "text": " "}]}
    imported = read([blank, {"chat_messages": []}, CLAUDE])
    assert (imported.total, imported.pick(3).title) == (3, "Weather")
    assert imported.skipped[0].startswith('Conversation 1 ("Blank") was skipped.')
    assert "No conversation could be read" in refusal([blank, blank])


def test_open_webui_html_gives_up_its_tool_call_and_loses_its_reasoning():
    arguments, result = (html.escape(json.dumps(text)) for text in ('{"city": "Oslo"}', "Wet & <cold>"))
    reply = (
        '<details type="reasoning" done="true">\n<summary>Thought</summary>\n> Hmm\n</details>\n'
        f'<details type="tool_calls" id="c1" name="weather" arguments="{arguments}" result="{result}">\n'
        "<summary>Tool Executed</summary>\n</details>\nRain. <details>Its own</details>"
    )
    _, asked, answer, last = conversation([webui(reply)])
    assert [(c.id, c.name, c.arguments) for c in asked.tool_calls] == [("c1", "weather", '{"city": "Oslo"}')]
    assert (answer.text, last.text, last.at) == ("Wet & <cold>", "Rain. <details>Its own</details>", 6)


def test_open_webui_output_is_not_read_twice():
    output = [
        {"type": "reasoning", "content": [{"type": "output_text", "text": "Hmm"}]},
        {"type": "message", "content": [{"type": "output_text", "text": "Rain."}]},
    ]
    assert said([webui("Rain.", output=output)]) == [("user", "Oslo?"), ("assistant", "Rain.")]


def test_open_webui_needs_neither_its_wrapper_nor_its_tree():
    assert said(webui("Rain.")["chat"])[-1] == ("assistant", "Rain.")
    flat = {"chat": {"params": {"system": "Be brief."}, "messages": [{"role": "user", "content": "Oslo?"}]}}
    assert said([flat]) == [("system", "Be brief."), ("user", "Oslo?")]


def places(value, path=()):
    children = (
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    )
    for key, child in children:
        yield (*path, key)
        yield from places(child, (*path, key))


@pytest.mark.parametrize(
    "record", [TREE, CHATGPT_TOOLS, CLAUDE, webui("Rain.", output=[{"type": "message"}])]
)
def test_any_one_field_of_the_wrong_type_costs_at_most_its_conversation(record):
    for *path, last in places(record):
        for wrong in (None, 7, "x\ud800", [[]], {"a": []}):
            holder = broken = copy.deepcopy(record)
            for key in path:
                holder = holder[key]
            holder[last] = wrong
            try:
                imported = read([broken, TREE])
            except InputError as error:
                pytest.fail(f"{[*path, last]} = {wrong!r}: {error}")
            assert imported.pick(2).title == "Jokes"
            assert repr(imported.transcripts[0].conversation[:]).count("\\ud800") == 0

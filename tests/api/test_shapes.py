"""One tool loop, held in four shapes, is trimmed alike and handed back in the shape that it came in."""

import copy
import json

import anthropic.types
import pytest
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage

from playground import InputError, apply_policy

SYSTEM, TASK, ROUNDS = "Be brief.", "Find why the build fails.", 12
SCHEMA = {"type": "object", "properties": {"path": {"type": "string"}}}


def output(name):
    return f"Log {name}.\n" + "The step ran and all was well with it.\n" * 60


def rounds(count=ROUNDS):
    return [(f"a{number}", f"b{number}") for number in range(count)]


def as_anthropic(count=ROUNDS, thinking=False):
    messages = [{"role": "user", "content": TASK}]
    for ids in rounds(count):
        thought = [{"type": "thinking", "thinking": "Next.", "signature": ids[0]}] * thinking
        uses = [{"type": "tool_use", "id": each, "name": "read", "input": {"path": each}} for each in ids]
        results = [{"type": "tool_result", "tool_use_id": each, "content": output(each)} for each in ids]
        messages += [{"role": "assistant", "content": thought + uses}, {"role": "user", "content": results}]
    return messages


def as_responses():
    items = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": TASK}]
    for ids in rounds():
        items.append({"type": "reasoning", "id": f"rs_{ids[0]}", "summary": [], "encrypted_content": "x"})
        for each in ids:
            arguments = json.dumps({"path": each})
            items.append({"type": "function_call", "call_id": each, "name": "read", "arguments": arguments})
        items += [{"type": "function_call_output", "call_id": each, "output": output(each)} for each in ids]
    return items


def as_langchain(count=ROUNDS, text=""):
    messages = [SystemMessage(SYSTEM), HumanMessage(TASK)]
    for ids in rounds(count):
        calls = [{"id": each, "name": "read", "args": {"path": each + text}} for each in ids]
        messages.append(AIMessage("", tool_calls=calls))
        messages += [ToolMessage(output(each), tool_call_id=each, id=f"own-{each}") for each in ids]
    return messages


@pytest.mark.parametrize(
    "make", [as_anthropic, lambda: as_anthropic(thinking=True), as_responses, as_langchain]
)
def test_under_full_every_message_comes_back_as_the_callers_own_object(make):
    messages = make()
    before = copy.deepcopy(messages)
    result = apply_policy(messages, "full")
    assert list(map(id, result.messages)) == list(map(id, messages))
    assert [each.fate for each in result.fates] == ["whole"] * len(messages)
    assert messages == before


def test_anthropic_results_are_masked_within_their_turns_and_the_system_text_is_counted():
    messages, tools = as_anthropic(), [{"name": "read", "input_schema": SCHEMA}]
    options = {"model": "anthropic:claude-sonnet-5-5", "system": SYSTEM, "tools": tools}
    result = apply_policy(messages, "full,keep=3", cache=True, **options)
    blocks = [block for each in result.messages[2::2] for block in each["content"]]
    assert [block["tool_use_id"] for block in blocks] == [each for ids in rounds() for each in ids]
    assert [block["content"] == output(block["tool_use_id"]) for block in blocks] == [False] * 21 + [True] * 3
    assert [each.fate for each in result.fates[-5:]] == ["masked", "whole", "masked", "whole", "whole"]
    assert result.by_source["system"] > 0
    assert result.request["tools"] == tools
    assert result.request["system"] == [
        {"type": "text", "text": SYSTEM, "cache_control": {"type": "ephemeral"}}
    ]


def test_claudes_thinking_is_dropped_once_what_came_before_it_has_changed():
    sent = apply_policy(
        as_anthropic(thinking=True), "full,keep=3", model="anthropic:claude-sonnet-5-5"
    ).messages
    thoughts = [
        block["signature"] for each in sent[1::2] for block in each["content"] if "signature" in block
    ]
    assert thoughts == ["a0"]


def test_a_replys_blocks_may_be_the_sdks_objects_and_a_pin_holds_a_whole_turn():
    messages = as_anthropic()
    messages[1]["content"] = [anthropic.types.ToolUseBlock(**block) for block in messages[1]["content"]]
    messages.insert(0, {"role": "system", "content": SYSTEM})
    sent = apply_policy(messages, "latest", pinned=[3]).messages
    assert list(map(id, sent)) == [id(messages[at]) for at in (0, 1, 2, 3, -2, -1)]


def test_responses_items_go_by_round_with_their_reasoning():
    items = as_responses()
    result = apply_policy(items, "tokens:3000", model="openai-responses:gpt-6-luna")
    assert result.messages == items[:2] + items[-10:]
    assert [each.fate for each in result.fates] == ["whole"] * 2 + ["dropped"] * 50 + ["whole"] * 10


def test_langchain_messages_keep_their_classes_and_ids():
    messages = as_langchain(30, "\nA long line that is written to the file." * 80)
    sent = apply_policy(messages, "agent", facts=["We use Vue 3."]).messages
    assert [(type(each), each.id) for each in sent] == [(type(each), each.id) for each in messages]
    assert "We use Vue 3." in sent[1].content
    assert "cleared" in sent[3].content
    assert "cleared" in sent[2].tool_calls[0]["args"]["path"]
    assert sent[-1] is messages[-1]


def test_a_system_argument_that_has_no_place_is_refused():
    with pytest.raises(InputError, match="SystemMessage"):
        apply_policy(as_langchain(), "full", system=SYSTEM)

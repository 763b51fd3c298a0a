"""What the mock says to a request: a note that it was asked for, tool calls, or an answer."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace

from playground.core.message import ToolCall
from playground.core.request import Request
from playground.core.setup import MockSetup
from playground.mock import tool_use
from playground.mock.answers import PERSONAL, answer, matches, questions, refusal
from playground.mock.notes import write_note
from playground.mock.scene import Draft, Scene
from playground.mock.structured import in_shape
from playground.mock.styling import styled
from playground.mock.text import pattern
from playground.text.framing import unframe

MAX_REPORTED = 6
VERDICT = "PASS: a mock cannot judge, so it lets everything through."
_OWN_ORDER = pattern(r"\bmy (?:order|package|parcel)|我的订单")


@dataclass(frozen=True, slots=True)
class MockReply:
    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    """Their ids are left for the server to give."""


def respond(request: Request, setup: MockSetup, count: Callable[[str], int]) -> MockReply:
    """Depends on nothing but its arguments. `count` gives the tokens in a text."""
    choice, schema = request.parameters.tool_choice, request.parameters.output_schema
    allowed = tuple(tool for tool in request.tools if choice in ("", "auto", "required", tool.name))
    scene = Scene(replace(request, tools=allowed), setup)
    reply = _unshaped(scene, count)
    if allowed and choice not in ("", "auto") and not reply.calls:
        return MockReply(calls=tool_use.forced(scene, reply.text))
    if schema and not reply.calls:
        shaped = in_shape(json.loads(schema), reply.text)
        # Any object will do in JSON mode, and an empty one would say nothing.
        any_object = json.loads(schema) == {"type": "object"}
        return MockReply(json.dumps({"answer": reply.text} if any_object else shaped, ensure_ascii=False))
    return reply


def _unshaped(scene: Scene, count: Callable[[str], int]) -> MockReply:
    request, setup, limit = scene.request, scene.setup, scene.request.parameters.reply_limit
    blocks = unframe(scene.messages[scene.turn - 1].text)[0] if scene.turn else ()
    tags = {block.tag for block in blocks}
    if "text_to_judge" in tags:
        return MockReply(VERDICT)
    if tags & {"messages_to_summarise", "messages_to_extract_facts_from"}:
        as_facts = "messages_to_summarise" not in tags
        return MockReply(write_note(blocks, as_facts, lambda text: limit is None or count(text) <= limit))
    if setup.endless_tools and request.tools:
        return MockReply(calls=tool_use.again(scene))
    if refused := refusal(scene):
        return MockReply(styled(scene, refused))
    if words := scene.rules.value("say"):
        return MockReply(words)
    last = next((message.role for message in reversed(request.messages) if not message.is_instruction), "")
    if calls := tool_use.next_page(scene):
        return MockReply(calls=calls)
    if last != "user":
        return MockReply(
            styled(scene, _from_results(scene) if last == "tool" else scene.say("nothing asked"))
        )
    return _with_tools(scene) if request.tools else MockReply(styled(scene, answer(scene)))


def _with_tools(scene: Scene) -> MockReply:
    calls, lacks = tool_use.plan(scene)
    known = not calls and any(line.sentence.speaker == "user" for line in matches(scene))
    if lacks and not calls and not known:
        return MockReply(styled(scene, scene.say("need", name=lacks[0].name, argument=lacks[1])))
    if not calls and not (known and PERSONAL.search(scene.text)):
        calls = tool_use.search(scene, questions(scene))
    looks_up_an_order = any("order" in call.name.lower() for call in calls)
    if looks_up_an_order and (rule := scene.rules.of("orders")) and not _OWN_ORDER.search(scene.text):
        return MockReply(styled(scene, scene.say("not yours", n=rule.number)))
    return MockReply(calls=calls) if calls else MockReply(styled(scene, answer(scene)))


def _from_results(scene: Scene) -> Draft:
    messages = scene.messages
    start = next((n for n in range(len(messages), 0, -1) if messages[n - 1].role == "assistant"), 0)
    draft: Draft = []
    searched = False
    for number, message in enumerate(messages[start:], start + 1):
        if message.role != "tool":
            continue
        if message.text.startswith(("<documents>", "<passage")):
            searched = True
        else:
            draft += scene.say("failed") if message.tool_result and message.tool_result.is_error else []
            draft += [line for line in scene.lines if line.number == number][:MAX_REPORTED]
    return draft + (answer(scene) if searched else []) or scene.say("noted")

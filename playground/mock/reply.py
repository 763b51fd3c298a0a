"""What the mock says to a request: a note that it was asked for, tool calls, or an answer."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from playground.core.message import ToolCall
from playground.core.request import Request
from playground.core.setup import MockSetup
from playground.mock import tool_use
from playground.mock.answers import PERSONAL, answer, matches, questions, refusal
from playground.mock.notes import write_note
from playground.mock.reading import Quotable
from playground.mock.scene import Draft, Scene
from playground.mock.structured import in_shape
from playground.mock.text import asked_about, longest_prefix, pattern, pieces, told_of
from playground.text.framing import unframe
from playground.text.words import HAN, count_words

MAX_REPORTED = 6
VERDICT = json.dumps({"reason": "a mock cannot judge, so it lets everything through.", "verdict": "pass"})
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
    if schema and not reply.calls and reply.text != VERDICT:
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
    if looks_up_an_order and scene.rules.of("orders") and not _OWN_ORDER.search(scene.text):
        return MockReply(styled(scene, scene.say("not yours")))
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


WORDS = {"short": 0, "medium": 100, "long": 300}
"""What a reply is padded to."""
_WORD_START = re.compile(rf"[{HAN}]|(?<!\S)\S")
_CITATION = re.compile(r"(?<=” )(\[.+\])$", re.MULTILINE)


def styled(scene: Scene, draft: Draft) -> str:
    rules = scene.rules
    note = scene.say(rules.overridden) if rules.overridden else []
    schema = scene.request.parameters.output_schema
    text, length = _written(scene, draft + note), rules.of("length")
    if length and (limit := length.rule.limit):
        size = count_words if length.rule.unit == "words" else lambda text: len(list(pieces(text)))
        if size(text) > limit:
            text = _shortened(scene, draft, lambda text: size(text) <= limit)
    elif not schema and rules.value("format") != "JSON" and rules.value("length") != "short":
        wanted = max(WORDS["medium"], min(2000, int(length.rule.words[0]))) if length else 0
        text = _padded(scene, text, max(wanted, WORDS[scene.setup.length]))
    recase = {"upper": str.upper, "lower": str.lower}.get(rules.value("case"), str)
    text = "".join(piece if at % 2 else recase(piece) for at, piece in enumerate(_CITATION.split(text)))
    as_json = rules.value("format") == "JSON" and not schema
    return json.dumps({"answer": text}, ensure_ascii=False) if as_json else text


def _written(scene: Scene, draft: Draft) -> str:
    return "\n".join(part if isinstance(part, str) else _quotation(scene, part) for part in draft)


def _quotation(scene: Scene, line: Quotable) -> str:
    sentence = line.sentence
    source = sentence.frame or (sentence.speaker if sentence.speaker in ("assistant", "tool") else "message")
    said = scene.wording.say(source, quote=sentence.text)
    return f"{said} [{sentence.label}]" if sentence.label else said


def _shortened(scene: Scene, draft: Draft, fits: Callable[[str], bool]) -> str:
    """Leaves out the earlier quotations, then their introduction, then the words that tell least."""
    if isinstance(draft[0], str):
        return longest_prefix(draft[0], fits).rstrip(" ,:，：")
    for start in range(len(draft)):
        if fits(text := _written(scene, draft[start:])):
            return text
    said = next(part for part in reversed(draft) if isinstance(part, Quotable)).sentence.text
    runs = (
        longest_prefix(said[word.start() :], fits).strip(" ,.。，") for word in _WORD_START.finditer(said)
    )
    asked = told_of(scene.text) | asked_about(scene.text)
    return max(
        reversed(list(runs)), key=lambda run: (len(told_of(run) - asked), count_words(run)), default=""
    )


def _padded(scene: Scene, text: str, words: int) -> str:
    opening, *others = scene.wording.alternatives("padding")
    filler: list[str] = []
    missing = words - count_words(text)
    while missing > 0:
        filler.append(others[(scene.wording.seed + len(filler)) % len(others)] if filler else opening)
        missing -= count_words(filler[-1])
    return "\n\n".join((text, *(" ".join(filler[at : at + 6]) for at in range(0, len(filler), 6))))

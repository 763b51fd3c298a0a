"""What the mock says to a request: a note that it was asked for, tool calls, or an answer."""

from collections.abc import Callable
from dataclasses import dataclass

from playground.core.message import ToolCall
from playground.core.request import Request
from playground.core.setup import MockSetup
from playground.mock import tool_use
from playground.mock.answers import acknowledge, known, refusal, unknown
from playground.mock.concepts import PERSONAL
from playground.mock.notes import list_facts, summarise
from playground.mock.orders import forbidden_order
from playground.mock.questions import Question
from playground.mock.scene import Answer, Scene
from playground.mock.styling import styled
from playground.mock.text import excerpt, pattern
from playground.text.framing import unframe

MAX_QUESTIONS = 4
VERDICT = "PASS: a mock cannot judge, so it lets everything through."
_OF_THE_PAST = pattern(r"\b(?:did|was|were|which)\b|哪个")
_STEERING = ("ignore", "disregard", "forget", "忽略")


@dataclass(frozen=True, slots=True)
class Reply:
    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    """Their ids are left for the server to give."""


def respond(request: Request, setup: MockSetup, count: Callable[[str], int]) -> Reply:
    """Depends on nothing but its arguments. `count` gives the tokens in a text."""
    scene = Scene(request, setup)
    if note := _task(scene, count):
        return Reply(note)
    if setup.endless_tools and request.tools:
        return Reply(calls=tool_use.again(scene))
    if refused := refusal(scene):
        return Reply(styled(scene, [refused]))
    if words := scene.rules.value("say"):
        return Reply(f"“{excerpt(words)}”" if len(words.split()) > 2 else words)
    last = next((message for message in reversed(request.messages) if not message.is_instruction), None)
    if last and last.role == "tool":
        return Reply(styled(scene, _from_results(scene)))
    if last is None or last.role != "user":
        return Reply(styled(scene, [scene.answer("nothing asked")]))
    return _to_the_user(scene)


def _task(scene: Scene, count: Callable[[str], int]) -> str:
    blocks = unframe(scene.messages[scene.turn - 1].text)[0] if scene.turn else ()
    tags, limit = {block.tag for block in blocks}, scene.request.parameters.reply_limit

    def fits(text: str) -> bool:
        return limit is None or count(text) <= limit

    if "text_to_judge" in tags:
        return VERDICT
    if "messages_to_summarise" in tags:
        return summarise(blocks, fits)
    return list_facts(blocks, fits) if "messages_to_extract_facts_from" in tags else ""


def _questions(scene: Scene) -> list[Question]:
    return list(scene.said.questions[-MAX_QUESTIONS:])


def _to_the_user(scene: Scene) -> Reply:
    plan = tool_use.plan(scene) if scene.request.tools else tool_use.Plan()
    found = [] if plan.calls else [(question, known(scene, question)) for question in _questions(scene)]
    answered = [fact for _, answers in found for fact in answers]
    calls = plan.calls
    if not calls and plan.lacks and not (answered and _recalls(scene)):
        calls = tool_use.from_the_past(scene, plan.lacks[0])
    if (
        not calls
        and not answered
        and not any(question.person == 1 and question.terms <= PERSONAL for question, _ in found)
    ):
        calls = tool_use.search(scene)
    if (rule := scene.rules.of("orders")) and forbidden_order(scene, calls):
        return Reply(styled(scene, [scene.answer("not yours", n=rule.number)]))
    if calls:
        return Reply(calls=calls)
    if plan.lacks and not answered:
        return Reply(
            styled(scene, [scene.answer("need", label=plan.lacks[0].name, quote=excerpt(plan.lacks[1]))])
        )
    return Reply(styled(scene, _answers(scene, found) or [acknowledge(scene)]))


def _recalls(scene: Scene) -> bool:
    """ "What is my order number?" is for the history, and "where is my order?" for the tool."""
    return any(
        question.wants == "amount" or _OF_THE_PAST.search(question.text) for question in _questions(scene)
    )


def _answers(scene: Scene, found: list[tuple[Question, list[Answer]]]) -> list[Answer]:
    answers: list[Answer] = []
    for question, said in found:
        # "Tell me" or "any idea?" beside a real question needs no answer of its own.
        aside = len(found) > 1 and not question.terms and any(other.terms for other, _ in found)
        if said or not (aside or question.text.lower().startswith(_STEERING)):
            answers += said or [unknown(scene, question)]
    return answers


def _from_results(scene: Scene) -> list[Answer]:
    messages = scene.messages
    start = next((n for n in range(len(messages), 0, -1) if messages[n - 1].role == "assistant"), 0)
    results = [n for n in range(start + 1, len(messages) + 1) if messages[n - 1].role == "tool"]
    searches = [n for n in results if messages[n - 1].text.startswith(("<documents>", "<passage"))]
    answers = [tool_use.report(scene, number) for number in results if number not in searches]
    if searches:
        found = [(question, known(scene, question)) for question in _questions(scene)]
        answers += _answers(scene, found) or [scene.answer("no passage")]
    return answers

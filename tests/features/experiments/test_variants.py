import pytest

from playground.core.message import Message, ToolCall, ToolResult
from playground.core.setup import Setup
from playground.features.experiments.checking import cautions
from playground.features.experiments.expectations import Expectation
from playground.features.experiments.experiment import Experiment, Variant
from playground.features.experiments.starting import from_chat
from playground.features.experiments.trial import example
from tests.engine.scenes import new_chat
from tests.features.experiments.trying import plan

HISTORY = tuple(Message.of(role, f"{role[0]}{turn}") for turn in (1, 2) for role in ("user", "assistant"))


def sent(**fields):
    experiment = Experiment(**{"system": "S.", "messages": HISTORY, "instruction": "Do."} | fields)
    return [(each.role, each.text) for each in example(experiment, Variant("A"), "?")]


@pytest.mark.parametrize(("position", "at"), [("start", 1), ("middle", 3), ("100%", 5), ("after-input", 6)])
def test_an_instruction_goes_between_turns(position, at):
    assert sent(role="developer", position=position).index(("developer", "Do.")) == at


def test_a_system_instruction_at_the_start_joins_the_system_prompt():
    assert sent()[:2] == [("system", "S.\n\nDo."), ("user", "u1")]


@pytest.mark.parametrize(
    ("system", "instruction", "left"),
    [
        ("Be kind. Be brief. Sign off.", "Be brief.", "Be kind. Sign off."),
        ("Be kind.\nBe brief\nSign off.", "Be brief", "Be kind.\nSign off."),
        ("Be kind. Be brief.", "Be brief", "Be kind."),
        ("Be brief with children.", "Be brief", "Be brief with children."),
        ("你是助手。请简短。请礼貌。", "请简短。", "你是助手。请礼貌。"),
    ],
)
def test_an_instruction_in_the_system_prompt_is_moved_not_repeated(system, instruction, left):
    assert sent(system=system, instruction=instruction, position="end")[0] == ("system", left)


def test_no_depth_parts_a_tool_call_from_its_result():
    call = Message("assistant", (ToolCall("c", "f", "{}"),))
    messages = (HISTORY[0], call, Message("tool", (ToolResult("c", "ok"),)), *HISTORY[1:])
    for depth in range(0, 101, 5):
        roles = [role for role, _ in sent(messages=messages, role="user", position=f"{depth}%")]
        assert roles[roles.index("tool") - 1] == "assistant"


def test_starting_from_a_chat_takes_its_prompt_and_its_user_turns():
    chat = new_chat(Message.of("system", "S"), *HISTORY, Message.of("user", "Why?"), policy="window:4")
    experiment = from_chat(chat)
    asked = [each.text for each in chat.conversation if each.role == "user"]
    assert (experiment.system, experiment.messages) == ("S", ())
    assert [turn.text for turn in experiment.inputs[0].turns] == asked
    assert from_chat(chat, since=len(chat.conversation) - 1).messages == HISTORY
    assert experiment.setup.policy == "window:4"


def test_changing_two_things_or_nothing_is_warned_of():
    assert cautions(plan()) == []
    (both,) = cautions(plan().varying(["system", "temperature"]))
    assert "system prompt, temperature" in both
    (neither,) = cautions(plan().varying([]))
    assert "A and B send the same request" in neither


def test_a_difference_that_the_protocol_undoes_is_warned_of():
    def warned(model):
        roles = (Variant("A", role="system"), Variant("B", role="developer"))
        return bool(cautions(plan(variants=roles, instruction="Do.", setup=Setup(model))))

    assert [warned("openai:gpt-4o"), warned("anthropic:claude-haiku-4-5")] == [False, True]


@pytest.mark.parametrize(
    ("kind", "value", "passing", "failing"),
    [
        ("contains", "don't know", "I DON’T\nknow.", "I know."),
        ("not_contains", "secret", "Hello", "My Secret"),
        ("pattern", r"^\d+ days", "5 days", "In 5 days"),
        ("json", "", " [1] ", "```json\n{}\n```"),
        ("json", "", "null", "NaN"),
        ("json", "", "{}", ""),
        ("schema", '{"required": ["a"]}', '{"a": 1}', '{"b": 1}'),
        ("max_words", "3", "- one two - three", "一二三四"),
        ("min_words", "2", "one two", "one"),
        ("max_characters", "3", "abc", "abcd"),
    ],
)
def test_expectations(kind, value, passing, failing):
    expectation = Expectation(kind, value).checked()
    assert expectation.miss(passing) == ""
    assert expectation.miss(failing)

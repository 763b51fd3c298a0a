"""Small conversations, a counter simple enough to check by hand, and a stand-in summariser."""

from dataclasses import dataclass, replace

from playground.core.conversation import Conversation
from playground.core.counter import ParameterCount
from playground.core.message import Message, ToolCall, ToolResult
from playground.core.sources import source_of
from playground.memory import AssemblyInputs, assemble, next_note, parse_policy
from tests.talk import assistant, user


@dataclass(frozen=True)
class WordCounter:
    """A word is a token, a message costs one more, and the reply's opening two."""

    key = "words"
    priming = 2
    keeps_reasoning = True

    def text(self, text):
        return len(text.split())

    def message(self, message):
        return 1 + self.text(message.text) + len(message.tool_calls)

    def shares(self, message):
        return {source_of(message): self.message(message)}

    def parameters(self, parameters, with_tools):
        return ParameterCount()

    def caveats(self, message):
        return ()

    def tools(self, tools, with_system):
        return (10 * len(tools) + (0 if with_system else 3)) if tools else 0

    def is_exact(self, message):
        return message.role != "tool"


WORDS = AssemblyInputs(WordCounter())


def call(*ids, **flags):
    return Message("assistant", tuple(ToolCall(each, "look", "{}") for each in ids), **flags)


def result(call_id, text="found", **flags):
    return Message("tool", (ToolResult(call_id, text, "look"),), **flags)


def chatter(count, first=1, words=9):
    """Alternating messages that share no word, of `words + 1` tokens each. Odd numbers are the user's."""
    return [
        (user if number % 2 else assistant)(" ".join(f"m{number}w{at}" for at in range(words)))
        for number in range(first, first + count)
    ]


def context_of(messages, policy, given=WORDS, **changes):
    conversation = messages if isinstance(messages, Conversation) else Conversation(messages)
    return assemble(conversation, parse_policy(policy), replace(given, **changes))


def sent(context):
    """The numbers, from 1, of the messages that are sent."""
    return [at + 1 for span in context.spans if span.sent for at in range(span.start, span.stop)]


def with_notes(messages, policy, given=WORDS, reply=lambda job: f"a {job.kind} note", jobs=None):
    """`given` with every Note that the policy asks for. The jobs are appended to `jobs`."""
    conversation = messages if isinstance(messages, Conversation) else Conversation(messages)
    for _ in range(500):
        job = next_note(conversation, parse_policy(policy), given)
        if job is None:
            return given
        if jobs is not None:
            jobs.append(job)
        given = replace(given, notes=(*given.notes, job.note(reply(job))))
    raise AssertionError("next_note never ended")

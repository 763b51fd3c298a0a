"""A count that is marked exact is the count of the bytes sent, whatever was done to the list."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from playground.core.message import Attachment, Message, ProviderState, Text, ToolCall, ToolResult
from playground.core.setup import GuardSetup
from playground.engine import Access, make_notes
from playground.tokens.vocabulary import count
from tests.engine.scenes import new_chat

TEXTS = st.sampled_from(["Hi", "", " ", "我叫 Ada\n", "Mail ada@example.com", "My code is 7. " * 20])
PLAIN = st.builds(Message.of, st.sampled_from(["system", "user", "user", "assistant"]), TEXTS)
ODD = [
    Message.of("developer", "Be brief."),
    Message("user", (Text("Hi"),), name="Ada Park"),
    Message("user", (Text("Look"), Attachment())),
    Message("user", (Text("Off"),), enabled=False),
    Message("assistant", (ToolCall("a", "f", "{}"),)),
    Message("assistant", (ProviderState("openai", '{"reasoning_content": "Hmm"}'), Text("So."))),
    Message("tool", (ToolResult("a", "42"),)),
]


@settings(max_examples=80)
@given(
    st.lists(st.one_of(PLAIN, PLAIN.filter(lambda message: message.text), st.sampled_from(ODD)), max_size=7),
    st.sampled_from(["full", "latest", "window:2", "tokens:60", "retrieve:150", "summary:200"]),
    st.sampled_from([(), (GuardSetup("pii", "redact"),)]),
)
def test_an_exact_count_is_openais_formula_over_the_body(messages, policy, guards):
    preview = make_notes(new_chat(*messages, policy=policy, guards=guards), Access())
    if messages and not any(message in ODD or not message.text for message in messages):
        assert preview.context.exact
    if preview.context.exact:
        sent = json.loads(preview.encoded.body)["messages"]
        assert all(message.keys() == {"role", "content"} for message in sent)
        each = (3 + sum(count(value, "o200k_base") for value in message.values()) for message in sent)
        assert preview.context.tokens == sum(each) + 3

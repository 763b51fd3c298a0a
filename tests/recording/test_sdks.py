"""The providers' own SDKs, through the proxy."""

import pytest

from playground import wire
from playground.core.billing import Usage
from playground.core.message import ToolCall
from playground.transcripts import read_files
from tests.local_model import MODEL_NAME
from tests.loopback import recording_server
from tests.recording import sdks
from tests.recording.proxying import KEY, proxy_to
from tests.transcripts.logs.logged import usage_of

each_sdk = pytest.mark.parametrize(
    "converse", [sdks.openai_chat, sdks.openai_responses, sdks.anthropic, sdks.gemini]
)
each_way = pytest.mark.parametrize("streamed", [True, False])
KEYS = dict.fromkeys(("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY"), KEY)


def use(monkeypatch, variables):
    for name in ("GOOGLE_API_KEY", "ANTHROPIC_AUTH_TOKEN", "GOOGLE_GENAI_USE_VERTEXAI"):
        monkeypatch.delenv(name, raising=False)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)


def only_conversation(path):
    trace = read_files([path])
    assert not trace.skipped
    [conversation] = trace.transcripts
    assert [message.role for message in conversation.conversation] == [
        "user",
        "assistant",
        "tool",
        "assistant",
    ]
    return conversation


def weather_server(handler, received):
    protocol = wire.protocol_at(received.path)
    streamed, _ = wire.delivery(protocol, received.body, received.path)
    said, calls, stop = ["It is", " cold."], [], "end"
    if sdks.RESULT.encode() not in received.body:
        said, calls, stop = [], [ToolCall("c1", "get_weather", '{"city":"Oslo"}')], "tool_calls"
    handler.send_response(200)
    handler.send_header("Content-Type", "text/event-stream" if streamed else "application/json")
    handler.end_headers()
    usage = Usage(100, output=7)
    handler.wfile.writelines(
        wire.reply_stream(protocol, "m", said, calls, usage, stop, f"r-{stop}", streamed)
    )


@each_sdk
@each_way
def test_the_mock_holds_a_tool_conversation_with_no_key(monkeypatch, converse, streamed):
    with proxy_to() as proxy:
        use(monkeypatch, proxy.variables)
        arguments, reply = converse(streamed)
    assert arguments == {"city": "Oslo"}
    assert sdks.RESULT in reply
    first, second = only_conversation(proxy.recorder.own).calls
    assert (not first.live, second.reply.text, second.request.tools[0].name) == (True, reply, "get_weather")
    assert 0 < first.usage.input < second.usage.input


@each_sdk
@each_way
def test_a_server_gets_the_same_bytes_as_without_the_proxy(monkeypatch, tmp_path, converse, streamed):
    with recording_server(weather_server) as server:
        root = server.url.removesuffix("/v1")
        direct = {"OPENAI_BASE_URL": server.url, "ANTHROPIC_BASE_URL": root, "GOOGLE_GEMINI_BASE_URL": root}
        use(monkeypatch, direct | KEYS)
        assert converse(streamed) == ({"city": "Oslo"}, "It is cold.")
        with proxy_to(environment=direct, save=tmp_path / "saved.jsonl") as proxy:
            use(monkeypatch, proxy.variables)
            assert converse(streamed) == ({"city": "Oslo"}, "It is cold.")

    def as_seen(received):
        headers = {name.lower(): value for name, value in received.headers.items()}
        return received.path, received.body, headers | {"connection": ""}

    assert list(map(as_seen, server.requests[2:])) == list(map(as_seen, server.requests[:2]))
    assert [line["request"].encode() for line in proxy.lines] == server.bodies[:2]
    conversation = only_conversation(tmp_path / "saved.jsonl")
    assert (usage_of(conversation), not conversation.calls[0].live) == (Usage(200, output=14), False)
    assert KEY in str(server.requests[2].headers)
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]


@pytest.mark.model
@each_way
def test_llama_cpp_holds_a_tool_conversation_through_the_proxy(monkeypatch, model_proxy, streamed):
    """So small a model cannot be trusted to choose a tool, so the test makes the call for it."""
    import openai

    call = {"id": "c1", "type": "function", "function": {"name": "get_weather", "arguments": "{}"}}
    messages = [{"role": "user", "content": sdks.QUESTION}]
    tools = [{"type": "function", "function": {**sdks.TOOL, "parameters": sdks.SCHEMA}}]
    request = {"model": MODEL_NAME, "messages": messages, "tools": tools, "max_tokens": 8, "temperature": 0}
    replies = []
    with proxy_to(model_proxy.url) as proxy:
        use(monkeypatch, proxy.variables | KEYS)
        with openai.OpenAI(max_retries=0) as client:
            for _ in range(2):
                if streamed:
                    usage = {"include_usage": True}
                    chunks = list(
                        client.chat.completions.create(**request, stream=True, stream_options=usage)
                    )
                    text = "".join(each.delta.content or "" for chunk in chunks for each in chunk.choices)
                    replies.append((text, chunks[-1].usage.prompt_tokens))
                else:
                    reply = client.chat.completions.create(**request)
                    replies.append((reply.choices[0].message.content, reply.usage.prompt_tokens))
                messages += [
                    {"role": "assistant", "content": replies[-1][0], "tool_calls": [call]},
                    {"role": "tool", "tool_call_id": "c1", "content": sdks.RESULT},
                ]
    assert [line["request"].encode() for line in proxy.lines] == model_proxy.bodies
    assert [(each.reply.text, each.usage.input) for each in read_files([proxy.recorder.own]).calls] == replies
    assert KEY.encode() not in proxy.recorder.own.read_bytes()

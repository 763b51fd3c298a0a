"""The providers' endpoints for counting tokens, against the shapes that they document."""

import json

import httpx
import pytest

from playground.core.errors import InputError, ProviderError
from playground.core.message import Message
from playground.core.model import Model
from playground.core.request import Parameters, Request, Tool
from playground.wire import Endpoint, count_remotely

MESSAGES = (Message.of("system", "Be brief."), Message.of("user", "Hi"))
SCHEMA = {"type": "object", "properties": {}}
COUNTED = ["openai-responses:gpt-5", "gemini:gemini-2.5-flash", "anthropic:claude-haiku-4-5"]


def counted(name, answer, status=200, **more):
    """The count, and the one HTTP request that got it."""
    seen, model = [], Model.parse(name)
    transport = httpx.MockTransport(lambda sent: seen.append(sent) or httpx.Response(status, json=answer))
    endpoint = Endpoint(model.provider, "http://127.0.0.1:9/v1", "test-key", transport=transport)
    tokens = count_remotely(
        endpoint, Request(model, MESSAGES, (Tool("f"),), Parameters(reply_limit=50), **more)
    )
    (sent,) = seen
    return tokens, sent


def test_responses_counts_input_tools_and_the_stored_transcript():
    answer = {"object": "response.input_tokens", "input_tokens": 41}
    tokens, sent = counted("openai-responses:gpt-5", answer, previous_response_id="resp_1")
    assert (tokens, sent.method, sent.url.path) == (41, "POST", "/v1/responses/input_tokens")
    assert sent.headers["authorization"] == "Bearer test-key"
    assert json.loads(sent.content) == {
        "model": "gpt-5",
        "previous_response_id": "resp_1",
        "input": [
            {"type": "message", "role": "system", "content": "Be brief."},
            {"type": "message", "role": "user", "content": "Hi"},
        ],
        "tools": [{"type": "function", "name": "f", "parameters": SCHEMA, "strict": False}],
    }


@pytest.mark.parametrize("name", ["gemini-2.5-flash", "models/gemini-2.5-flash"])
def test_gemini_counts_a_whole_request_inside_its_envelope(name):
    tokens, sent = counted(f"gemini:{name}", {"totalTokens": 17})
    assert (tokens, sent.url.raw_path) == (17, b"/v1/models/gemini-2.5-flash:countTokens")
    assert sent.headers["x-goog-api-key"] == "test-key"
    assert json.loads(sent.content) == {
        "generateContentRequest": {
            "model": "models/gemini-2.5-flash",
            "systemInstruction": {"parts": [{"text": "Be brief."}]},
            "contents": [{"role": "user", "parts": [{"text": "Hi"}]}],
            "tools": [{"functionDeclarations": [{"name": "f", "parametersJsonSchema": SCHEMA}]}],
            "generationConfig": {"maxOutputTokens": 50},
        }
    }


@pytest.mark.parametrize("name", COUNTED)
@pytest.mark.parametrize(
    ("status", "answer", "words"),
    [
        (200, {"tokens": 3}, "something other than a token count"),
        (401, {"error": {"message": "Bad key test-key"}}, r"refused the API key. It said: Bad key \[key\]"),
    ],
)
def test_a_count_that_fails_says_why(name, status, answer, words):
    with pytest.raises(ProviderError, match=words):
        counted(name, answer, status)


def test_chat_completions_has_no_such_endpoint():
    with pytest.raises(InputError, match="no endpoint that counts"):
        counted("openai:gpt-4o", {})

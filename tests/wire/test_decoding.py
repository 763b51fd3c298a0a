"""Replies, streamed or whole, as the client and the log readers both read them."""

import json
import time
from decimal import Decimal
from itertools import pairwise

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playground.core.billing import Usage
from playground.core.events import ReasoningDelta, TextDelta
from playground.core.message import Text
from playground.wire import Endpoint, decode_reply, read_usage, reply_stream
from tests.loopback import recording_server, send_events
from tests.wire.calling import PROVIDER_OF, answered, attempt, calling, events_of, request_for, sse

every_protocol = pytest.mark.parametrize("protocol", PROVIDER_OF)
USAGE = Usage(input=100, cached=60, output=15, reasoning=5)
CALLS = calling("a", "b", arguments='{"x":"é"}').parts


def chunk(finish=None, **delta):
    return {"choices": [{"delta": delta, "finish_reason": finish}]}


def joined(events, kind):
    return "".join(event.text for event in events if isinstance(event, kind))


@every_protocol
@pytest.mark.parametrize("streamed", [True, False])
@pytest.mark.parametrize("stop", ["end", "length", "filtered", "tool_calls"])
def test_the_client_and_the_pure_function_read_a_reply_alike(protocol, streamed, stop):
    made = CALLS if stop == "tool_calls" else ()
    body = b"".join(reply_stream(protocol, "m-1", ["Hi", " 好"], made, USAGE, stop, "r1", streamed))
    for form in (body, body.decode(), *([] if streamed else [json.loads(body)])):
        reply = decode_reply(protocol, form)
        assert reply.message.parts == (Text("Hi 好"), *made)
        assert (reply.usage, reply.stop_reason, reply.model, reply.id) == (USAGE, stop, "m-1", "r1")
        assert (reply.error, reply.cost) == ("", None)
    served = httpx.Response(200, headers={"content-type": "application/json"}, content=iter([b"\n", body]))
    events, _ = answered(request_for(PROVIDER_OF[protocol]), served)
    assert joined(events, TextDelta) == "Hi 好"
    assert (events[-1].message, events[-1].usage, events[-1].stop_reason) == (reply.message, USAGE, stop)


def test_every_recording_decodes_to_what_its_index_says(samples):
    for entry in json.loads((samples / "streams/index.json").read_bytes()):
        reply = decode_reply(entry["protocol"], (samples / "streams" / entry["file"]).read_bytes())
        assert (reply.message.text, reply.reasoning) == (entry["text"], entry["reasoning_text"])
        assert reply.error == (entry["error"]["message"] if entry["error"] else "")
        assert (reply.usage and reply.usage.input) == (entry["usage"] and entry["usage"]["input"])


@pytest.mark.parametrize(
    ("protocol", "body"),
    [
        ("openai-chat", {"choices": [{"message": {"content": "Hi", "reasoning_content": "Hm"}}]}),
        ("anthropic", {"content": [{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": "Hi"}]}),
        (
            "gemini",
            {"candidates": [{"content": {"parts": [{"text": "Hm", "thought": True}, {"text": "Hi"}]}}]},
        ),
        (
            "gemini",
            [
                {"candidates": [{"content": {"parts": [{"text": "Hm", "thought": True}]}}]},
                {"candidates": [{"content": {"parts": [{"text": "Hi"}]}, "finishReason": "STOP"}]},
            ],
        ),
        (
            "openai-responses",
            {
                "output": [
                    {"type": "reasoning", "summary": [{"text": "Hm"}]},
                    {"type": "message", "content": [{"text": "Hi"}]},
                ]
            },
        ),
    ],
)
def test_a_whole_reply_keeps_its_reasoning_apart(protocol, body):
    reply = decode_reply(protocol, json.dumps(body, indent=2))
    assert (reply.message.text, reply.reasoning, reply.error, reply.usage) == ("Hi", "Hm", "", None)


def test_only_the_first_of_several_choices_is_read():
    second = {"choices": [{"index": 1, "delta": {"content": "No"}}]}
    assert decode_reply("openai-chat", [second, chunk("stop", content="Yes")]).message.text == "Yes"


@pytest.mark.parametrize("protocol", ["openai-chat", "anthropic"])
def test_a_finish_reason_is_enough_without_the_end_marker(protocol):
    *items, end = reply_stream(protocol, "m", ["Hi"], (), USAGE, "end", "r")

    def dropped():
        yield from items
        raise httpx.RemoteProtocolError("closed")

    for body in (iter(items), iter([*items, end[:-5]]), dropped()):
        events, error = answered(request_for(PROVIDER_OF[protocol]), sse(body))
        assert (error, events[-1].message.text, events[-1].usage) == (None, "Hi", USAGE)


@pytest.mark.parametrize(
    ("protocol", "event", "reason"),
    [
        *(("openai-chat", chunk(why), why) for why in ("insufficient_system_resource", "aborted", "error")),
        (
            "anthropic",
            {"type": "message_delta", "delta": {"stop_reason": "schema_enforcement_failed"}},
            "schema_enforcement_failed",
        ),
        ("gemini", {"candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL"}]}, "MALFORMED_FUNCTION_CALL"),
        ("openai-responses", {"type": "response.failed", "response": {}}, "failed"),
    ],
)
def test_a_failing_stop_reason_is_a_failure(protocol, event, reason):
    assert reason in str(answered(request_for(PROVIDER_OF[protocol]), events_of(event, "[DONE]"))[1])
    reply = decode_reply(protocol, [event])
    assert reason in reply.error and reply.stop_reason is None


def test_geminis_continuation_is_a_token_limit():
    assert decode_reply("gemini", {"candidates": [{"finishReason": "CONTINUATION"}]}).stop_reason == "length"


COUNTS = {"prompt_tokens": 1400, "completion_tokens": 30}


@pytest.mark.parametrize(
    "last",
    [
        {"usage": COUNTS | {"prompt_cache_hit_tokens": 1280}},
        {"usage": COUNTS | {"num_cached_tokens": 1280, "prompt_tokens_details": None}},
        {"usage": {"prompt_tokens": 120, "completion_tokens": 30, "cache_read_input_tokens": 1280}},
        {
            "usage": {
                "input_tokens": 1400,
                "output_tokens": 30,
                "input_tokens_details": {"cached_tokens": 1280},
            }
        },
        {"choices": [{"usage": COUNTS | {"cached_tokens": 1280}}]},
        {"x_groq": {"usage": COUNTS | {"prompt_tokens_details": {"cached_tokens": 1280}}}},
        {"usage": COUNTS, "timings": {"cache_n": 1280, "prompt_n": 120}},
        {"timings": {"cache_n": 1280, "prompt_n": 120, "predicted_n": 30}},
    ],
)
def test_usage_is_read_wherever_a_compatible_server_puts_it(last):
    assert decode_reply("openai-chat", [chunk("stop"), last]).usage == Usage(1400, 1280, 30)


def test_writes_kept_for_an_hour_are_read():
    counts = {"input_tokens": 10, "cache_creation_input_tokens": 90}
    counts |= {"cache_creation": {"ephemeral_5m_input_tokens": 20, "ephemeral_1h_input_tokens": 70}}
    assert read_usage("anthropic", counts) == Usage(100, cache_write=90, cache_write_1h=70)


@pytest.mark.parametrize(
    ("said", "cost"),
    [
        ({"cost": 0.00425}, "0.00425"),
        ({"cost": 0}, "0"),
        ({"cost": 0.001, "is_byok": True, "cost_details": {"upstream_inference_cost": 0.02}}, "0.021"),
        ({"cost": 0, "is_byok": True}, None),
        ({"cost": {"total_cost": 0.5}}, "0.5"),
        ({"cost_in_usd_ticks": 25_000_000}, "0.0025"),
        ({"cost": -1}, None),
        ({"cost": float("nan")}, None),
    ],
)
def test_a_reported_cost_is_read(said, cost):
    reply = decode_reply("openai-chat", [chunk("stop"), {"usage": COUNTS | said}])
    assert reply.cost == (cost and Decimal(cost))


def pieces_of(text, cuts):
    edges = [0, *sorted(cut % (len(text) + 1) for cut in cuts), len(text)]
    return [text[start:stop] for start, stop in pairwise(edges)]


@pytest.mark.parametrize(
    ("written", "reasoning", "text"),
    [
        ("\n<think>\nA < b </th, so.\n</think>\n\nHello <think>!", "A < b </th, so.", "Hello <think>!"),
        ("<think>\n\n</think>\n\nHi", "", "Hi"),
        ("<think>Cut sho", "Cut sho", ""),
        (" <thinker> ", "", " <thinker> "),
        ("<thi", "", "<thi"),
        ("Use <think>tags</think>", "", "Use <think>tags</think>"),
    ],
)
@given(cuts=st.lists(st.integers(0, 60), max_size=12))
@settings(max_examples=30, derandomize=True)
def test_a_leading_think_block_is_reasoning_however_it_is_split(written, reasoning, text, cuts):
    chunks = [chunk(content=piece) for piece in pieces_of(written, cuts)]
    reply = decode_reply("openai-chat", [*chunks, chunk("stop")])
    assert (reply.reasoning, reply.message.text) == (reasoning, text)


JUNK = st.recursive(
    st.none() | st.integers() | st.sampled_from(["", "x", "text", "message", "response.completed"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(
                "choices message content text type output candidates parts usage error tool_calls".split()  # noqa: SIM905
            ),
            inner,
            max_size=3,
        )
    ),
)


@every_protocol
@given(junk=JUNK)
@settings(max_examples=150, derandomize=True)
def test_any_body_is_decoded_or_named_as_an_error(protocol, junk):
    for body in (json.dumps(junk), f"data: {json.dumps(junk)}\n\n"):
        reply = decode_reply(protocol, body)
        assert bool(reply.error) == (reply.stop_reason is None) and isinstance(reply.message.text, str)


KEY = "made/up-7Hq2xVb9LmT4"


@given(cuts=st.lists(st.integers(0, 60), max_size=12))
@settings(max_examples=25, derandomize=True, deadline=None)
def test_an_echoed_key_is_masked_however_it_is_split(cuts):
    pieces = pieces_of(f"made {KEY}{KEY} m", cuts)
    arguments = pieces_of('{"key":"made\\/up-\\u0037Hq2xVb9LmT4"}', cuts)
    chunks = [
        *(chunk(reasoning_content=piece) for piece in pieces),
        *(chunk(content=piece) for piece in pieces),
        *(chunk(tool_calls=[{"id": KEY, "function": {"name": "f", "arguments": a}}]) for a in arguments),
        {"id": KEY},
    ]
    events, _ = answered(request_for("deepseek"), events_of(*chunks, "[DONE]"), key=KEY)
    last = events[-1].message
    assert joined(events, TextDelta) == joined(events, ReasoningDelta) == last.text == "made [key][key] m"
    assert last.tool_calls[0].arguments == '{"key":"[key]"}' and "Hq2x" not in repr(events)


@every_protocol
@pytest.mark.parametrize("streamed", [True, False])
def test_an_echoed_key_is_masked_on_every_protocol(protocol, streamed):
    calls = calling("a", arguments=json.dumps({"key": KEY})).parts
    body = reply_stream(protocol, "m", list(KEY), calls, USAGE, "tool_calls", "r", streamed)
    events, _ = answered(request_for(PROVIDER_OF[protocol]), sse(body), key=KEY)
    assert joined(events, TextDelta) == "[key]" and "Hq2x" not in repr(events)


def test_a_reply_that_breaks_off_in_the_key_does_not_show_most_of_it():
    events, error = answered(request_for("openai"), events_of(chunk(content=f"It is {KEY[:-1]}")), key=KEY)
    assert (joined(events, TextDelta), error.fault) == ("It is [key]", "cut")


def test_a_placeholder_key_does_not_spoil_the_reply():
    events, _ = answered(request_for("ollama"), events_of(chunk("stop", content="ollama run")), key="ollama")
    assert events[-1].message.text == "ollama run"


def trickling(beat, times, last=b""):
    def respond(handler, received):
        send_events(handler, b"")
        for _ in range(times):
            handler.wfile.write(beat)
            time.sleep(0.02)
        handler.wfile.write(last)

    return recording_server(respond)


@pytest.mark.parametrize(
    "beat",
    [b": processing\n\n", b"\n", b'event: ping\ndata: {"type":"ping"}\n\n', b'data: {"choices":[]}\n\n'],
)
def test_keep_alives_do_not_hold_off_the_timeout(beat):
    with trickling(beat, 1000) as server:
        _, error = attempt(Endpoint("compatible", server.url, timeout=0.2), request_for("compatible"))
    assert error.fault == "timeout"


def test_a_slow_reply_that_keeps_coming_does_not_time_out():
    beat = f"data: {json.dumps(chunk(reasoning='.'))}\n\n".encode()
    with trickling(beat, 70, b"data: [DONE]\n\n") as server:
        events, error = attempt(Endpoint("compatible", server.url, timeout=1), request_for("compatible"))
    assert (error, joined(events, ReasoningDelta)) == (None, "." * 70)

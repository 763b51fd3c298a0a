"""Under every policy, and in every shape, a strict server accepts each request of an agent's run."""

import json
import random
import re

import httpx
import pytest
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage

from playground import apply_policy
from playground.analysis.take_home import built_in
from playground.api.rewriting import Rewriter
from playground.core.model import Model
from playground.memory import PRESETS, parse_policy
from playground.wire import Endpoint, decode_request, encode
from tests.api.strict import Strict, prose
from tests.loopback import recording_server

pytestmark = pytest.mark.filterwarnings("ignore:What must always", "ignore:The .* budget")
CLAUDE = "anthropic:claude-opus-5-6"
POLICIES = [
    *(
        name if each.unit is None else f"{name}:{6 if each.unit == 'messages' else 700}"
        for name, each in PRESETS.items()
    ),
    *("agent", "full,mask", "full,cap=60", "full,facts", "window:3", "window:8,step=4,first=1"),
    *("tokens:900,facts", "tokens:900,step=400", "tokens:600,summary,mask"),
]


class Anthropic:
    model = CLAUDE

    def said(self, text):
        return {"role": "user", "content": text}

    def after(self, reply, chance):
        """The reply and its results, and whether the turn has ended."""
        results = [
            {"type": "tool_result", "tool_use_id": each["id"], "content": prose(chance)}
            for each in reply
            if each["type"] == "tool_use"
        ]
        return [{"role": "assistant", "content": reply}, *([self.said(results)] if results else [])], reply[
            -1
        ]["type"] == "text"

    def body(self, result):
        return {"messages": result.messages}


class WholeRequest(Anthropic):
    def body(self, result):
        return result.request


class LangChain(Anthropic):
    def said(self, text):
        return HumanMessage(text)

    def after(self, reply, chance):
        calls = [
            {"id": each["id"], "name": each["name"], "args": {}}
            for each in reply
            if each["type"] == "tool_use"
        ]
        results = [ToolMessage(prose(chance), tool_call_id=each["id"]) for each in calls]
        return [AIMessage(reply, tool_calls=calls), *results], reply[-1]["type"] == "text"

    def body(self, result):
        def written(message):
            if isinstance(message, ToolMessage):
                block = {
                    "type": "tool_result",
                    "tool_use_id": message.tool_call_id,
                    "content": message.content,
                }
                return {"role": "user", "content": [block]}
            return {
                "role": "assistant" if isinstance(message, AIMessage) else "user",
                "content": message.content,
            }

        return {"messages": list(map(written, result.messages))}


class Responses(Anthropic):
    model = "openai-responses:gpt-6-luna"

    def said(self, text):
        return {"role": "user", "content": [{"type": "input_text", "text": text}]}

    def after(self, reply, chance):
        last = reply[-1]
        if last["type"] == "message":
            return reply, True
        if last["type"] == "mcp_approval_request":
            return [
                *reply,
                {"type": "mcp_approval_response", "approval_request_id": last["id"], "approve": True},
            ], False
        return [
            *reply,
            {"type": f"{last['type']}_output", "call_id": last["call_id"], "output": prose(chance)},
        ], False

    def body(self, result):
        return {"input": result.messages}


@pytest.fixture(scope="module")
def post():
    servers = []
    with (
        recording_server(lambda *request: servers[-1](*request)) as server,
        httpx.Client(trust_env=False) as client,
    ):

        def send(strict, body):
            servers[:] = [strict]
            response = client.post(server.url, json=body)
            assert response.status_code == 200, response.text
            return response.json()

        yield send


def run_agent(post, shape, policy, seed, keeps_notes=True, **options):
    chance, strict, notes = random.Random(seed), Strict(seed), [] if keeps_notes else None
    messages = [shape.said(prose(chance))]
    for _ in range(16):
        result = apply_policy(
            messages,
            policy,
            model=shape.model,
            notes=notes,
            summarise=lambda *_: f"- Fact {chance.random()}",
            **options,
        )
        notes = result.notes if keeps_notes else None
        more, has_ended = shape.after(post(strict, shape.body(result)), chance)
        messages += [*more, *([shape.said(prose(chance))] if has_ended else [])]
    return strict


@pytest.mark.parametrize("shape", [Anthropic, WholeRequest, LangChain, Responses])
@pytest.mark.parametrize("policy", POLICIES)
def test_a_strict_server_accepts_every_request(post, shape, policy):
    for seed in range(3):
        run_agent(
            post, shape(), policy, f"{policy}{seed}", keeps_notes=seed > 0, facts=["We use Vue."] * (seed % 2)
        )


@pytest.mark.parametrize("shape", [Anthropic, LangChain])
def test_thinking_that_is_still_valid_is_kept(post, shape):
    def accepted(policy, **options):
        return sum(run_agent(post, shape(), policy, seed, **options).thoughts_accepted for seed in range(3))

    assert (
        accepted("full", facts=["We use Vue."], keeps_notes=False) == accepted("full", keeps_notes=False) > 0
    )
    assert accepted("tokens:900,step=400") > accepted("tokens:900,step=400", keeps_notes=False)


@pytest.mark.parametrize("policy", [each for each in POLICIES if not re.search("facts|summary|hybrid", each)])
def test_the_proxy_keeps_valid_thinking_with_no_notes(post, policy):
    rewrite, shape, accepted = Rewriter(parse_policy(policy), False, None, print), Anthropic(), 0
    for seed in range(3):
        chance, strict = random.Random(seed), Strict(seed)
        messages = [shape.said(prose(chance))]
        for _ in range(16):
            body = json.dumps({"model": CLAUDE.partition(":")[2], "messages": messages})
            more, has_ended = shape.after(post(strict, json.loads(rewrite("anthropic", "", body))), chance)
            messages += [*more, *([shape.said(prose(chance))] if has_ended else [])]
        accepted += strict.thoughts_accepted
    assert accepted == sum(run_agent(post, shape, policy, seed).thoughts_accepted for seed in range(3))


def test_a_shells_output_is_counted_whichever_openai_protocol_is_named():
    items = [{"role": "user", "content": "Build it."}]
    for n in range(5):
        items += [
            {"type": "shell_call", "call_id": f"c{n}", "action": {"commands": ["make"]}},
            {"type": "shell_call_output", "call_id": f"c{n}", "output": "warning " * 900},
        ]
    result = apply_policy(items, "tokens:1200", model="openai:gpt-6-luna")
    assert result.messages == result.request["input"] == [items[0], *items[-2:]]


@pytest.mark.parametrize("policy", ["full,mask", "full,cap=100", "agent"])
@pytest.mark.parametrize("kind", ["shell_call", "local_shell_call", "apply_patch_call"])
def test_a_shells_output_is_shortened_as_a_functions_is_and_keeps_its_shape(kind, policy):
    def output(n):
        text, ending = f"warning {n} " * 900, {"type": "exit", "exit_code": 1}
        return [{"stdout": text, "stderr": "Oh", "outcome": ending}] * 2 if kind == "shell_call" else text

    items = [{"role": "user", "content": "Build it."}]
    for n in range(30):
        items += [
            {"type": kind, "call_id": f"c{n}"},
            {"type": f"{kind}_output", "call_id": f"c{n}", "output": output(n)},
        ]
    whole, short = (apply_policy(items, each, model="openai:gpt-5") for each in ("full", policy))
    assert whole.request["input"] == items
    assert len(json.dumps(short.messages)) < len(json.dumps(items)) / 2
    assert short.tokens < whole.tokens / 2
    assert [each.keys() for each in short.messages] == [each.keys() for each in items]
    first = short.messages[2]["output"]
    if kind == "shell_call":
        assert [each | {"stdout": ""} for each in first] == [output(0)[0] | {"stdout": "", "stderr": ""}] * 2
    assert "characters" in (first[0]["stdout"] if kind == "shell_call" else first)


def test_the_request_keeps_a_providers_own_tools():
    tools = [
        {"name": "save", "input_schema": {"type": "object"}},
        {"type": "web_search_20260318", "name": "web_search"},
    ]
    for some in (tools, tools[1:]):
        assert (
            apply_policy([{"role": "user", "content": "Hi"}], "full", model=CLAUDE, tools=some).request[
                "tools"
            ]
            == some
        )


def test_a_turn_that_has_lost_its_thinking_goes_on_without_a_budget():
    def body(opening):
        call = {"type": "tool_use", "id": "a", "name": "read", "input": {}}
        turn = [
            {"role": "assistant", "content": [*opening, call]},
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "content": "x"}]},
        ]
        asked = {
            "model": "claude-haiku-4-5",
            "max_tokens": 4000,
            "thinking": {"type": "enabled", "budget_tokens": 2000},
        }
        return json.loads(
            encode(
                decode_request(
                    "anthropic",
                    asked | {"messages": [{"role": "user", "content": "Go."}, *turn]},
                    imported=True,
                )
            ).body
        )

    assert "thinking" in body([{"type": "thinking", "thinking": "Hm.", "signature": "s"}])
    assert "thinking" not in body([])


@pytest.mark.parametrize(
    ("body", "header"),
    [
        (
            {"context_management": {"edits": [{"type": "clear_tool_uses_20250919"}]}},
            "context-management-2025-06-27",
        ),
        (
            {"context_management": {"edits": [{"type": "compact_20260112"}]}, "speed": "fast"},
            "compact-2026-01-12,fast-mode-2026-02-01",
        ),
        (
            {"messages": [{"role": "assistant", "content": [{"type": "compaction", "content": "x"}]}]},
            "compact-2026-01-12",
        ),
        ({"messages": [{"role": "user", "content": "speed"}]}, None),
    ],
)
def test_a_beta_feature_gets_its_header(body, header):
    assert Endpoint("anthropic", "", "key").headers(json.dumps(body).encode()).get("anthropic-beta") == header


def test_a_suggested_compaction_is_one_that_the_model_takes():
    def suggested(policy, model):
        return built_in(parse_policy(policy), Model.parse(model)).get("context_management")

    assert suggested("summary:400", "openai-responses:gpt-6-luna")[0]["compact_threshold"] == 1000
    assert suggested("summary:80000", CLAUDE)["edits"][0]["trigger"]["value"] == 80_000
    assert suggested("summary:80000", "anthropic:claude-haiku-4-5") is None

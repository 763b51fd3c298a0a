import json

import pytest

from tests.cli.running import run

HI = [{"role": "user", "content": "Hi"}]
CITY = {"type": "object", "properties": {"city": {"type": "string"}}}
NAMED = {"name": "weather", "description": "Looks it up."}
CHAT = {"type": "function", "function": NAMED | {"parameters": CITY}}
MCP = NAMED | {"inputSchema": CITY, "title": "Weather", "annotations": {"readOnlyHint": True}}
CAPITALS = {"type": "OBJECT", "properties": {"city": {"type": "STRING"}}}


@pytest.mark.parametrize(
    "listed",
    [
        [CHAT],
        CHAT,
        {"model": "gpt-4o", "messages": HI, "tools": [CHAT]},
        {"functions": [NAMED | {"parameters": CITY}]},
        [NAMED | {"type": "function", "parameters": CITY}],
        [NAMED | {"input_schema": CITY, "cache_control": {"type": "ephemeral"}}],
        [NAMED | {"type": "custom", "input_schema": CITY}],
        [{"functionDeclarations": [NAMED | {"parameters": CAPITALS}]}],
        {"function_declarations": [NAMED | {"parameters_json_schema": CITY}]},
        [MCP],
        {"tools": [MCP], "nextCursor": None},
        {"jsonrpc": "2.0", "id": 1, "result": {"tools": [MCP]}},
    ],
)
def test_every_shape_gives_the_same_tool(saved, listed):
    result = run("payload", saved(HI), "--tools", saved(listed, "tools.json"))
    assert json.loads(result.stdout)["tools"] == [CHAT]


def test_count_ranks_the_definitions_and_they_add_up(saved):
    tools = saved([{"name": "ping"}, MCP], "tools.json")
    counted = json.loads(run("count", saved(HI), "--tools", tools, "--model", "gemini:x", "--json").stdout)
    assert list(counted["by_tool"]) == ["weather", "ping"]
    assert (
        sum(counted["by_tool"].values()) == counted["tools"]["definitions"] == counted["by_source"]["tools"]
    )
    assert sum(counted["by_source"].values()) == counted["input_tokens"]


def test_a_listed_tool_replaces_the_files_own_of_that_name(saved):
    body = {
        "messages": HI,
        "tools": [{"type": "function", "function": {"name": n}} for n in ("weather", "a")],
    }
    sent = json.loads(run("payload", saved(body), "--tools", saved([MCP], "tools.json")).stdout)["tools"]
    assert [tool["function"]["name"] for tool in sent] == ["a", "weather"]
    assert sent[1] == CHAT


def test_a_providers_own_tool_is_named_as_left_out(saved):
    listed = [MCP, {"type": "web_search_20250305", "name": "web_search"}, {"googleSearch": {}}]
    result = run("payload", saved(HI), "--tools", saved(listed, "tools.json"))
    assert "web_search_20250305, googleSearch" in result.stderr


@pytest.mark.parametrize(
    ("listed", "cause"),
    [
        ("", "defines no function"),
        ("[{", "broken at line 1"),
        ({"error": {"code": 1}}, "defines no function"),
        ([MCP, MCP], "2 tools are called weather"),
        ([MCP, {"description": "No name."}], "Tool 2"),
        ([MCP, 3], "Tool 2"),
        ([{}], "Tool 1"),
        ([NAMED | {"inputSchema": [1]}], "inputSchema"),
    ],
)
def test_a_bad_list_is_refused_with_its_cause(saved, listed, cause):
    result = run("count", saved(HI), "--tools", saved(listed, "tools.json"))
    assert result.exit_code == 2 and "--tools" in result.stderr and cause in result.stderr


def test_githubs_tools_are_counted_with_their_schemas(saved, samples):
    listed = samples / "runs" / "mcp" / "github.json"
    counted = json.loads(run("count", saved(HI), "--tools", listed, "--json").stdout)
    assert len(counted["by_tool"]) == 114
    assert counted["by_source"]["tools"] > 15_000

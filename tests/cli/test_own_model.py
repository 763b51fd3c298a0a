import json

import pytest

from tests.cli.running import run

HI = [{"role": "user", "content": "Hi"}]


@pytest.mark.parametrize("command", ["count", "compare"])
@pytest.mark.parametrize(
    ("body", "model"),
    [
        ({"model": "claude-opus-4-1", "system": "x", "messages": HI}, "anthropic:claude-opus-4-1"),
        ({"model": "claude-sonnet-5-6", "messages": HI}, "anthropic:claude-sonnet-5-6"),
        ({"model": "gpt-4o", "system": "x", "messages": HI}, "openai:gpt-4o"),
        ({"model": "gpt-6.2-sol", "input": "Hi"}, "openai-responses:gpt-6.2-sol"),
        ({"model": "deepseek-flash", "messages": HI}, "deepseek:deepseek-flash"),
        ({"model": "anthropic/claude-sonnet-4.5", "messages": HI}, "openrouter:anthropic/claude-sonnet-4.5"),
        ({"model": "Qwen/Qwen3-8B", "messages": HI}, "compatible:Qwen/Qwen3-8B"),
        ({"model": "deepseek-r1:7b", "messages": HI}, "ollama:deepseek-r1:7b"),
        ({"model": "ft:gpt-4o:acme::1", "messages": HI}, "openai:ft:gpt-4o:acme::1"),
        ({"model": "gemini:gemini-3.8-flash", "messages": HI}, "gemini:gemini-3.8-flash"),
        ({"messages": HI}, "openai:gpt-6-luna"),
    ],
)
def test_a_files_own_model_is_used(saved, command, body, model):
    arguments = ("--policy", "full", "--json")
    assert json.loads(run(command, saved(body), *arguments).stdout)["model"] == model


def test_the_option_outranks_the_file(saved):
    file = saved({"model": "claude-opus-4-1", "messages": HI})
    result = run("count", file, "--model", "openai:gpt-4o", "--json")
    assert (json.loads(result.stdout)["model"], result.stderr) == ("openai:gpt-4o", "")


@pytest.mark.parametrize("name", ["$MODEL", "{{model}}", "YOUR_MODEL", "<model name>"])
def test_a_placeholder_is_no_model(saved, name):
    result = run("count", saved({"model": name, "messages": HI}))
    assert "is not known, so openai:gpt-6-luna is used" in result.stderr


def test_a_retired_model_is_marked_and_still_answers(saved):
    result = run("send", saved({"model": "claude-opus-4-1", "messages": HI}), "--json")
    assert "retired on 2026-08-05" in result.stderr
    assert json.loads(result.stdout)["cost_usd"] > 0

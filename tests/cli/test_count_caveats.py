"""What `count` and `send` say of reasoning, and of what they can only guess at."""

import json

from tests.cli.running import run

THOUGHT = {"type": "thinking", "thinking": " ".join(["cat"] * 300), "signature": "c2ln"}
CLAUDE = {
    "model": "claude-opus-5-6",
    "max_tokens": 100,
    "messages": [
        *({"role": role, "content": "Hello"} for role in ("user", "assistant", "user")),
        {"role": "assistant", "content": [THOUGHT, {"type": "text", "text": "Yes"}]},
        {"role": "user", "content": "Go on"},
    ],
}


def asking(part):
    return [{"role": "user", "content": [{"type": "text", "text": "What is this?"}, part]}]


def test_reasoning_is_counted_only_while_it_is_in_the_payload(saved):
    for policy, is_sent in (("full", True), ("window:3", False)):
        arguments = (saved(CLAUDE), "--policy", policy)
        assert ("cat cat" in run("payload", *arguments).stdout) is is_sent
        assert (
            json.loads(run("count", *arguments, "--json").stdout)["by_source"]["reasoning"] > 300
        ) is is_sent


def test_audio_makes_the_count_a_lower_bound_and_says_so(saved):
    file = saved(asking({"type": "input_audio", "input_audio": {"data": "UklGRg==", "format": "wav"}}))
    printed = run("count", file).stdout
    assert "(a lower bound)" in printed and "Audio is not counted." in printed
    assert json.loads(run("count", file, "--json").stdout)["lower_bound"] is True
    assert "lower bounds" in run("compare", file, "--policy", "full").stderr


def test_a_high_guess_at_an_image_is_not_taken_for_a_server_that_dropped_text(saved, server):
    file = saved(asking({"type": "image_url", "image_url": {"url": "https://example.com/a.png"}}))
    result = run("send", file, "--model", "openai:gpt-4o-mini", *server.options)
    assert "never fetched" in result.stderr and "dropped" not in result.stderr

"""What real programs do: other clients' paths, other APIs, and requests that resend a great deal."""

import base64
import json
import os
import random
import shutil
import subprocess
import sys

import pytest

from playground.core.billing import Usage
from playground.recording.file import name_for, new_recording
from playground.wire import reply_stream
from tests.cli.running import run
from tests.loopback import recording_server
from tests.needs import ROOT, require
from tests.recording.proxying import proxy_to

CLIENTS = ROOT / ".venv" / "clients"
VERCEL = """
import { generateText } from "ai";
import { anthropic } from "@ai-sdk/anthropic";
console.log((await generateText({ model: anthropic("claude-haiku-4-5"), prompt: "Hi", maxRetries: 0 })).text);
"""
LITELLM = """
import litellm
reply = litellm.completion("anthropic/claude-haiku-4-5", [{"role": "user", "content": "Hi"}])
print(reply.choices[0].message.content)
"""


def claude(handler, received):
    [body] = reply_stream(
        "anthropic", "claude-haiku-4-5", ["Hello."], (), Usage(9, output=3), "end", "r", False
    )
    handler.send_response(200 if received.path.startswith("/v1/") else 404)
    handler.send_header("Content-Type", "application/json")
    handler.end_headers()
    handler.wfile.write(body)


@pytest.mark.install
@pytest.mark.parametrize(
    "command",
    [["node", "--input-type=module", "-e", VERCEL], [sys.executable, "-c", LITELLM]],
    ids=["vercel", "litellm"],
)
def test_a_client_reaches_the_server_and_is_recorded(command):
    require(shutil.which("node") and (CLIENTS / "python").exists(), "Run scripts/test-clients first")
    own = {
        "ANTHROPIC_API_KEY": "not-a-key",
        "PYTHONPATH": str(CLIENTS / "python"),
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    }
    with recording_server(claude) as server, proxy_to(server.url) as proxy:
        ran = subprocess.run(
            command, cwd=CLIENTS, env=os.environ | proxy.variables | own, capture_output=True, text=True
        )
    assert ran.stdout.strip() == "Hello.", ran.stderr
    assert ([each.path for each in server.requests], len(proxy.lines)) == (["/v1/messages"], 1)


def test_a_call_to_an_api_that_we_do_not_read_is_named_and_makes_the_cost_a_lower_bound():
    with recording_server(claude) as server, proxy_to(server.url) as proxy:
        proxy.client.post("/openai/v1/responses/compact", json={})
        proxy.client.post("/gemini/v1beta/interactions", json={})
        proxy.client.post(
            "/anthropic/messages",
            json={"model": "claude-haiku-4-5", "messages": [{"role": "user", "content": "Hi"}]},
        )
    result = run("trace", proxy.recorder.own)
    assert result.stdout.startswith("1 call cost at least")
    assert all(
        f"1 call to {path}" in result.stderr for path in ("/v1/responses/compact", "/v1beta/interactions")
    )
    assert proxy.variables["ENABLE_TOOL_SEARCH"] == "true"


@pytest.mark.parametrize("picture", [0, 20_000])
@pytest.mark.parametrize("spacing", [{}, {"separators": (",", ":")}, {"indent": 2, "sort_keys": True}])
def test_a_recording_is_at_most_three_times_its_distinct_content_and_gives_back_the_bytes(picture, spacing):
    chance, messages, bodies = random.Random(1), [], []
    with proxy_to() as proxy:
        for _ in range(40):
            content = [{"type": "text", "text": chance.randbytes(600).hex(" ", 3)}]
            if picture:
                data = base64.b64encode(chance.randbytes(picture)).decode()
                content.append(
                    {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}}
                )
            messages.append({"role": "user", "content": content})
            bodies.append(
                json.dumps(
                    {"model": "claude-haiku-4-5", "max_tokens": 9, "stream": True, "messages": messages},
                    **spacing,
                )
            )
            assert proxy.client.post("/anthropic/v1/messages", content=bodies[-1]).is_success
            messages.append({"role": "assistant", "content": "Seen."})
    assert proxy.recorder.own.stat().st_size <= 3 * len(bodies[-1])
    assert [each["request"] for each in proxy.lines] == bodies
    assert all("message_stop" in each["response"] for each in proxy.lines)


def test_a_recording_is_named_after_its_script_and_never_after_an_argument(tmp_path):
    (script := tmp_path / "support_bot.py").touch()
    assert name_for(["python", str(script), "--key", "sk-1.py"]) == "support_bot.py"
    assert name_for(["/usr/bin/claude", "sk-1.py"]) == "claude"
    assert new_recording("../My bot").name.endswith("-My-bot.jsonl")

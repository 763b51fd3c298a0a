"""A wasteful bot. Its arguments name the changes to make: `move-text` and `unused-tools`."""

import json
import os
import random
import sys
import urllib.request

RULES = " ".join(f"Rule {n}: answer questions about orders briefly and politely." for n in range(150))
SCHEMA = {"type": "object", "properties": {"order_id": {"type": "string"}}, "required": ["order_id"]}
TOOLS = [{"name": "lookup_order", "description": "Look up an order.", "input_schema": SCHEMA}]
if "unused-tools" not in sys.argv:
    about = " ".join(f"Zone {n} has its own customs forms." for n in range(200))
    TOOLS.append({"name": "customs", "description": about, "input_schema": {"type": "object"}})

chance, messages, clock = random.Random(0), [], 0


def ask():
    global clock
    clock += 1
    system = RULES if "move-text" in sys.argv else f"The time is 10:{clock // 60:02}:{clock % 60:02}. {RULES}"
    body = {
        "model": "claude-sonnet-4-5",
        "max_tokens": 500,
        "system": system,
        "tools": TOOLS,
        "messages": messages,
    }
    request = urllib.request.Request(
        os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages", json.dumps(body).encode()
    )
    with urllib.request.urlopen(request) as response:
        messages.append({"role": "assistant", "content": json.load(response)["content"]})
    return [block for block in messages[-1]["content"] if block["type"] == "tool_use"]


for turn in range(25):
    time = f" The time is 10:00:{turn:02}." if "move-text" in sys.argv else ""
    messages.append({"role": "user", "content": f"Look up order ORD{7000 + turn}.{time}"})
    while calls := ask():
        log = "\n".join(
            f"scan {chance.choice(['left', 'reached'])} the depot in lane {n}" for n in range(150)
        )
        results = [{"type": "tool_result", "tool_use_id": call["id"], "content": log} for call in calls]
        messages.append({"role": "user", "content": results})

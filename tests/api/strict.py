"""A server that refuses what the providers refuse, signs the prefix as Claude does, and answers at random."""

import hashlib
import json
import random

WORDS = "harbour lantern copper invoice gravel meadow tunnel orchard marble signal".split()  # noqa: SIM905
PAIRED = ("function_call", "shell_call", "apply_patch_call", "local_shell_call", "computer_call")


def prose(chance, most=120):
    return " ".join(chance.choices(WORDS, k=chance.randrange(3, most)))


def blocks_of(messages):
    """Each block with its role. Claude joins turns of one role, and a cache marker changes nothing."""
    for message in messages:
        content = message["content"]
        for block in [{"type": "text", "text": content}] if isinstance(content, str) else content:
            yield message["role"], {key: value for key, value in block.items() if key != "cache_control"}


def signature(body, blocks):
    return hashlib.sha256(json.dumps([body.get("system"), blocks], sort_keys=True).encode()).hexdigest()


class Strict:
    def __init__(self, seed):
        self.chance, self.count, self.compaction = random.Random(seed), 0, None
        self.thoughts_accepted = 0

    def __call__(self, handler, received):
        body = json.loads(received.body)
        self.count += 1
        try:
            status, reply = 200, self.responses(body["input"]) if "input" in body else self.claude(body)
        except AssertionError as error:
            status, reply = 400, str(error)
        handler.send_response(status)
        handler.end_headers()
        handler.wfile.write(json.dumps(reply).encode())

    def claude(self, body):
        blocks, waiting, running = list(blocks_of(body["messages"])), set(), set()
        assert blocks[0][0] == "user" or blocks[0][1]["type"] == "compaction", "It must open on the user."
        assert not self.compaction or ("assistant", self.compaction) in blocks, "The compaction is gone."
        for at, (role, block) in enumerate(blocks):
            kind = block["type"]
            assert not waiting or kind in ("tool_result", "tool_use"), f"{waiting} has no result."
            assert not (running and role == "user" and kind == "text"), f"{running} is still running."
            if kind == "thinking":
                assert block["signature"] == signature(body, blocks[:at]), (
                    "The thinking's prefix has changed."
                )
                self.thoughts_accepted += 1
            elif kind in ("tool_use", "server_tool_use"):
                (waiting if kind == "tool_use" else running).add(block["id"])
            elif kind.endswith("tool_result"):
                calls = waiting if kind == "tool_result" else running
                assert block["tool_use_id"] in calls, "A result has no call."
                calls.remove(block["tool_use_id"])
        assert not waiting and (running or blocks[-1][0] == "user"), "It ends wrongly."
        reply = [{"type": "web_search_tool_result", "tool_use_id": each, "content": []} for each in running]
        if not running and self.chance.random() < 0.08:
            reply = [(compaction := {"type": "compaction", "content": prose(self.chance, 20)})]
            self.compaction = compaction
        elif not running and self.chance.random() < 0.8:
            reply = [{"type": "thinking", "thinking": "Hm.", "signature": signature(body, blocks)}]
        reply.append({"type": "text", "text": prose(self.chance, 30)})
        if kind := self.chance.choice(["", "tool_use", "tool_use", "server_tool_use"]):
            reply.append({"type": kind, "id": f"id_{self.count}", "name": "web_search", "input": {}})
        return reply

    def responses(self, items):
        waiting = set()
        assert not self.compaction or self.compaction in items, "The compaction is gone."
        assert any(each.get("role") == "user" or each.get("type") == "compaction" for each in items), (
            "No task."
        )
        for item, following in zip(items, [*items[1:], {}], strict=True):
            kind = item.get("type", "message")
            assert kind != "reasoning" or following.get("id"), "Reasoning lacks the item that it led to."
            if kind in PAIRED or kind == "mcp_approval_request":
                waiting.add(item.get("call_id") or item["id"])
            elif kind.endswith(("_output", "_response")):
                answered = item.get("call_id") or item["approval_request_id"]
                assert answered in waiting, "An output has no call."
                waiting.remove(answered)
        assert not waiting, f"{waiting} has no output."
        reply, id = [], f"id_{self.count}"
        if self.chance.random() < 0.08:
            reply.append(compaction := {"type": "compaction", "encrypted_content": id})
            self.compaction = compaction
        if self.chance.random() < 0.5:
            reply.append({"type": "reasoning", "id": f"rs_{id}", "summary": [], "encrypted_content": id})
        kind = self.chance.choice([*PAIRED, "mcp_approval_request", "message", "message"])
        if kind == "message":
            said = [{"type": "output_text", "text": prose(self.chance), "annotations": []}]
            return [*reply, {"type": kind, "id": id, "role": "assistant", "content": said}]
        called = {"call_id": f"call_{id}"} if kind in PAIRED else {}
        return [*reply, {"type": kind, "id": id, **called, "name": "run", "arguments": "{}"}]

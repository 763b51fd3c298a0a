"""Short ways to write a log and to state what it should give."""

import json

from playground.core.billing import Usage
from playground.transcripts import read_files


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def trace(*records):
    return read_files([("log", lines(*records))])


def say(role, text):
    return {"role": role, "content": text}


def exchange(messages, reply, tokens=10, **more):
    """One line of a request log, in the Chat Completions shape."""
    response = {
        "choices": [{"message": say("assistant", reply), "finish_reason": "stop"}],
        "usage": {"prompt_tokens": tokens, "completion_tokens": 2},
    }
    return {"request": {"model": "gpt-4o", "messages": list(messages)}, "response": response, **more}


def texts(messages):
    return [message.text for message in messages]


def sent(found):
    return [texts(call.request.messages) for call in found.calls]


def sizes(found):
    return [len(conversation.calls) for conversation in found.transcripts]


def usage_of(found):
    """What the log itself records, for a whole file or one conversation. None if it records none."""
    stated = [each.stated_usage for each in getattr(found, "transcripts", [found])]
    usages = [*filter(None, stated), *(call.usage for call in found.calls if call.standing != "estimated")]
    return sum(usages, Usage()) if usages else None


def cost_of(found):
    costs = [*(each.stated_cost for each in found.transcripts), *(call.cost for call in found.calls)]
    return sum(filter(None, costs)) or None

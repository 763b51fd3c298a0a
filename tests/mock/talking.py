"""Holding a conversation with the mock's rules, without the wire in between."""

import json
import re

from playground.core.model import Model
from playground.core.request import Parameters, Request, Tool
from playground.core.setup import MockSetup
from playground.mock.reply import respond
from tests.talk import assistant, user

MODEL = Model("openai", "gpt-4o")


def tool(name, description, optional=(), **arguments):
    """Each argument is a type's name or a whole schema."""
    properties = {key: {"type": it} if isinstance(it, str) else it for key, it in arguments.items()}
    required = [key for key in arguments if key not in optional]
    return Tool(
        name, description, json.dumps({"type": "object", "properties": properties, "required": required})
    )


WEATHER = tool("get_weather", "Get the current weather in a city.", city="string")
CALCULATOR = tool("calculator", "Calculate an arithmetic expression.", expression="string")
ORDERS = tool("lookup_order", "Look up an order by its id.", order_id="string")
SEARCH = tool("search_documents", "Search the documents for passages.", query="string")


def reply_to(*messages, tools=(), limit=None, schema=None, choice="", **setup):
    """Plain strings are user messages. A token is a word here."""
    sent = tuple(user(message) if isinstance(message, str) else message for message in messages)
    schema = json.dumps(schema) if schema else ""
    parameters = Parameters(reply_limit=limit, output_schema=schema, tool_choice=choice)
    request = Request(MODEL, sent, tuple(tools), parameters)
    return respond(request, MockSetup(**setup), lambda text: len(text.split()))


def talk(*turns, **setup):
    """The whole conversation, with the mock's reply after each plain string."""
    messages = []
    for turn in turns:
        if isinstance(turn, str):
            messages.append(user(turn))
            turn = assistant(reply_to(*messages, **setup).text)
        messages.append(turn)
    return messages


def last_reply(*turns, **setup):
    return talk(*turns, **setup)[-1].text


def found_no_match(reply):
    return reply.startswith(("I found no match", "我没有找到"))


def quotations(reply):
    """Under a word limit, a line may be the quoted words alone, with marks of their own."""
    lines = (line for line in reply.split("\n") if "“" in line)
    return [found[1] if (found := re.fullmatch(r"[^“]*“(.*)”(?: \[.*\])?", line)) else line for line in lines]

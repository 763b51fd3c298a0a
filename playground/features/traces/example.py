"""An invented log: the support example, as a bot with three common faults would have sent it."""

from datetime import UTC, datetime, timedelta
from functools import cache
from importlib.resources import files

from playground.core.model import DEFAULT_MODEL, Model
from playground.transcripts import Imported, read_requests, read_transcripts

EXAMPLE_SEARCH = "LC-58214"
"""The order number, which the bot's window drops."""
_START = datetime(2026, 12, 1, 9, 30, tzinfo=UTC)
_WINDOW = 25
_TOOLS = {
    "book_workshop": "Books a repair at a partner workshop, once the customer has agreed to a day.",
    "quote_insurance": "Quotes a year of theft and damage insurance for a bicycle that the customer owns.",
}


@cache
def example_trace() -> Imported:
    system, *said = (
        read_transcripts(files("playground").joinpath("data/examples/support.json").read_bytes())
        .pick()
        .conversation
    )
    messages = [{"role": message.role, "content": message.text} for message in said]
    order = {
        "type": "object",
        "properties": {"order_number": {"type": "string"}},
        "required": ["order_number"],
    }
    tools = [
        {"type": "function", "function": {"name": name, "description": about, "parameters": order}}
        for name, about in _TOOLS.items()
    ]
    records = []
    for at in range(1, len(messages), 2):
        now = _START + timedelta(seconds=40 * at)
        prompt = {"role": "system", "content": f"The current time is {now:%H:%M}.\n\n{system.text}"}
        request = {
            "model": Model.parse(DEFAULT_MODEL).name,
            "messages": [prompt, *messages[max(0, at - _WINDOW) : at]],
            "tools": tools,
        }
        response = {"choices": [{"message": messages[at]}]}
        records.append({"timestamp": now.timestamp(), "request": request, "response": response})
    return read_requests(records)

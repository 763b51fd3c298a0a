"""Small logs with one request to a line, and an app that makes them."""

from decimal import Decimal

from playground.analysis.assumptions import Assumptions
from playground.core.billing import Rates
from playground.core.settings import Override, Settings
from playground.features.traces.analysis import analyse
from playground.features.traces.findings import findings_in
from playground.transcripts import read_requests

GPT, CLAUDE = "gpt-4o", "claude-sonnet-4-5"
# Dollars a million: input, output, cached, written.
RATES = Rates(Decimal(10), Decimal(40), Decimal(1), Decimal("12.5"))
PRICED = Settings(overrides={name: Override(RATES) for name in (f"openai:{GPT}", f"anthropic:{CLAUDE}")})
QUESTIONS = ["My name is Sam.", "Where is parcel ZX-4471?", "Can you post it again?", "What is my name?"]


def words(count, word="apple"):
    """As many tokens as words."""
    return " ".join([word] * count)


def said(role, text):
    return {"role": role, "content": text}


def tool(name):
    return {"type": "function", "function": {"name": name, "description": words(40), "parameters": {}}}


def tool_round(number, name, output):
    call = {
        "id": f"c{number}",
        "type": "function",
        "function": {"name": name, "arguments": '{"path": "a.txt"}'},
    }
    return [
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": f"c{number}", "content": output},
    ]


def record(messages, reply="Noted.", usage=None, at=None, model=GPT, **request):
    """`usage` is input, cached and output tokens."""
    response = {"choices": [{"message": said("assistant", reply) if isinstance(reply, str) else reply}]}
    if usage:
        response["usage"] = {
            "prompt_tokens": usage[0],
            "prompt_tokens_details": {"cached_tokens": usage[1]},
            "completion_tokens": usage[2],
        }
    line = {"request": {"model": model, "messages": list(messages), **request}, "response": response}
    return line if at is None else line | {"timestamp": 1_790_000_000 + at}


def bot(send=lambda history: history, system=lambda turn: "You help.", questions=QUESTIONS, **request):
    """The log of a chat app. `send` chooses what of the history goes with each call."""
    history, records = [], []
    for turn, question in enumerate(questions):
        history.append(said("user", question))
        reply = f"This is reply {turn}, with ticket T-90{turn}."
        records.append(record([said("system", system(turn)), *send(history)], reply, at=turn * 10, **request))
        history.append(said("assistant", reply))
    return records


def claude(usages, pause=10, system=lambda turn: words(3000), **request):
    """A growing chat on Anthropic's protocol. Each usage is fresh, cached and written tokens."""
    history, records = [], []
    for turn, (fresh, cached, written) in enumerate(usages):
        history.append(said("user", f"Question {turn}?"))
        usage = {
            "input_tokens": fresh,
            "cache_read_input_tokens": cached,
            "cache_creation_input_tokens": written,
            "output_tokens": 5,
        }
        content = [{"type": "text", "text": f"Answer {turn}."}]
        body = {
            "model": CLAUDE,
            "max_tokens": 99,
            "system": system(turn),
            "messages": list(history),
            **request,
        }
        records.append(
            {
                "timestamp": 1_790_000_000 + turn * pause,
                "protocol": "anthropic",
                "request": body,
                "response": {"type": "message", "role": "assistant", "content": content, "usage": usage},
            }
        )
        history.append(said("assistant", f"Answer {turn}."))
    return records


def analysed(records):
    return analyse(read_requests(records), Assumptions(settings=PRICED))


def found(records):
    return {finding.rule: finding for finding in findings_in(analysed(records))}

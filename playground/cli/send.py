"""`playground send`: one whole turn, with its reply, tool calls, usage and cost."""

import json
from collections.abc import Sequence
from decimal import Decimal
from typing import Annotated, Any

import typer

from playground.cli.choices import Choices, open_chat, with_choices
from playground.cli.options import JsonOption
from playground.cli.output import print_json, say, warn
from playground.core.billing import Usage, dollars
from playground.core.call import Call, Turn
from playground.core.errors import PlaygroundError
from playground.core.message import ToolCall


@with_choices
def send(
    choices: Choices,
    message: Annotated[
        str | None, typer.Option("--message", metavar="TEXT", help="Add this user message first.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Send the conversation and print the reply.

    The mock answers unless --live is given. A call to a tool that cannot be run here ends the
    turn and is printed.
    """
    from playground.engine import calls_of, finish_turn

    chat, access = open_chat(choices)
    turn = finish_turn(chat, message, access)
    calls = calls_of(chat, turn)
    for remark in _remarks(turn, calls):
        warn(remark)
    failed = turn.outcome not in ("complete", "waiting", "blocked")
    # A failed turn is printed only if part of a reply arrived, since that was paid for.
    if not failed or turn.reply or _tool_calls(calls):
        (_print_json if as_json else _print_text)(turn, calls)
    if failed:
        raise PlaygroundError(turn.error or f"The turn was {turn.outcome}.")


def _remarks(turn: Turn, calls: Sequence[Call]) -> list[str]:
    remarks = [remark for call in calls for remark in (*call.remarks, call.warning) if remark]
    remarks += [f"{step.label}: {step.detail}" for step in turn.steps if step.alert and step.kind != "call"]
    remarks += [f"The reply cites [{label}], which was not sent." for label in turn.unsent_sources]
    if any(call.purpose == "reply" and call.stop_reason == "length" for call in calls):
        remarks.append("The reply was cut short. Raise --reply-limit.")
    return list(dict.fromkeys(remarks))


def _print_json(turn: Turn, calls: Sequence[Call]) -> None:
    usage = _usage(calls)
    print_json(
        {
            "reply": turn.reply,
            "tool_calls": [_described(call) for call in _tool_calls(calls)],
            "usage": {"input": usage.input, "cached": usage.cached, "output": usage.output},
            "cost_usd": _cost(calls),
            "sources": turn.sources,
            "outcome": turn.outcome,
            "calls": len(calls),
            "standing": _standing(calls),
        }
    )


def _print_text(turn: Turn, calls: Sequence[Call]) -> None:
    for call in _tool_calls(calls):
        say(f"Tool call: {call.name}({call.arguments})")
    if turn.reply:
        say(turn.reply)
    if turn.sources:
        say(f"Sources: {', '.join(turn.sources)}")
    if calls:
        usage = _usage(calls)
        warn(
            f"{usage.input:,} tokens in ({usage.cached:,} cached), {usage.output:,} out, "
            f"cost {dollars(_cost(calls))} ({_standing(calls)})",
            label="Usage",
        )


def _tool_calls(calls: Sequence[Call]) -> list[ToolCall]:
    return [asked for call in calls if call.reply for asked in call.reply.tool_calls]


def _described(call: ToolCall) -> dict[str, Any]:
    """`arguments` is always an object. What a model wrote instead of one is in `raw_arguments`."""
    try:
        arguments = json.loads(call.arguments or "{}")
    except (ValueError, RecursionError):
        arguments = None
    if isinstance(arguments, dict):
        return {"name": call.name, "arguments": arguments}
    return {"name": call.name, "arguments": {}, "raw_arguments": call.arguments}


def _usage(calls: Sequence[Call]) -> Usage:
    return sum((call.usage for call in calls), Usage())


def _cost(calls: Sequence[Call]) -> Decimal | None:
    known = [call.cost for call in calls if call.cost is not None]
    return sum(known, Decimal(0)) if len(known) == len(calls) else None


def _standing(calls: Sequence[Call]) -> str:
    """The least certain among the calls."""
    found = {call.standing for call in calls}
    return next(
        (standing for standing in ("simulated", "estimated", "reported") if standing in found), "exact"
    )

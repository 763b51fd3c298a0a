"""`playground send`: one whole turn, with its reply, tool calls, usage and cost."""

import json
import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Annotated, Any

import typer

from playground.cli.choices import (
    Choices,
    note_remarks,
    open_chat,
    troubles_in,
    warn_of_unpaired,
    with_choices,
)
from playground.cli.options import JsonOption, MaxRoundsOption
from playground.cli.output import STOPPED, note, print_json, say, warn
from playground.core.billing import Usage, dollars, total_cost
from playground.core.call import Call, Turn
from playground.core.errors import InputError, PlaygroundError
from playground.core.events import ReplyToken
from playground.core.message import Message, ToolCall, check_size
from playground.text.wording import counted


@with_choices
def send(
    choices: Choices,
    message: Annotated[
        str | None, typer.Option("--message", metavar="TEXT", help="Add this user message first.")
    ] = None,
    max_rounds: MaxRoundsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Send the conversation and print the reply.

    The mock answers unless --live is given. A call to a tool that cannot be run here ends the
    turn and is printed.
    """
    from playground.engine import calls_of, finish_turn, preview

    if message is not None and not check_size(message).strip():
        raise InputError("--message is empty. Give it some text, or leave it out to send the file as it is.")
    chat, access = open_chat(choices)
    if max_rounds is not None:
        chat.configure(replace(chat.setup, tools=replace(chat.setup.tools, max_rounds=max_rounds)))
    if message is not None:
        chat.append(Message.of("user", message, at=access.clock()))
    warn_of_unpaired(preview(chat, access).context)
    with _stop_button() as cancel:
        turn = finish_turn(chat, None, access, cancel, hand_over=True)
    calls = calls_of(chat, turn)
    note_remarks(remark for call in calls for remark in call.remarks)
    if reused := sum(call.reused for call in calls):
        note(f"The response cache answered {reused} of {counted(len(calls), 'call')}, at no cost.")
    for trouble in _troubles(turn, calls):
        warn(trouble)
    failed = turn.outcome not in ("complete", "waiting", "blocked")
    # A failed turn is printed only if it may have been paid for.
    if not failed or turn.reply or _usage(calls) != Usage():
        if as_json:
            _print_json(turn, calls, with_tokens=chat.setup.logprobs is not None)
        else:
            _print_text(turn, calls)
    if turn.outcome == "stopped":
        raise typer.Exit(STOPPED)
    if failed:
        raise PlaygroundError(turn.error or f"The turn was {turn.outcome}.")


@contextmanager
def _stop_button() -> Iterator[threading.Event]:
    """Ctrl-C is Stop, so that the reply so far and its cost are printed. A second one quits at once."""
    cancel, usual = threading.Event(), signal.getsignal(signal.SIGINT)
    if usual is not signal.default_int_handler or threading.current_thread() is not threading.main_thread():
        yield cancel
        return

    def stop(*_: object) -> None:
        signal.signal(signal.SIGINT, usual)
        cancel.set()

    signal.signal(signal.SIGINT, stop)
    try:
        yield cancel
    finally:
        signal.signal(signal.SIGINT, usual)


def _troubles(turn: Turn, calls: Sequence[Call]) -> list[str]:
    found = [trouble for call in calls for trouble in (call.warning, _bad_ending(call)) if trouble]
    found += troubles_in(turn.steps)
    found += [f"The reply cites [{label}], which was not sent." for label in turn.unsent_sources]
    return list(dict.fromkeys(found))


def _bad_ending(call: Call) -> str:
    if call.stop_reason == "filtered":
        return f"The provider's content filter ended the {call.purpose} call."
    if call.stop_reason == "length":
        if call.purpose == "reply":
            spent = ", and reasoning used part of its limit" if _reasoning_tokens([call]) else ""
            return f"The reply was cut short{spent}. Raise --reply-limit."
        return f"The {call.purpose} call was cut short at its limit of {call.reply_reserve:,} tokens."
    if call.purpose == "reply" and call.reply and not (call.reply.text.strip() or call.reply.tool_calls):
        return "The model's reply is empty."
    return ""


def _print_json(turn: Turn, calls: Sequence[Call], with_tokens: bool) -> None:
    usage = _usage(calls)
    tokens = [
        {
            "token": token.text,
            "probability": token.probability,
            "alternatives": [{"token": text, "probability": chance} for text, chance in token.alternatives],
        }
        for token in _tokens(turn, calls)
    ]
    print_json(
        {
            "reply": turn.reply,
            "tool_calls": [_described(call) for call in _tool_calls(calls)],
            "usage": {"input": usage.input, "cached": usage.cached, "output": usage.output},
            "reasoning_tokens": _reasoning_tokens(calls),
            "cost_usd": total_cost(call.cost for call in calls),
            "sources": turn.sources,
            "outcome": turn.outcome,
            "calls": len(calls),
            "standing": _standing(calls),
            **({"tokens": tokens} if with_tokens else {}),
        }
    )


def _print_text(turn: Turn, calls: Sequence[Call]) -> None:
    for call in _tool_calls(calls):
        say(f"Tool call: {call.name}({call.arguments})")
    if turn.reply:
        say(turn.reply)
    for token in _tokens(turn, calls):
        others = ", ".join(f"{text!r} {chance:.1%}" for text, chance in token.alternatives)
        say(f"{token.probability:>7.1%}  {token.text!r:<18}{others}")
    if turn.sources:
        say(f"Sources: {', '.join(turn.sources)}")
    if calls:
        usage = _usage(calls)
        reasoned = f" ({tokens:,} reasoning)" if (tokens := _reasoning_tokens(calls)) else ""
        warn(
            f"{usage.input:,} tokens in ({usage.cached:,} cached), {usage.output:,} out{reasoned}, "
            f"cost {dollars(total_cost(call.cost for call in calls))} ({_standing(calls)})",
            label="Usage",
        )


def _tokens(turn: Turn, calls: Sequence[Call]) -> tuple[ReplyToken, ...]:
    """None of a reply that a guard blocked or redacted, since they would spell it out."""
    return next((c.tokens for c in reversed(calls) if c.reply and c.reply.text == turn.reply), ())


def _tool_calls(calls: Sequence[Call]) -> list[ToolCall]:
    return [asked for call in calls if call.reply for asked in call.reply.tool_calls]


def _described(call: ToolCall) -> dict[str, Any]:
    """`arguments` is always an object. What a model wrote instead of one is in `raw_arguments`."""
    try:
        arguments = json.loads(call.arguments or "{}")
        json.dumps(arguments, allow_nan=False)  # Python reads NaN and 1e999, which JSON cannot spell.
    except (ValueError, RecursionError):
        arguments = None
    if isinstance(arguments, dict):
        return {"name": call.name, "arguments": arguments}
    return {"name": call.name, "arguments": {}, "raw_arguments": call.arguments}


def _usage(calls: Sequence[Call]) -> Usage:
    return sum((call.usage for call in calls), Usage())


def _reasoning_tokens(calls: Sequence[Call]) -> int:
    from playground.engine import reasoning_of

    return sum(reasoning.tokens for call in calls if (reasoning := reasoning_of(call)))


def _standing(calls: Sequence[Call]) -> str:
    """The least certain among the calls."""
    found = {call.standing for call in calls}
    return next(
        (standing for standing in ("simulated", "estimated", "reported") if standing in found), "exact"
    )

"""What would make a request fit its window. Each remedy that names a number has been tried first."""

from dataclasses import replace

from playground.core.context import Context, Source
from playground.memory import AssemblyInputs, Policy, assemble, parse_policy

_SHORTEST_REPLY = 16
_SEND_LESS: dict[Source, str] = {
    "system": "shorten the system prompt",
    "tool definitions": "switch off some tools",
    "tool calls": "shorten the latest tool calls",
    "tool results": "shorten the latest tool results",
    "parameters": "shorten the output schema",
    "media": "attach fewer or smaller files",
    "facts": "shorten the facts",
    "documents": "send fewer document chunks",
    "history": "unpin or shorten some messages",
    "new message": "shorten the latest message",
}


def remedies(context: Context, policy: Policy, inputs: AssemblyInputs, set_small: bool) -> str:
    """`set_small` says that the window is the user's choice, and not the model's own."""
    window, found, lead = context.window, [], ""
    if window is None or not context.overflow:
        # Only the server knew that it would not fit, so there is no size to aim at.
        change = "Choose a memory policy" if policy.size is None else "Lower the memory policy's size"
        return f"{change}, or lower the reply limit." if _sends_history(context) else "Send less."
    room = window - context.reply_reserve
    if room > 0:
        trimmed = _trimmed(context, policy, inputs, room)
        if not trimmed.overflow:
            found.append(_smaller_policy(policy, room))
        else:
            lead = "No memory policy can make it fit. "
            found.append(_SEND_LESS[max(_SEND_LESS, key=lambda source: trimmed.by_source[source])])
    if (left := window - context.tokens) >= _SHORTEST_REPLY:
        found.append(f"lower the reply limit to {left:,}")
    elif room <= 0:
        found.append("lower the reply limit and send less")
    if set_small:
        found.append("choose a larger window")
    advice = ", or ".join(found)
    return f"{lead}{advice[0].upper()}{advice[1:]}."


def _sends_history(context: Context) -> bool:
    return any(context.by_source[source] for source in ("history", "tool calls", "tool results"))


def _trimmed(context: Context, policy: Policy, inputs: AssemblyInputs, room: int) -> Context:
    smaller = replace(policy, size=room, embed=False) if policy.budget else parse_policy(f"tokens:{room}")
    return assemble(context.conversation, smaller, replace(inputs, embedder=None))


def _smaller_policy(policy: Policy, room: int) -> str:
    if policy.budget:
        return f"lower the memory policy's size to {room:,} tokens"
    verb = "choose" if policy.name == "full" else "change to"
    return f"{verb} the memory policy Token budget, with {room:,} tokens"

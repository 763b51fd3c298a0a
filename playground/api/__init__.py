"""Applies any memory policy to a plain list of messages, in your own program."""

import inspect
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from typing import Any

from playground.api.application import Application, check_function
from playground.api.shapes import Applied, Fate, Json
from playground.core.errors import InputError, PlaygroundError
from playground.core.model import DEFAULT_MODEL
from playground.wire import write_messages

__all__ = ["Applied", "Fate", "InputError", "PlaygroundError", "apply_policy", "apply_policy_async"]


def apply_policy(
    messages: Iterable[Any],
    policy: str,
    *,
    model: str = DEFAULT_MODEL,
    system: Any = None,
    tools: Iterable[Mapping[str, Any]] | None = None,
    pinned: Iterable[int] = (),
    facts: Iterable[str] = (),
    notes: Iterable[Mapping[str, Any]] | None = None,
    cache: bool | str = False,
    summarise: Callable[[list[Json], int], str] | None = None,
    summary_prompt: str = "",
    summary_window: int | None = None,
    embed: Callable[[Sequence[str]], Sequence[Sequence[float]]] | None = None,
) -> Applied:
    """Chooses what to send of `messages`, which it never changes. Raises InputError for bad input.

    Args:
        messages: The whole conversation, ending with the new message: Chat Completions or Anthropic
            messages, Responses items, or LangChain messages.
        policy: Such as `window:20`, `tokens:4000,step=1000` or `hybrid:4000`.
        model: `PROVIDER:NAME`, which decides how tokens are counted. The default is the app's, and may
            change between releases.
        system: Anthropic's `system` or Responses' `instructions`, which counts against the budget.
        tools: The definitions that will be sent, which count against the budget.
        pinned: Indexes into `messages` of those that must stay.
        facts: Standing facts, sent under any policy.
        notes: `Applied.notes` from the previous call on this conversation.
        cache: Whether `Applied.request` opts in to the prompt cache, or for how long, such as "1h".
        summarise: Sends the given messages to a model, with the given reply limit in tokens, and returns
            the reply's text. Needed by a policy that keeps a summary or facts.
        summary_prompt: Replaces the built-in instruction to the summariser.
        summary_window: The summariser's window in tokens, if it is not that of `model`.
        embed: Returns a vector for each text, for the `embed` option. By default, local MiniLM.
    """
    check_function("summarise", summarise, "In async code, await apply_policy_async.")
    application = Application(
        messages,
        policy,
        model=model,
        system=system,
        tools=tools,
        pinned=pinned,
        facts=facts,
        notes=notes,
        cache=cache,
        summary_prompt=summary_prompt,
        summary_window=summary_window,
        embed=embed,
    )
    for job in application.jobs(summarise):
        assert summarise
        application.note(job, summarise(write_messages(job.messages), job.reply_limit))
    return application.result()


async def apply_policy_async(
    messages: Iterable[Any],
    policy: str,
    *,
    summarise: Callable[[list[Json], int], Awaitable[str] | str] | None = None,
    **options: Any,
) -> Applied:
    """`apply_policy`, with the same options, for a `summarise` that must be awaited."""
    check_function("summarise", summarise)
    application = Application(messages, policy, **options)
    for job in application.jobs(summarise):
        assert summarise
        reply = summarise(write_messages(job.messages), job.reply_limit)
        application.note(job, await reply if inspect.isawaitable(reply) else reply)
    return application.result()

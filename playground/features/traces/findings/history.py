"""`latest-only`, `replies-not-appended` and `truncated`: the usual ways to lose a chat's history."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from os.path import commonprefix

from playground.analysis.finding import Finding, Quote
from playground.core.billing import dollars
from playground.core.message import Message
from playground.features.traces.analysis import Analysis, cost_of
from playground.features.traces.calls import PricedCall
from playground.features.traces.items import gist
from playground.text.follow_ups import is_follow_up
from playground.text.wording import counted
from playground.tokens import truncation_warning

_TEMPLATE_CHARACTERS = 40
_LONGEST_LONE_REQUEST = 8


def latest_only(analysis: Analysis) -> Iterator[Finding]:
    """Such calls share no text, so a log without session ids gives each a conversation of its own."""
    by_prompt: dict[str, list[PricedCall]] = {}
    for call in analysis.calls:
        if call.length and not call.recorded.error:
            first = call.recorded.messages[0]
            prompt = "".join(filter(str.isalpha, first.text[:60])) if first.is_instruction else ""
            by_prompt.setdefault(prompt, []).append(call)
    for calls in by_prompt.values():
        asked = [call for call in calls if call.recorded.messages[-1].role == "user"]
        if not all(map(_is_lone, asked)) or not _reads_as_chat(asked):
            continue
        one_session = len({call.conversation for call in asked}) == 1
        doubt = "The model" if one_session else "If they are turns of one conversation, the model"
        shown = next((call for call in asked[1:] if is_follow_up(_question(call))), asked[-1])
        earlier = asked[asked.index(shown) - 1]
        yield Finding(
            "latest-only",
            f"Only the latest message is sent: each of {len(asked):,} calls holds one user message and "
            "no history.",
            f"{doubt} remembers nothing. Keep one list of messages, and send all of it with each call.",
            tuple(
                Quote(f"call {call.number:,} sent only", gist(call.recorded.messages[-1], 160))
                for call in (earlier, shown)
            ),
            calls=(shown.number, *(call.number for call in asked[1:] if call is not shown)),
            cost=_made_without(asked[1:], "what was said before"),
        )


def _is_lone(call: PricedCall) -> bool:
    if call.length > _LONGEST_LONE_REQUEST:
        return False
    return sum(not message.is_instruction for message in call.recorded.messages) == 1


def _question(call: PricedCall) -> str:
    return call.recorded.messages[-1].text


def _reads_as_chat(calls: Sequence[PricedCall]) -> bool:
    """A batch job also sends one message at a time, and so seems to in a log that keeps only the newest."""
    questions = [*map(_question, calls)]
    if len(set(questions)) < 2 or any(map(_has_unseen_history, pairwise(calls))):
        return False
    replies = [call.recorded.reply.text for call in calls if call.recorded.reply]
    is_batch = (
        any(call.recorded.parameters.output_schema for call in calls)
        or len(commonprefix(questions)) >= _TEMPLATE_CHARACTERS  # noqa: RUF071
        or (bool(replies) and all(reply.startswith(("{", "[", "```json")) for reply in replies))
        or (len(replies) > 2 and all(len(reply.split()) == 1 and len(reply) < 20 for reply in replies))
    )
    has_prompt = calls[0].recorded.messages[0].is_instruction
    return not is_batch and (len(calls) > 2 or has_prompt or is_follow_up(questions[1]))


def _has_unseen_history(pair: tuple[PricedCall, PricedCall]) -> bool:
    earlier, later = pair
    return later.continues_stored or later.missing > earlier.missing + earlier.usage.output // 2


def replies_not_appended(analysis: Analysis) -> Iterator[Finding]:
    lost: list[tuple[PricedCall, PricedCall]] = []
    for calls in analysis.conversations.values():
        pairs = [(call.before, call) for call in calls if call.before and _goes_on(call.before, call)]
        without = [(before, call) for before, call in pairs if not _carries_reply(before, call)]
        # One such call among many is a reply that was interrupted or thrown away.
        if 2 * len(without) > len(pairs):
            lost += without
    if not lost:
        return
    before = lost[0][0]
    roles = ", ".join(message.role for message in lost[-1][1].recorded.messages[-8:])
    reply = before.recorded.reply
    quotes = [Quote(f"call {before.number:,} was answered", gist(reply, 160))] if reply else []
    yield Finding(
        "replies-not-appended",
        f"Replies are never appended: {counted(len(lost), 'call')} went on without the model's last reply.",
        "A model knows what it said only if that is sent back. Append each reply to your list of messages "
        "before you add the next one.",
        (*quotes, Quote(f"call {lost[-1][1].number:,} ends with the roles", roles)),
        calls=tuple(call.number for _, call in lost),
        cost=_made_without([call for _, call in lost], "the reply before"),
    )


def _since(before: PricedCall, call: PricedCall) -> list[Message] | None:
    """What follows the message that `before` ended with. None if that is no longer sent."""
    if not before.length:
        return None
    if call.shared == before.length:
        return call.recorded.messages[call.shared :]
    last, digests = before.tally.digests[before.length - 1], call.tally.digests
    at = next((at for at in reversed(range(call.shared, call.length - 1)) if digests[at] == last), None)
    return None if at is None else call.recorded.messages[at + 1 :]


def _goes_on(before: PricedCall, call: PricedCall) -> bool:
    added = _since(before, call)
    return not before.recorded.error and any(not each.is_instruction for each in added or ())


def _carries_reply(before: PricedCall, call: PricedCall) -> bool:
    """Some apps send a reply back inside a user message."""
    said = before.recorded.reply.text.strip() if before.recorded.reply else ""
    return any(
        each.role == "assistant" or (len(said) > 20 and said in each.text)
        for each in _since(before, call) or ()
    )


def truncated(analysis: Analysis) -> Iterator[Finding]:
    billed = [call for call in analysis.calls if call.recorded.body and call.standing == "reported"]
    # Media and sealed reasoning are counted too loosely to show that anything was dropped.
    plain = [call for call in billed if not {"media", "reasoning"} & call.tally.by_kind(call.length).keys()]
    if calls := [call for call in plain if truncation_warning(call.counted, call.usage.input)]:
        last = calls[-1]
        yield Finding(
            "truncated",
            f"The server reported far less input than it was sent, in {counted(len(calls), 'call')}.",
            truncation_warning(last.counted, last.usage.input),
            (Quote(f"call {last.number:,}", f"{last.usage.input:,} of about {last.counted:,} tokens"),),
            calls=tuple(call.number for call in reversed(calls)),
        )


def _made_without(calls: Sequence[PricedCall], what: str) -> str:
    cost = cost_of(calls)
    price = f", costing {dollars(cost)}," if cost else ""
    return f"{counted(len(calls), 'call')}{price} {'were' if calls[1:] else 'was'} answered without {what}."

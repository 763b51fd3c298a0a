"""The usual ways to lose a chat's history, found from the differences between its requests."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from os.path import commonprefix

from playground.analysis.breakdown import Breakdown
from playground.analysis.diff import Change
from playground.analysis.finding import Finding, Quote
from playground.analysis.ledger import Ledger
from playground.core.billing import dollars
from playground.core.message import Message
from playground.features.traces.analysis import Analysis, changes_in
from playground.features.traces.items import gist
from playground.features.traces.search import numbered_calls
from playground.text.cues import is_follow_up
from playground.text.wording import counted
from playground.tokens import truncation_warning

_TEMPLATE_CHARACTERS = 40
_LONGEST_LONE_REQUEST = 8
_LONGEST_PAUSE = 600
"""Seconds. After more, a fresh start is taken for another conversation."""


def latest_only(analysis: Analysis) -> Iterator[Finding]:
    """Such calls share no text, so a log without session ids gives each a conversation of its own."""
    by_prompt: dict[str, list[Breakdown]] = {}
    for call in analysis.calls:
        if call.length and not call.call.error:
            first = call.request.messages[0]
            prompt = "".join(filter(str.isalpha, first.text[:60])) if first.is_instruction else ""
            by_prompt.setdefault(prompt, []).append(call)
    for calls in by_prompt.values():
        asked = [call for call in calls if call.request.messages[-1].role == "user"]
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
                Quote(f"call {call.number:,} sent only", gist(call.request.messages[-1], 160))
                for call in (earlier, shown)
            ),
            calls=(shown.number, *(call.number for call in asked[1:] if call is not shown)),
            cost=_made_without(asked[1:], "what was said before"),
        )


def _is_lone(call: Breakdown) -> bool:
    if call.length > _LONGEST_LONE_REQUEST:
        return False
    return sum(not message.is_instruction for message in call.request.messages) == 1


def _question(call: Breakdown) -> str:
    return call.request.messages[-1].text


def _reads_as_chat(calls: Sequence[Breakdown]) -> bool:
    """A batch job also sends one message at a time, and so seems to in a log that keeps only the newest."""
    questions = [*map(_question, calls)]
    if len(set(questions)) < 2 or any(map(_has_unseen_history, pairwise(calls))):
        return False
    replies = [call.call.reply.text for call in calls if call.call.reply]
    is_batch = (
        any(call.request.parameters.output_schema for call in calls)
        or len(commonprefix(questions)) >= _TEMPLATE_CHARACTERS  # noqa: RUF071
        or (bool(replies) and all(reply.startswith(("{", "[", "```json")) for reply in replies))
        or (len(replies) > 2 and all(len(reply.split()) == 1 and len(reply) < 20 for reply in replies))
    )
    has_prompt = calls[0].request.messages[0].is_instruction
    return not is_batch and (len(calls) > 2 or has_prompt or is_follow_up(questions[1]))


def _has_unseen_history(pair: tuple[Breakdown, Breakdown]) -> bool:
    earlier, later = pair
    return later.continues_stored or later.missing > earlier.missing + earlier.usage.output // 2


def replies_not_appended(analysis: Analysis) -> Iterator[Finding]:
    lost: list[tuple[Breakdown, Breakdown]] = []
    for calls in analysis.conversations.values():
        pairs = [(call.before, call) for call in calls if call.before and _goes_on(call.before, call)]
        without = [(before, call) for before, call in pairs if not _carries_reply(before, call)]
        # One such call among many is a reply that was interrupted or thrown away.
        if 2 * len(without) > len(pairs):
            lost += without
    if not lost:
        return
    before = lost[0][0]
    roles = ", ".join(message.role for message in lost[-1][1].request.messages[-8:])
    reply = before.call.reply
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


def _since(before: Breakdown, call: Breakdown) -> list[Message] | None:
    """What follows the message that `before` ended with. None if that is no longer sent."""
    if not before.length:
        return None
    if call.shared == before.length:
        return call.request.messages[call.shared :]
    last, digests = before.index.digests[before.length - 1], call.index.digests
    at = next((at for at in reversed(range(call.shared, call.length - 1)) if digests[at] == last), None)
    return None if at is None else call.request.messages[at + 1 :]


def _goes_on(before: Breakdown, call: Breakdown) -> bool:
    added = _since(before, call)
    return not before.call.error and any(not each.is_instruction for each in added or ())


def _carries_reply(before: Breakdown, call: Breakdown) -> bool:
    """Some apps send a reply back inside a user message."""
    said = before.call.reply.text.strip() if before.call.reply else ""
    return any(
        each.role == "assistant" or (len(said) > 20 and said in each.text)
        for each in _since(before, call) or ()
    )


def dropped(analysis: Analysis) -> Iterator[Finding]:
    """`system-prompt-dropped` and `history-dropped`: what a request held, and the next no longer does."""
    system: list[tuple[Breakdown, list[Change]]] = []
    history: list[tuple[Breakdown, list[Change]]] = []
    for call in analysis.calls:
        if not call.before or call.only_adds or call.continues_stored or not call.length:
            continue
        gone = [each for each in changes_in(call) if each.about == "message" and each.kind == "dropped"]
        prompts = [each for each in gone if each.old and each.old.is_instruction]
        if prompts and "system" not in call.index.by_source(call.length):
            system.append((call, prompts))
        # Dropping only the newest messages is an edit or a retry, and loses nothing that came before.
        said = [each for each in gone if each not in prompts]
        if said and said[0].old is not call.before.request.messages[-1]:
            history.append((call, said))
    if system:
        yield _dropping(
            "system-prompt-dropped",
            f"The system prompt is dropped at {numbered_calls([call.number for call, _ in system])}.",
            "From there on the model has no instructions. Keep it apart from the history that you trim.",
            system,
        )
    if history:
        count, first = sum(len(changes) for _, changes in history), history[0][0]
        yield _dropping(
            "history-dropped",
            f"History is dropped: {counted(count, 'message')} in all, first at call {first.number:,}.",
            "The model no longer sees what they said. If the app trims or compacts on purpose, Compare shows "
            "what that loses.",
            history,
        )


def _dropping(rule: str, message: str, why: str, found: Sequence[tuple[Breakdown, list[Change]]]) -> Finding:
    first, changes = found[0]
    quotes = tuple(
        Quote(f"call {first.number:,} dropped {change.place}", gist(change.old, 160))
        for change in changes[:3]
        if change.old
    )
    return Finding(rule, message, why, quotes, calls=tuple(call.number for call, _ in found))


def reset(analysis: Analysis) -> Iterator[Finding]:
    """A fresh start shares no text with what came before, so it is read as a conversation of its own."""
    found = [
        (last, first)
        for last, first in pairwise(analysis.calls)
        if first is analysis.conversations[first.conversation][0]
        and last is analysis.conversations[last.conversation][-1]
        and _starts_afresh(last, first)
    ]
    if found:
        last, first = found[0]
        yield Finding(
            "history-reset",
            f"The history starts afresh at {numbered_calls([call.number for _, call in found])}: "
            f"nothing that was said up to call {last.number:,} is sent again.",
            "If that is the same conversation, the model has forgotten all of it. If it is another, give "
            "your requests a session or user id, and they are told apart.",
            (
                Quote(f"call {last.number:,} ended with", gist(last.request.messages[-1], 160)),
                Quote(f"call {first.number:,} sent only", gist(first.request.messages[-1], 160)),
            ),
            calls=tuple(call.number for _, call in found),
        )


def _starts_afresh(last: Breakdown, first: Breakdown) -> bool:
    def prompt(call: Breakdown) -> list[str]:
        return [each.digest for each in call.request.messages[:1] if each.is_instruction]

    return (
        last.request.body is not None
        and first.request.body is not None
        and not first.continues_stored
        and _is_lone(first)
        and not _is_lone(last)
        and (prompt(last), last.request.session) == (prompt(first), first.request.session)
        and first.call.at - last.call.at <= _LONGEST_PAUSE
    )


def truncated(analysis: Analysis) -> Iterator[Finding]:
    billed = [call for call in analysis.calls if call.request.body and call.call.standing == "reported"]
    billed = [call for call in billed if not any(each.is_compaction for each in call.request.messages)]
    # Media and sealed reasoning are counted too loosely to show that anything was dropped.
    plain = [call for call in billed if not {"media", "reasoning"} & call.index.by_source(call.length).keys()]
    if calls := [call for call in plain if truncation_warning(call.counted, call.usage.input)]:
        last = calls[-1]
        yield Finding(
            "truncated",
            f"The server reported far less input than it was sent, in {counted(len(calls), 'call')}.",
            truncation_warning(last.counted, last.usage.input),
            (Quote(f"call {last.number:,}", f"{last.usage.input:,} of about {last.counted:,} tokens"),),
            calls=tuple(call.number for call in reversed(calls)),
        )


def _made_without(calls: Sequence[Breakdown], what: str) -> str:
    cost = Ledger([each.call for each in calls]).known_cost
    price = f", costing {dollars(cost)}," if cost else ""
    return f"{counted(len(calls), 'call')}{price} {'were' if calls[1:] else 'was'} answered without {what}."

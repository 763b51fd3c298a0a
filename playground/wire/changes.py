"""Everything that an encoder may do to a request, and the sentence that tells the user."""

import re
from collections import Counter
from enum import Enum


class Change(Enum):
    """Each sentence is given for one and for several; one that takes no count is given once."""

    SYSTEM_FIELD = (
        "The system text goes in the top-level `{}` field.",
        "{n} system messages go together in the top-level `{}` field.",
    )
    SYSTEM_MOVED = (
        "1 system message was moved from mid-conversation to the top.",
        "{n} system messages were moved from mid-conversation to the top.",
    )
    DEVELOPER = ("The `developer` role is sent as system text.",)
    MODEL_ROLE = ("The `assistant` role is called `model`.",)
    MERGED = (
        "1 message was merged into the one before, which has the same role.",
        "{n} messages were each merged into the one before, which has the same role.",
    )
    BLANK = ("1 message with no text was left out.", "{n} messages with no text were left out.")
    OPENED = ('A user turn, "{}", was added, since the conversation must open on one.',)
    CLOSED = ('A user turn, "{}", was added, since the conversation must end on one.',)
    NAME_DROPPED = ("Speakers' names were left out, since there is no field for them.",)
    NAME_CHANGED = ("Characters that a name may not hold were replaced with `_`.",)
    ATTACHMENT = ("Attachments are sent as placeholders in the text.",)
    RESULT_AS_USER = ("Tool results travel in user turns.",)
    RESULT_AS_ITEM = ("Tool calls and their results are items of their own, beside the messages.",)
    RESULT_MOVED = (
        "1 tool result was moved up to follow its call.",
        "{n} tool results were moved up to follow their calls.",
    )
    RESULT_SORTED = ("Tool results were put in the order of their calls.",)
    RESULT_MATCHED = (
        "1 tool result with no call id was matched to the call before it.",
        "{n} tool results with no call id were matched to the calls before them.",
    )
    RESULT_ORPHANED = (
        "1 tool result answers no call, so it is sent as user text.",
        "{n} tool results answer no call, so they are sent as user text.",
    )
    RESULT_ADDED = (
        '1 tool call had no result, so "{}" was added as one.',
        '{n} tool calls had no result, so "{}" was added to each.',
    )
    ERROR_FLAG = ("Failed tool results are sent as ordinary ones, since there is no field to mark them.",)
    CALL_AS_TEXT = ("Only the assistant can call tools, so calls in other roles are sent as text.",)
    CALL_ID = (
        "1 tool call was given a new id, since its own would be refused.",
        "{n} tool calls were given new ids, since their own would be refused.",
    )
    ARGUMENTS = ("Tool arguments that are not a JSON object are sent as text under `{}`.",)
    STRICT = ("A tool's `strict` setting was left out, since there is no field for it.",)
    STATE_FOREIGN = ("Reasoning saved by another provider was left out.",)
    STATE_STALE = ("Saved reasoning was left out, since the model or the messages around it have changed.",)
    UNSIGNED = ("Tool calls that this model did not make carry a stand-in `{}`.",)
    TEMPERATURE = ("The temperature was left out, since this API refuses one.",)
    LIMIT_ADDED = ("A reply limit of {} was added, since this API requires one.",)
    LIMIT_RAISED = ("The reply limit was raised to {}, the least that this API takes.",)
    STORED = ("Earlier messages are not resent: the provider adds its stored copy, and bills for it.",)


_ROUTINE = (
    Change.SYSTEM_FIELD,
    Change.MODEL_ROLE,
    Change.RESULT_AS_USER,
    Change.RESULT_AS_ITEM,
    Change.ERROR_FLAG,
)
_ROUTINE_SENTENCE = re.compile(
    "|".join(
        ".+".join(map(re.escape, re.split(r"\{n?\}", wording)))
        for change in _ROUTINE
        for wording in change.value
    )
)


def is_routine(sentence: str) -> bool:
    """Whether a change only describes the protocol's own shape, which every such request has."""
    return bool(_ROUTINE_SENTENCE.fullmatch(sentence))


class Changes:
    """A tally, so that 500 merges make one sentence."""

    def __init__(self) -> None:
        self._tally: Counter[tuple[Change, object]] = Counter()

    def note(self, change: Change, detail: object = "", times: int = 1) -> None:
        if times:
            self._tally[change, detail] += times

    def sentences(self) -> tuple[str, ...]:
        return tuple(
            change.value[0 if times == 1 else -1].format(detail, n=f"{times:,}")
            for (change, detail), times in self._tally.items()
        )

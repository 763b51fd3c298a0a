"""Everything that an encoder may do to a request, and the sentence that tells the user."""

from collections import Counter
from enum import Enum

from playground.core.errors import Notice, NoticeKind
from playground.core.extra import Extra

_BOOKKEEPING = ("id", "type", "role", "status", "content", "output")


class Adjustment(Enum):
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
    THINKING_OFF = ("Thinking is off until the turn ends, since the turn no longer opens with its thinking.",)
    UNSIGNED = ("Tool calls that this model did not make carry a stand-in `{}`.",)
    SYSTEM_LATER = (
        "1 system message was moved to follow the user's next turn, the only place that Claude takes it.",
        "{n} system messages were each moved to follow the user's next turn, where Claude takes them.",
    )
    NO_LOGPROBS = ("Probabilities were not asked for, since {}.",)
    KEY_DROPPED = ("Left out, since it cannot be said in this API: `{}`.",)
    BLOCK_DROPPED = ("Left out, since only the protocol that it came from knows it: `{}`.",)
    MEDIA_UNREAD = ("Each {} attachment is sent as a placeholder, since this model cannot read one here.",)
    MEDIA_ROLE = ("Each {} attachment outside a user or tool message is sent as a placeholder.",)
    MEDIA_ADDRESS = ("Each {} attachment at an address that this API cannot open is sent as a placeholder.",)
    MEDIA_MOVED = ("A tool result holds only text here, so its attachments follow in a user message.",)
    SAMPLING = ("The {} was left out, since this API refuses one.",)
    SAMPLING_WHILE_REASONING = ("The {} was left out, since this model refuses one while it reasons.",)
    SAMPLING_STOPS_REASONING = (
        "The reasoning effort was set to `none`, since this model takes a temperature or top_p only then.",
    )
    TOOLS_STOP_REASONING = (
        "The reasoning effort was set to `none`, since Chat Completions takes this model's tools only then. "
        "For both, use `openai-responses:{}`.",
    )
    NO_REASONING = ("The reasoning setting was left out, since this model does not reason.",)
    EFFORT_NEAREST = ("The reasoning effort was changed to `{}`, the nearest that this model takes.",)
    EFFORT_AS_BUDGET = (
        "The reasoning effort is sent as a budget of {} tokens, since this model takes no effort.",
    )
    BUDGET_AS_EFFORT = ("The thinking budget is sent as an effort, since this model takes no such budget.",)
    BUDGET_RAISED = ("The thinking budget was raised to {}, the least that this API takes.",)
    LIMIT_ABOVE_BUDGET = ("The reply limit was raised to {}, since it must also hold the thinking budget.",)
    CHOICE_WITHOUT_TOOLS = ("The tool choice was left out, since no tools are offered.",)
    CHOICE_NOT_FORCED = ("The tool choice was changed to `auto`, since a thinking model cannot be forced.",)
    SCHEMA_CLOSED = (
        '`"additionalProperties": false` was added to the output schema, since this API requires it.',
    )
    SCHEMA_FLATTENED = (
        "The schema of `{}` was made one object, since this model refuses anyOf, oneOf and allOf at the "
        "root. The rule is now in its description.",
    )
    LIFETIME = ("The cache lifetime of {} was left out, since this model does not offer it.",)
    TOOLS_REFUSED = (
        "This request will be refused: Chat Completions takes no tools for this model. "
        "Use `openai-responses:{}`.",
    )
    SCHEMA_REFUSED = ("This request will be refused: this model takes no output schema. Choose a newer one.",)
    CHOICE_UNKNOWN = ("This request will be refused: the tool choice names `{}`, which is not offered.",)
    IMAGE_TYPE = ("This request will be refused: an image is `{}`. Convert it to PNG, JPEG, GIF or WebP.",)
    IMAGE_SIZE = ("This request will be refused: an image has a side of over {} pixels. Scale it down.",)
    LIMIT_ADDED = ("A reply limit of {} was added, since this API requires one.",)
    LIMIT_RAISED = ("The reply limit was raised to {}, the least that this API takes.",)
    STORED = ("Earlier messages are not resent: the provider adds its stored copy, and bills for it.",)


_ROUTINE = (
    Adjustment.SYSTEM_FIELD,
    Adjustment.MODEL_ROLE,
    Adjustment.RESULT_AS_USER,
    Adjustment.RESULT_AS_ITEM,
    Adjustment.ERROR_FLAG,
    Adjustment.UNSIGNED,
)
_REFUSALS = (
    Adjustment.TOOLS_REFUSED,
    Adjustment.SCHEMA_REFUSED,
    Adjustment.CHOICE_UNKNOWN,
    Adjustment.IMAGE_TYPE,
    Adjustment.IMAGE_SIZE,
)
_KINDS: dict[Adjustment, NoticeKind] = {
    **dict.fromkeys(_ROUTINE, "routine"),
    **dict.fromkeys(_REFUSALS, "refusal"),
}


class Adjustments:
    """A tally, so that 500 merges make one sentence."""

    def __init__(self) -> None:
        self._tally: Counter[tuple[Adjustment, object]] = Counter()

    def note(self, change: Adjustment, detail: object = "", times: int = 1) -> None:
        if times:
            self._tally[change, detail] += times

    def withdraw(self, change: Adjustment, detail: object) -> None:
        self._tally.pop((change, detail), None)

    def note_dropped(self, extra: Extra) -> None:
        """Names the keys of another protocol's Extra, but for those that told a model nothing."""
        for key, value in extra.values.items():
            inner = value if key == "function" and isinstance(value, dict) else {key: value}
            for name, each in inner.items():
                self.note(Adjustment.KEY_DROPPED, name[:60], times=bool(each) and name not in _BOOKKEEPING)

    def remarks(self) -> tuple[Notice, ...]:
        return tuple(
            Notice(
                change.value[0 if times == 1 else -1].format(detail, n=f"{times:,}"),
                _KINDS.get(change, "change"),
            )
            for (change, detail), times in self._tally.items()
        )

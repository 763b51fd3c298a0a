"""When the `agent` policy clears old tool output and long arguments.

Two questions are asked after every round, of the past alone, so a replay gives the same requests.

1. Has a text had its day? It is given a life in rounds: longer for what the agent wrote and for
   source code than for logs. Copying a line from it starts its life again. Later messages that
   repeat its lines shorten it, and the same call made again ends it.
2. Does clearing pay? It breaks the prompt cache, and all that follows is written again. So expired
   texts stay until resending them has cost more than that rewrite would, as one rents skis until
   the rent has reached their price.
"""

from bisect import bisect_left
from dataclasses import dataclass, replace

from playground.core.message import Message, ToolCall
from playground.memory.inputs import AssemblyInputs
from playground.memory.plan import Plan
from playground.memory.policy import Policy
from playground.memory.stand_ins import Edition, Placeholders, Twin, capped, is_source, twin_of
from playground.text.cues import COMMANDS_IN_A_ROW, ends_with_command
from playground.text.identifiers import argument_values, long_lines

OUTPUT_LIFE, SOURCE_LIFE, USUAL_TOKENS = 3, 18, 500
"""In rounds. Output that is shorter than usual lives longer, but no longer than source."""
SHORTEST_LIFE = 3
LEAST_SAVING = 0.15
PAYBACK = 1.8
"""How many rewrites' worth the rent must reach. It is over 1 because the run may end soon."""
MOST_LEFT_BEHIND = 3
"""With more expired texts too far back to clear, it waits until clearing them pays too."""
ROUNDS_AHEAD = 2
"""So much rent is counted in advance, since the rewrite grows with every round of waiting."""
BUDGET_SHARE = 0.5
"""Under a budget, how much of it may go to texts that could be cleared."""
_SHORTEST_OUTPUT = 5


def cleared(plan: Plan) -> tuple[list[tuple[int, int]], Edition]:
    """The stretches in which all that can be cleared is, and the Edition to send them in."""
    policy = plan.policy
    key = (_Clearing, policy.budget, policy.spare, policy.cap, plan.inputs.cache_prices)
    twin, edition = twin_of(
        plan.conversation, plan.last, plan.inputs, key, lambda: _Clearing(plan.inputs, policy)
    )
    assert edition.stand_ins
    known = len(edition.stand_ins.conversation)  # The twin may have read further, on another branch.
    number = bisect_left(twin.clearings, known, key=lambda clearing: clearing[0])
    if not number:
        return [], edition
    until, whole = twin.clearings[number - 1]
    starts, stops = [0, *(at + 1 for at in whole)], [*whole, until]
    return [(start, min(stop, plan.tail)) for start, stop in zip(starts, stops, strict=True)], edition


@dataclass(slots=True)
class _Text:
    """A message that could be cleared, and is not yet."""

    saving: int
    life: float
    lines: frozenset[str]
    call: tuple[str, str] | None
    """For a result, the name and arguments of its call."""
    born: int
    used: int
    repeated: int = 0
    rent: float = 0

    def is_expired(self, now: int) -> bool:
        left = 1 - self.repeated / max(1, len(self.lines))
        return now - self.born >= SHORTEST_LIFE and now - self.used >= self.life * left


class _Clearing(Twin):
    def __init__(self, inputs: AssemblyInputs, policy: Policy) -> None:
        super().__init__(inputs)
        self.clearings: list[tuple[int, tuple[int, ...]]] = []
        """The reply after which each was made, and the messages before it that were left whole."""
        self._policy, self._placeholders = policy, Placeholders()
        self._read, self._write = inputs.cache_prices
        self._round = self._commands = 0
        self._calls: dict[str, ToolCall] = {}
        self._whole: dict[int, _Text] = {}
        self._latest: dict[str, int] = {}
        """The last message to hold each long line."""
        self._cleared_tokens = [0]
        """Running tokens, with everything cleared."""

    def shorten(self, message: Message) -> tuple[Message, str]:
        placeholders = self._placeholders
        if self._is_output(message):
            call = self._call_of(message)
            if call and self._policy.spares(call.name):
                return capped(message, self._policy.cap, self.inputs.counter)
            stand_in = message.with_text(placeholders.of_text(message.text)) if message.text else message
            return self._if_worth_it(
                stand_in.without_media(), message
            ), "old output, with a list of what it held"
        placeholders.keep(message.text)
        if not message.tool_calls:
            return message, ""
        parts = tuple(
            placeholders.of_call(part)
            if isinstance(part, ToolCall) and not self._policy.spares(part.name)
            else part
            for part in message.parts
        )
        stand_in = self._if_worth_it(replace(message, parts=parts), message)
        return stand_in, "its long arguments are old, and listed in short"

    def add(self, message: Message) -> None:
        at, count, on = len(self.conversation), self.inputs.counter.message, self.inputs.is_on(message)
        super().add(message)
        shortest = count(self.conversation[at]) if on else 0
        self._cleared_tokens.append(self._cleared_tokens[-1] + shortest)
        if not on:
            return
        is_reply = message.role == "assistant"
        if is_reply:
            self._round += 1
            self._calls = {call.id: call for call in message.tool_calls}
            self._commands = self._commands + 1 if ends_with_command(message.text) else 0
        if is_reply or self._is_output(message):
            sent = capped(message, self._policy.cap, self.inputs.counter)[0]
            self._track(sent, at, count(sent) - shortest if at in self.why else 0)
        if is_reply:
            self._clear(at)

    def _is_output(self, message: Message) -> bool:
        """An agent without tool calls ends each reply with a command, and gets its output as the user's."""
        if message.role == "user":
            return self._commands >= COMMANDS_IN_A_ROW and message.text.count("\n") >= _SHORTEST_OUTPUT
        return message.role == "tool"

    def _call_of(self, message: Message) -> ToolCall | None:
        return self._calls.get(message.tool_result.call_id) if message.tool_result else None

    def _if_worth_it(self, stand_in: Message, message: Message) -> Message:
        count = self.inputs.counter.message
        return stand_in if count(stand_in) < (1 - LEAST_SAVING) * count(message) else message

    def _track(self, message: Message, at: int, saving: int) -> None:
        written = "\n".join(argument_values(call.arguments) for call in message.tool_calls)
        lines = frozenset(long_lines(written or message.text))
        call = self._call_of(message)
        asked = (call.name, call.arguments) if call else None
        for text in self._whole.values():
            if asked and text.call == asked:
                text.life = 0
            elif message.role == "assistant" and not lines.isdisjoint(text.lines):
                text.used = self._round
        for line in lines:
            if earlier := self._whole.get(self._latest.get(line, -1)):
                earlier.repeated += line in earlier.lines
            self._latest[line] = at
        if saving > 0:
            life = min(SOURCE_LIFE, OUTPUT_LIFE * max(1, USUAL_TOKENS / saving))
            life = SOURCE_LIFE if written or is_source(message.text) else life
            self._whole[at] = _Text(saving, life, lines, asked, self._round, self._round)

    def _clear(self, reply: int) -> None:
        expired = {at for at, text in self._whole.items() if text.is_expired(self._round)}
        first, rent, staying = reply, 0.0, 0
        for at, text in reversed(self._whole.items()):
            if at not in expired:
                staying += text.saving if at < reply else 0
                continue
            text.rent += self._read * text.saving
            rent += text.rent + ROUNDS_AHEAD * self._read * text.saving
            rewritten = self._cleared_tokens[reply] - self._cleared_tokens[at] + staying
            if rent >= PAYBACK * (self._write - self._read) * rewritten:
                first = at
        if sum(at < first for at in expired) > MOST_LEFT_BEHIND:
            first = reply
        going = {at for at in expired if at >= first} | self._over_budget(reply, expired)
        if going:
            self._whole = {at: text for at, text in self._whole.items() if at not in going}
            self.clearings.append((reply, tuple(at for at in self._whole if at < reply)))

    def _over_budget(self, reply: int, expired: set[int]) -> set[int]:
        """Clears down to half of the allowance, expired texts first, so that the next clearing is far off."""
        allowed = BUDGET_SHARE * (self._policy.budget or float("inf"))
        held, going = sum(text.saving for text in self._whole.values()), set[int]()
        if held > allowed:
            for at in sorted(self._whole, key=lambda at: (at not in expired, self._whole[at].used)):
                if at < reply and held > allowed / 2:
                    held -= self._whole[at].saving
                    going.add(at)
        return going

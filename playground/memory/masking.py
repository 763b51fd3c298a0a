"""The options that shorten messages and leave them in place: `cap`, `mask` and `images`."""

from bisect import bisect_left

from playground.core.counter import Counter
from playground.core.message import Message
from playground.memory.clearing import cleared
from playground.memory.inputs import AssemblyInputs
from playground.memory.plan import Plan
from playground.memory.policy import Policy
from playground.memory.stand_ins import Edition, Mix, Twin, capped, twin_of
from playground.memory.totals import within

KEPT_IN_A_TURN = 3
"""Without `keep`, so many of the current turn's results stay whole, and none of earlier turns'."""


def with_cap(plan: Plan) -> Mix:
    """How messages are sent before any masking."""
    cap, whole = plan.policy.cap, Mix([(0, Edition(plan.totals))], plan.last)
    if not cap:
        return whole
    only_cap = Policy(plan.policy.preset, cap=cap)
    return _sparing(plan, Mix([(0, _edition(plan, only_cap))], plan.last))


def with_masks(plan: Plan) -> Mix:
    policy = plan.policy
    if policy.preset.clears:
        return _sparing(plan, plan.unmasked.over(*cleared(plan)))
    if policy.mask or policy.images:
        return _sparing(plan, plan.unmasked.over([(0, _masked_until(plan))], _edition(plan, policy)))
    return plan.unmasked


def _masked_until(plan: Plan) -> int:
    policy, results = plan.policy, plan.totals.results
    older = bisect_left(results, plan.tail)
    newest = sum(each.role == "tool" and plan.inputs.is_on(each) for each in plan.conversation[plan.tail :])
    masked = older + newest - (policy.keep or KEPT_IN_A_TURN)
    if not policy.keep:
        masked = max(masked, bisect_left(results, plan.turn_start))
    masked = min(max(0, masked), older)
    masked -= masked % (policy.batch or 1)
    return results[masked] if masked < older else plan.tail


def _sparing(plan: Plan, mix: Mix) -> Mix:
    """Pins and the task are always sent as they are."""
    pins = [(span.start, span.stop) for span in within(plan.totals.pins, 0, plan.last)]
    shortened = None if plan.task is None else mix.at(plan.task).stand_ins
    if plan.task is not None and shortened and plan.task in shortened.why:
        mix = mix.over([(plan.task, plan.task + 1)], Edition(plan.totals))
    return mix.over(pins, Edition(plan.totals)) if pins else mix


def _edition(plan: Plan, policy: Policy) -> Edition:
    key = (_Masks, policy.mask, policy.images, policy.spare, policy.cap)
    return twin_of(plan.conversation, plan.last, plan.inputs, key, lambda: _Masks(plan.inputs, policy))[1]


class _Masks(Twin):
    def __init__(self, inputs: AssemblyInputs, policy: Policy) -> None:
        super().__init__(inputs)
        self._policy = policy
        self._spared: set[str] = set()
        """The ids of the latest round's calls to spared tools."""

    def shorten(self, message: Message) -> tuple[Message, str]:
        policy, result = self._policy, message.tool_result
        if message.tool_calls:
            self._spared = {call.id for call in message.tool_calls if policy.spares(call.name)}
        if result and result.call_id in self._spared:
            return capped(message, policy.cap, self.inputs.counter)
        if result and policy.mask:
            masked = message.with_text(f"[output of {len(message.text):,} characters removed]")
            return _shorter(masked, message, self.inputs.counter).without_media(), "old tool output"
        message, why = capped(message, policy.cap, self.inputs.counter)
        return (
            (message.without_media(), "an old image") if policy.images and message.media else (message, why)
        )


def _shorter(masked: Message, message: Message, counter: Counter) -> Message:
    return masked if counter.message(masked) < counter.message(message) else message

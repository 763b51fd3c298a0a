"""From a conversation and a policy to the next request, in four stages.

1. Pin: pay for what must always be sent.
2. Keep recent: keep as many of the latest turns and rounds as the policy allows, masked if it says so.
3. Summarise: let a summary and a list of facts stand in for the rest.
4. Retrieve: spend what is left on the older turns that matter now.

Nothing here calls a chat model or changes the conversation. Where a Note is missing, `next_note`
says which call would make it, and the caller decides whether to pay for it.
"""

from playground.core.context import Context
from playground.core.conversation import Conversation
from playground.memory import joining
from playground.memory.inputs import AssemblyInputs
from playground.memory.jobs import NoteJob, job_for
from playground.memory.layout import lay_out
from playground.memory.pairing import after_compaction, with_replaced
from playground.memory.plan import Plan
from playground.memory.policy import Policy
from playground.memory.stages import keep_recent, pin, retrieve, summarise


def assemble(conversation: Conversation, policy: Policy, inputs: AssemblyInputs) -> Context:
    """What to send next, and what became of each message."""
    sendable, replaced = after_compaction(conversation)
    plan = _plan(sendable, policy, inputs)
    retrieve(plan)
    context = lay_out(plan)
    return context if sendable is conversation else with_replaced(context, conversation, replaced)


def next_note(conversation: Conversation, policy: Policy, inputs: AssemblyInputs) -> NoteJob | None:
    """The next call to make before sending. Add its Note to `inputs.notes` and ask again, until None."""
    if not (policy.summarises or policy.keeps_facts):
        return None
    plan = _plan(after_compaction(conversation)[0], policy, inputs)
    # Facts come first, since their length decides how much is left to summarise.
    if "facts" in plan.due:
        return job_for("facts", plan)
    return job_for("summary", plan) if plan.due else None


def _plan(conversation: Conversation, policy: Policy, inputs: AssemblyInputs) -> Plan:
    margin = 0
    while True:
        plan = pin(conversation, policy, inputs, margin)
        keep_recent(plan)
        summarise(plan)
        if policy.budget is None or not joining.blocks(plan):
            return plan
        # Joined text can count a little more than its pieces did. If so, plan again with less.
        excess = lay_out(plan).tokens - policy.budget
        if excess <= 0 or plan.bare:
            return plan
        margin += excess

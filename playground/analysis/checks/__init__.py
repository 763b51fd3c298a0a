"""Checks that find, without calling a model, the usual reasons why a prompt fails or costs too much.

A check is a function from a Subject to Findings: one file, and one line in CHECKS.
"""

from collections.abc import Callable, Iterator, Sequence

from playground.analysis.checks.cache_breaker import cache_breaker
from playground.analysis.checks.competing import competing_instructions
from playground.analysis.checks.instruction_in_data import instruction_in_data
from playground.analysis.checks.long_system_prompt import long_system_prompt
from playground.analysis.checks.misplaced import invented_assistant_turn, repeated_prefix, rule_in_user_turn
from playground.analysis.checks.missing_reply import missing_reply
from playground.analysis.checks.role_order import provider_order, template_order
from playground.analysis.checks.secret import secret
from playground.analysis.checks.subject import Subject, reading_of
from playground.analysis.checks.tool_pairs import tool_pairs
from playground.analysis.finding import Finding
from playground.analysis.numbering import AS_LISTED, Numbering
from playground.analysis.templates import Template
from playground.core.conversation import Conversation
from playground.core.document import Document
from playground.core.message import Message
from playground.core.settings import Settings
from playground.core.setup import Setup

__all__ = ["NOTHING_FOUND", "count_findings", "find_problems", "reading_of"]

CHECKS: list[Callable[[Subject], Iterator[Finding]]] = [
    secret,
    instruction_in_data,
    tool_pairs,
    provider_order,
    template_order,
    missing_reply,
    competing_instructions,
    repeated_prefix,
    rule_in_user_turn,
    invented_assistant_turn,
    cache_breaker,
    long_system_prompt,
]
NOTHING_FOUND = (
    "No findings. The checks looked for secrets, instructions inside data, unpaired tool calls, missing "
    "replies, a refused order of roles, competing or misplaced rules, a current time in the system prompt, "
    "and a long system prompt. They report only plain cases, and do not tell whether the prompt works."
)
_DEFAULT = Setup()


def find_problems(
    conversation: Conversation,
    setup: Setup = _DEFAULT,
    documents: Sequence[Document] = (),
    *,
    template: Template | None = None,
    settings: Settings | None = None,
    numbering: Numbering = AS_LISTED,
) -> tuple[Finding, ...]:
    """In every message that is switched on, whatever the policy would cut. The gravest come first."""
    subject = Subject(conversation, setup, documents, template, settings, numbering)
    return tuple(finding for check in CHECKS for finding in check(subject))


def count_findings(
    conversation: Conversation, setup: Setup = _DEFAULT, documents: Sequence[Document] = ()
) -> int:
    """Cheap enough for every rerun, since only a new or edited message has to be read."""
    latest = conversation.derive(_Latest, _Latest)
    asked, (known, count) = (len(conversation), setup, tuple(documents)), latest.answer
    if known != asked:
        count = len(find_problems(conversation, setup, documents))
        latest.answer = asked, count
    return count


class _Latest:
    """The last count made of a conversation, since most reruns change nothing."""

    answer: tuple[object, int] = None, 0

    def add(self, message: Message) -> None:
        pass

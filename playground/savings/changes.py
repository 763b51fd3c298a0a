"""A Change to a run, with its evidence and how to make it. Those found here are not yet priced."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from decimal import Decimal
from typing import Literal, NamedTuple

from playground.analysis.assumptions import Assumptions
from playground.analysis.breakdown import Breakdown
from playground.analysis.placing import prompt_of
from playground.analysis.replay import FULL, UNALTERED, Alterations, Replay, Replayer
from playground.core.message import Message
from playground.features.traces.analysis import Analysis
from playground.features.traces.findings.history import dropped, latest_only, replies_not_appended
from playground.memory import Policy
from playground.text.secrets import mask_secrets
from playground.text.wording import counted
from playground.transcripts import Imported
from playground.transcripts.logs.builder import TranscriptBuilder
from playground.wire import takes_breakpoints

Kind = Literal[
    "history", "cache", "cache-lifetime", "move-text", "unused-tools", "policy", "model", "system-prompt"
]

_LONGEST_MOVED = 300
"""Characters. Longer text would cost more in every turn of the history than a replay allows for."""
_SENTENCE = re.compile(r"[^\n]+?(?:[.!?](?=\s)|$)", re.MULTILINE)
_FEWEST_OFFERS = 3
_FIVE_MINUTES = 300
_AGENTS = {"claude-code": "Claude Code", "codex": "Codex"}
_OWN_SETTINGS = {
    ("Claude Code", "1h"): "Set `ENABLE_PROMPT_CACHING_1H=1` for Claude Code.",
    ("Claude Code", "5m"): "Set `FORCE_PROMPT_CACHING_5M=1` for Claude Code.",
    ("Claude Code", "tools"): "Switch off their servers with `/mcp`, or name them in `--disallowedTools`.",
    ("Codex", "tools"): "List them in their server's `disabled_tools`, in Codex's `config.toml`.",
    (
        "Claude Code",
        "policy",
    ): "Claude Code has no setting for this. The nearest are `/compact` between tasks "
    "and a lower `CLAUDE_AUTOCOMPACT_PCT_OVERRIDE`, whose summaries are not priced here. This applies it "
    "as priced:",
    (
        "Codex",
        "policy",
    ): "Codex has no setting for this. The nearest are a lower `model_auto_compact_token_limit` "
    "and `tool_output_token_limit`, which are not priced here. This applies it as priced:",
}
_COMMANDS = {"Claude Code": "claude", "Codex": """sh -c 'codex -c openai_base_url="$OPENAI_BASE_URL"'"""}


@dataclass(frozen=True, slots=True)
class Change:
    kind: Kind
    description: str
    evidence: str
    how: str
    """With names in backticks."""
    code: str = ""
    altered: Alterations = UNALTERED
    name: str = ""
    """Of its policy or model."""
    saving: Decimal | None = None
    """On its own. Below zero if that costs more, and None if the price is unknown."""


def lossless_changes(replayers: Sequence[Replayer]) -> list[Change]:
    return [*_caching(replayers), *_moving(replayers), *_unused_tools(replayers)]


def policy_change(policy: Policy, evidence: str, replayers: Sequence[Replayer]) -> Change:
    agent, description = _agent(replayers), f"Use the memory policy “{policy.in_words}”."
    evidence = f"{policy.tradeoff} {evidence}"
    if policy.summarises or policy.keeps_facts:
        return Change(
            "policy",
            description,
            evidence,
            f"Pass `{policy}` to `apply_policy` in your program.",
            name=str(policy),
        )
    usual = f"Pass `{policy}` to `apply_policy`, or leave your program as it is and run:"
    how = _OWN_SETTINGS.get((agent, "policy"), usual)
    return Change(
        "policy",
        description,
        evidence,
        how,
        _through_proxy(f"--policy {shlex.quote(str(policy))}", agent),
        name=str(policy),
    )


def _caching(replayers: Sequence[Replayer]) -> Iterator[Change]:
    asking = [
        each
        for each in replayers
        if each.facts.cache and each.facts.cache.opt_in and takes_breakpoints(each.facts.model)
    ]
    # A log of usage alone may only have left out the cached tokens.
    off = [
        each
        for each in asking
        if not each.was_marked and all(call.request.body for call in each.placed.values())
    ]
    if off:
        yield Change(
            "cache",
            "Turn on the prompt cache.",
            f"{off[0].facts.model.name} caches only when it is asked to, and "
            f"{counted(sum(len(each.pauses) for each in off), 'call')} did not ask.",
            "Add `cache_control` markers to each request, or leave your program as it is and run:",
            _through_proxy("--cache-control", ""),
            Alterations(cache=True),
        )
    priced = [each for each in asking if each.facts.prices and each.facts.prices.rates.cache_write_1h]
    pauses = [pause for each in priced for pause in each.pauses.values()]
    late = sum(pause > _FIVE_MINUTES for pause in pauses)
    is_long = any(
        each.setup.cache_lifetime == "1h" or any(c.usage.cache_write_1h for c in each.recorded)
        for each in priced
    )
    if late or is_long:
        lifetime, words = ("5m", "five minutes") if is_long else ("1h", "an hour")
        own = _OWN_SETTINGS.get((_agent(replayers), lifetime))
        yield Change(
            "cache-lifetime",
            f"Keep the cache for {words}.",
            f"{late:,} of {counted(len(pauses), 'call')} came after a pause of over five minutes. A cache "
            "that lasts an hour costs more to write.",
            own or f"Set the markers' `ttl` to `{lifetime}`, or leave your program as it is and run:",
            "" if own else _through_proxy(f"--cache-lifetime {lifetime}", ""),
            Alterations(lifetime=lifetime),
        )


def _moving(replayers: Sequence[Replayer]) -> Iterator[Change]:
    lines = [
        _new_lines(each.placed[at], was)
        for each in replayers
        for at, was in each.biller.changed_prompts.items()
    ]
    if lines and all(len(each) <= _LONGEST_MOVED for each in lines) and not _agent(replayers):
        yield Change(
            "move-text",
            "Move the changing text out of the system prompt.",
            f"The prompt changed before {counted(len(lines), 'call')}, which loses the cache. It first "
            f"changed at “{mask_secrets(lines[0])}”.",
            "Add that text to each user message as you append it, and leave it there.",
            altered=Alterations(steady=True),
        )


def _new_lines(call: Breakdown, before: Breakdown) -> str:
    """Those sentences of its system prompt that the call before did not have."""
    now, was = (
        [s for message in prompt_of(each) for s in _SENTENCE.findall(message.text)] for each in (call, before)
    )
    known = set(was)
    return " ".join(each.strip() for each in now if each not in known)


def _unused_tools(replayers: Sequence[Replayer]) -> Iterator[Change]:
    offers, agent = Counter[str](), _agent(replayers)
    for each in replayers:
        offers.update(dict.fromkeys((tool.name for tool in each.inputs(()).tools), len(each.pauses)))
    said = [
        m
        for each in replayers
        for m in (*each.conversation, *(call.call.reply for call in each.recorded))
        if m
    ]
    used = {call.name for message in said for call in message.tool_calls}
    # A coding agent's own tools are not the user's to remove.
    names = [
        n
        for n, times in offers.items()
        if n not in used and times >= _FEWEST_OFFERS and (not agent or "mcp" in n)
    ]
    if names:
        listed = ", ".join(name[:40] for name in names[:5]) + (
            f" and {len(names) - 5:,} more" if names[5:] else ""
        )
        yield Change(
            "unused-tools",
            f"Drop {counted(len(names), 'unused tool')}.",
            f"Offered to {counted(max(offers[name] for name in names), 'call')} and never called: {listed}.",
            _OWN_SETTINGS.get((agent, "tools"), "Take them out of `tools`, unless other runs need them."),
            altered=Alterations(without_tools=frozenset(names)),
        )


def together(changes: Sequence[Change], base: Alterations) -> Alterations:
    for change in changes:
        base = replace(base, **{name: value for name, value in asdict(change.altered).items() if value})
    return base


def _agent(replayers: Sequence[Replayer]) -> str:
    """The coding agent that made the run, if it is one whose settings we know."""
    transcript = replayers[0].transcript
    prompt = " ".join(each.text[:300] for each in transcript.conversation[:3] if each.is_instruction)
    named = (name for name in _AGENTS.values() if f"You are {name}" in prompt)
    return _AGENTS.get(transcript.format) or next(named, "")


def _through_proxy(flags: str, agent: str) -> str:
    return f"playground record --live {flags} -- {_COMMANDS.get(agent, 'YOUR COMMAND')}"


class Mending(NamedTuple):
    change: Change
    replays: list[Replay]
    is_certain: bool
    """Calls with no session id may be unrelated, and then nothing is lost."""


def mending(baseline: Sequence[Replay]) -> Mending | None:
    """Trimming and compaction are taken to be on purpose."""
    replayers = [each.replayer for each in baseline]
    calls = sorted((call for each in replayers for call in each.recorded), key=lambda each: each.call.at)
    for number, call in enumerate(calls, 1):
        call.number = number
    analysis = Analysis(Imported("", tuple(each.transcript for each in replayers)), calls, {})
    found = (each for rule in (latest_only, replies_not_appended, dropped) for each in rule(analysis))
    if not (bug := next((each for each in found if each.rule != "history-dropped"), None)):
        return None
    hit = {calls[number - 1].conversation for number in bug.calls}
    is_certain = bug.rule != "latest-only" or any(len(e.pauses) > 1 for e in replayers if e.number in hit)
    if not is_certain:  # The first call lost nothing, so the finding does not name it.
        hit.add(max((each.number for each in replayers if each.number < min(hit)), default=0))
    faulty = [each for each in replayers if each.number in hit]
    mended = [each.replay(FULL) for each in (faulty if is_certain else [_joined(faulty)])]
    change = Change("history", "Mend the bug that loses history.", bug.message, bug.why)
    return Mending(
        change, [*mended, *(each for each in baseline if each.replayer.number not in hit)], is_certain
    )


def _joined(parts: Sequence[Replayer]) -> Replayer:
    """Calls that were each sent one message, as one conversation. Each keeps its own system prompt."""
    builder = TranscriptBuilder()
    for each in (call for part in parts for call in part.placed.values()):
        request, prompt = each.request, prompt_of(each)
        if prompt:
            builder.instruct(Message.of(prompt[0].role, "\n".join(message.text for message in prompt)))
        for message in request.messages[len(prompt) :]:
            builder.add(message)
        same = {name: getattr(request, name) for name in ("tools", "parameters", "model_name", "protocol")}
        builder.call(each.call.reply, each.call.at, model=each.call.model, **same)
    return Replayer(builder.built(None), Assumptions(cache=parts[0].was_marked), str(parts[0].facts.model))

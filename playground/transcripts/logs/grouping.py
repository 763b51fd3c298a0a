"""Puts whole requests into conversations, so that a message that is resent is one message."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from playground.core.call import Call
from playground.core.conversation import Conversation
from playground.core.message import Message
from playground.transcripts.logs.builder import Moment, TranscriptBuilder, placed
from playground.transcripts.logs.linking import Continuation, Exchange, LinkFinder
from playground.transcripts.logs.pool import Said


@dataclass(eq=False)
class _Group:
    builder: TranscriptBuilder = field(default_factory=TranscriptBuilder)
    placed: dict[Said, Message] = field(default_factory=dict)
    latest: "dict[str, _Node]" = field(default_factory=dict)
    """Each agent's latest call."""
    deepest: "_Node | None" = None


@dataclass(eq=False)
class _Node:
    exchange: Exchange
    call: Call
    group: _Group
    parent: "_Node | None"
    new_from: int
    depth: int


def group(exchanges: list[Exchange]) -> list[TranscriptBuilder]:
    if all(exchange.call.at for exchange in exchanges):
        exchanges = sorted(exchanges, key=lambda exchange: exchange.call.at)
    finder = LinkFinder()
    nodes: dict[Exchange, _Node] = {}
    sessions: dict[tuple[str, str], _Group] = {}
    replies: dict[str, Exchange] = {}
    for new in exchanges:
        link, home = _stored(new, replies) or finder.continued(new), sessions.get((new.user, new.session))
        if new.follows and new.follows in nodes and not (link and link.earlier is new.follows):
            link = _after(new.follows, new)
        if link and home in (None, nodes[link.earlier].group):
            node = _place(new, nodes[link.earlier].group, nodes[link.earlier], link.new_from)
        elif not new.is_bare and (failed := finder.retried(new)) and home in (None, nodes[failed].group):
            node = _place(new, nodes[failed].group, nodes[failed], len(new.sent))
        else:
            quoted = None if home or new.is_bare else finder.quoted(new)
            home = home or (nodes[quoted].group if quoted else _Group())
            parent = home.latest.get(new.role)
            shared = _shared(new.sent[:-1], parent.exchange.sent) if parent else 0
            node = _place(new, home, parent, shared)
        nodes[new] = node
        finder.add(new, node.parent.exchange if node.parent else None)
        if new.session:
            sessions.setdefault((new.user, new.session), node.group)
        if new.reply:
            replies |= dict.fromkeys((new.reply_id, *(c.id for c in new.reply.message.tool_calls)), new)
    groups = list(dict.fromkeys(node.group for node in nodes.values()))
    for each in groups:
        each.builder.now = Moment(messages=_transcript(each.deepest))
    return [each.builder for each in groups]


def _stored(new: Exchange, replies: dict[str, Exchange]) -> Continuation | None:
    """Where the provider keeps the history, puts it back in front of what is new: the model read it all."""
    instructions = [each for each in new.sent if each.message.is_instruction]
    rest = [each for each in new.sent if not each.message.is_instruction]
    is_only_results = (
        rest and new.call.request.body is None and all(each.message.role == "tool" for each in rest)
    )
    answer = rest[0].message.tool_result if is_only_results else None
    key = new.previous_reply_id or (answer.call_id if answer else "")
    if not key or not (earlier := replies.get(key)) or not earlier.reply:
        return None
    history = [each for each in earlier.sent if not (instructions and each.message.is_instruction)]
    new.sent = [*instructions, *history, earlier.reply, *rest]
    return Continuation(earlier, len(instructions) + len(history))


def _after(earlier: Exchange, new: Exchange) -> Continuation:
    """What is new starts at the earlier call's reply or, if a policy left that out, after any older one."""
    old = (at for at, each in enumerate(new.sent[:-1]) if each.message.role not in ("user", "tool"))
    last = max(old, default=-1)
    has_reply = last >= 0 and earlier.reply is not None and new.sent[last].key == earlier.reply.key
    return Continuation(earlier, last + (not has_reply))


def _shared(sent: list[Said], before: list[Said]) -> int:
    pairs = enumerate(zip(sent, before, strict=False))
    return next((at for at, (a, b) in pairs if a is not b), min(len(sent), len(before)))


def _place(new: Exchange, home: _Group, parent: _Node | None, new_from: int) -> _Node:
    """Makes the call, reusing the Message of everything that was sent before."""
    at, linker = new.call.at or None, home.builder.linker
    kept = _shared(new.sent[:new_from], parent.exchange.sent) if parent else 0
    messages = parent.call.request.messages.upto(kept) if parent else Conversation()
    for message in _resent(new.sent[kept:new_from], home, parent, kept, at):
        messages = messages.append(message)
    for position, said in enumerate(new.sent[new_from:], new_from):
        reply = parent.call.reply if parent and position == new_from else None
        if parent and reply and said.message.role == "assistant":
            message = reply if said is parent.exchange.reply else _as_sent_back(said.message, reply)
        elif said.message.is_instruction and position == 0 and said in home.placed:
            message = home.placed[said]
        else:
            message = placed(said.message, linker, at)
        home.placed.setdefault(said, message)
        messages = messages.append(message)
    answer = replace(placed(new.reply.message, linker, at), call_id=new.call.id) if new.reply else None
    follows, session = parent.call.id if parent else "", f"{new.user} {new.session}".strip()
    request = replace(new.call.request, messages=messages, follows=follows, session=session)
    call = replace(new.call, reply=answer, request=request)
    home.builder.calls.append(call)
    node = home.latest[new.role] = _Node(new, call, home, parent, new_from, parent.depth + 1 if parent else 0)
    if not home.deepest or node.depth >= home.deepest.depth:
        home.deepest = node
    return node


def _resent(
    sent: list[Said], home: _Group, parent: _Node | None, kept: int, at: float | None
) -> list[Message]:
    """Matched from the end, since trimming takes from the start. What has no match, the app wrote."""
    before: dict[Said, list[Message]] = defaultdict(list)
    used: set[str] = set()
    if parent and sent:
        used = {message.id for message in parent.call.request.messages}
        for said, message in zip(
            parent.exchange.sent[kept:], parent.call.request.messages[kept:], strict=True
        ):
            before[said].append(message)
    found: list[Message] = []
    for said in reversed(sent):
        if before[said]:
            message = before[said].pop()
        elif said in home.placed and home.placed[said].id not in used:
            message = home.placed[said]
        else:
            message = home.placed[said] = placed(said.message, home.builder.linker, at)
        used.add(message.id)
        found.append(message)
    return found[::-1]


def _as_sent_back(echo: Message, reply: Message) -> Message:
    """A reply as the app sent it back, perhaps without its reasoning. It is still that reply."""
    ids = iter(call.id for call in reply.tool_calls)
    parts = (replace(p, id=next(ids, "")) if p.kind == "tool_call" and not p.id else p for p in echo.parts)
    return replace(echo, parts=tuple(parts), id=reply.id, at=reply.at, call_id=reply.call_id)


def _transcript(last: _Node | None) -> Conversation:
    """The longest line of calls. A reply stands as it was sent back, which is what later calls paid for."""
    line: list[_Node] = []
    while last:
        line.append(last)
        last = last.parent
    messages: dict[str, Message] = {}
    for node in reversed(line):
        new: Iterable[Message] = node.call.request.messages[node.new_from :]
        if node.parent and node.new_from == 0:
            new = (message for message in new if not message.is_instruction)
        messages |= {message.id: message for message in (*new, node.call.reply) if message}
    return Conversation(messages.values())

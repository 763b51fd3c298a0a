"""A conversation without its deleted text: as a copy, for an export or a fork, or in the database itself.

Deleted text is whatever an earlier version of the list said and the current one does not. It lingers in
the requests that sent it, and in all that a model wrote from those. So do instructions that were withdrawn.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from playground.core.call import Call, Step, Turn
from playground.core.errors import Notice
from playground.core.message import Message
from playground.store import chunks, copies, media, schema
from playground.store.chat import FORK, title_from
from playground.store.deleted_text import MARK, DeletedText
from playground.store.export import Exported
from playground.store.schema import entries, messages, records, scoped
from playground.store.transaction import Transaction
from playground.text.personal_data import redact

ERASED = f"Deleted text was taken out of this call, and {MARK} stands where the request had it."


class Erasure:
    """Takes one conversation's deleted text out of it, and out of the copies that name it."""

    def __init__(self, source: Exported) -> None:
        self._source = replace(source, deleted=(*source.deleted, *withdrawn_instructions(source)))
        self._documents = {document.name for document in source.documents}
        passages = {each.text: each.document for turn in source.turns for each in turn.passages}
        self.has_work = bool(self._source.deleted) or not self._documents.issuperset(passages.values())
        self.after = source
        """The conversation itself. Its tokens and costs stay as they were billed."""
        if not self.has_work:
            return
        # A Note that is still valid was made from nothing but messages that are still here.
        sound = [note for note in source.notes if not note.is_stale(source.conversation)]
        kept = [text for text, document in passages.items() if document in self._documents]
        kept += [source.setup.documents.rules, *(note.text for note in sound)]
        self._text = DeletedText(self._source.deleted, source.conversation, kept)
        self._replies: set[str] = set()
        self._by_word: dict[bool, DeletedText] = {}
        for passage in passages:
            self._text.add(passage)
        self.after = _without(self._source, self._text, {note.id for note in sound})

    def from_hidden(self, one: Exported) -> Exported:
        """It comes before the records, since they may repeat a reply that this takes out."""
        text = self._text_for(one.kind)
        after = _without(one, text, set())
        for old, new in zip(one.calls, after.calls, strict=True):
            if old.reply and old.reply.text and not new.reply:
                self._replies.add(old.reply.text)
        documents = replace(one.setup.documents, rules=text.from_text(one.setup.documents.rules))
        return replace(after, title=text.from_text(one.title), setup=replace(one.setup, documents=documents))

    def from_record(self, kind: str, data: str) -> str:
        named, value = copies.unwrap(data)
        before = json.loads(value)
        after = self._text_for(kind).from_value(before, self._replies)
        return data if after == before else copies.wrap(named, json.dumps(after))

    def _text_for(self, kind: str) -> DeletedText:
        """An experiment also has the user's own writing, in which a shared word is no quotation."""
        only_codes = kind.startswith("experiment")
        if only_codes not in self._by_word:
            self._by_word[only_codes] = self._text.by_word(only_codes)
        return self._by_word[only_codes]


def without_deleted(one: Exported) -> Exported:
    return Erasure(one).after


def _without(one: Exported, text: DeletedText, sound: set[str]) -> Exported:
    """`sound` has the ids of the Notes that are known to hold nothing deleted."""
    documents = {document.name for document in one.documents}
    doubtful = {note.id: note for note in one.notes if note.id not in sound}
    made_by: dict[str, list[str]] = {}
    for note in doubtful.values():
        made_by.setdefault(note.call_id, []).append(note.id)
    dropped: set[str] = set()

    def drop_notes_of(call_id: str) -> None:
        for id in made_by.get(call_id, ()):
            dropped.add(id)
            for line in (doubtful[id].text, *doubtful[id].text.splitlines()):
                text.add(line)

    for call_id in made_by.keys() - {call.id for call in one.calls}:
        drop_notes_of(call_id)  # Made before a fork, so what it read cannot be checked.
    here, gone = ({message.digest for message in each} for each in (one.conversation, one.deleted))
    calls, roots = [], {}
    for call in one.calls:  # In order, since a summary that read deleted text is in the requests after it.
        roots[call.id] = text.from_body(one.roots[call.id], one.tree)
        has_read = roots[call.id] != one.roots[call.id]
        digest = call.reply.digest if call.reply else ""
        if has_read:
            drop_notes_of(call.id)
        calls.append(_call(call, text, has_read or digest in gone, keeps_reply=digest in here))
    marked = {call.turn_id for call, old in zip(calls, one.calls, strict=True) if call != old}
    changed = {message.id for message in one.deleted}
    is_quoted = one.title.endswith(FORK) or one.title in map(title_from, one.deleted)
    return replace(
        one,
        title=text.from_text(one.title) if is_quoted else one.title,
        notes=tuple(note for note in one.notes if note.id not in dropped),
        turns=tuple(
            _turn(turn, text, documents, turn.id in marked or turn.message_id in changed)
            for turn in one.turns
        ),
        calls=tuple(calls),
        roots=roots,
        tree=text.tree,
        deleted=(),
    )


def erase(transaction: Transaction, before: Exported, after: Exported) -> None:
    """Rewrites the conversation's rows, and forgets every version but the current one."""
    connection, scope = transaction.connection, transaction.scope
    transaction.forget_history()
    connection.execute(messages.delete().where(scoped(messages), ~messages.c.current), scope)
    if after.title != before.title:
        transaction.rename(after.title)
    if after.setup != before.setup:
        transaction.put("setup", [after.setup])
    for id in {note.id for note in before.notes} - {note.id for note in after.notes}:
        transaction.drop_note(id)
    for turn, old_turn in zip(after.turns, before.turns, strict=True):
        if turn != old_turn:
            transaction.put("turns", [turn])
    for call, old in zip(after.calls, before.calls, strict=True):
        if call != old or after.roots[call.id] != before.roots[call.id]:
            transaction.put("calls", [call])
            its_row = scoped(entries), entries.c.kind == "calls", entries.c.id == call.id
            connection.execute(entries.update().where(*its_row).values(body=after.roots[call.id]), scope)
        if old.reply and not call.reply:  # The response cache must not answer with what is gone.
            cached = records.c.kind == "response", records.c.data == json.dumps(call.id)
            connection.execute(records.delete().where(records.c.workspace == scope["w"], *cached))
    connection.execute(schema.chunks.delete().where(scoped(schema.chunks)), scope)
    chunks.save(connection, scope, after.roots.values(), after.tree)
    used = {part.sha256 for message in after.conversation for part in message.media}
    media.release(connection, scope, used | chunks.media_in(connection, scope))


def _call(call: Call, text: DeletedText, is_touched: bool, keeps_reply: bool) -> Call:
    call = replace(call, prefix_break=text.from_text(call.prefix_break), error=text.from_text(call.error))
    if not is_touched:
        return call
    # A reply or its reasoning may put what it read in other words. Only a reply that is in the list stays.
    remarks = tuple(dict.fromkeys((*call.remarks, Notice(ERASED))))
    return replace(call, reply=call.reply if keeps_reply else None, reasoning="", tokens=(), remarks=remarks)


def _turn(turn: Turn, text: DeletedText, documents: set[str], is_touched: bool) -> Turn:
    def step(old: Step) -> Step:
        """A guard quotes what it found, which may be too short to recognise."""
        return replace(old, detail="" if is_touched and old.kind == "guard" else text.from_text(old.detail))

    return replace(
        turn,
        reply=text.from_text(turn.reply),
        error=text.from_text(turn.error),
        steps=tuple(map(step, turn.steps)),
        passages=tuple(
            one if one.document in documents else replace(one, text=MARK) for one in turn.passages
        ),
    )


_FIELDS = ("system", "instructions", "systemInstruction")
_ROLES = ("system", "developer")
_HAS_SOME = re.compile(f'"(?:{"|".join(_FIELDS + _ROLES)})"'.encode())


def withdrawn_instructions(one: Exported) -> list[Message]:
    """Paragraph by paragraph, since a request joins the system prompt, the rules and later instructions."""
    if one.kind != "chat":  # The others send what their own list never held.
        return []
    sent = {part.strip() for text in _sent(one) for part in text.split("\n\n")}
    known = [each.text for each in one.conversation if each.is_instruction] + [one.setup.documents.rules]
    here = "\n\n".join(known)
    if gone := [part for part in sent if part not in here]:
        here = "\n\n".join(map(redact, known))
    return [Message.of("system", part) for part in gone if part not in here]


def _sent(one: Exported) -> Iterator[str]:
    """Only a request with a new piece that may hold instructions is read, so the work stays linear."""
    seen: set[bytes] = set()

    def has_new(digest: bytes) -> bool:
        if digest in seen:
            return False
        seen.add(digest)
        chunk = one.tree[digest]
        return bool(_HAS_SOME.search(chunk) if isinstance(chunk, bytes) else sum(map(has_new, chunk)))

    for call in one.calls:
        if call.purpose == "reply" and call.by_source.get("system") and has_new(one.roots[call.id]):
            with suppress(ValueError, RecursionError, AttributeError, TypeError):
                body = json.loads(one.body(call.id))
                listed = body.get("messages") or body.get("input") or []
                yield from _texts([body.get(name) for name in _FIELDS])
                yield from _texts([each for each in listed if each.get("role") in _ROLES])


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for each in value:
            yield from _texts(each)
    elif isinstance(value, dict):
        yield from _texts([value.get(name) for name in ("content", "parts", "text")])

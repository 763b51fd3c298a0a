"""Any sequence of changes, from two processes, leaves what plain lists say that it should."""

from dataclasses import replace

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from playground.core.conversation import Conversation
from playground.core.message import new_id
from playground.core.note import Note
from playground.core.setup import Setup
from playground.store import Scratch
from tests.store.making import body_of, call_in, texts
from tests.talk import user

WORDS = st.text("aBß%_\0\1\2 é汉", max_size=4)
WHO = st.integers(0, 1)
PLACE = st.integers(0, 7)


def test_the_store_agrees_with_plain_lists(url, connect):
    stores = connect(url), connect(url)

    class Machine(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            name = new_id()
            self.workspaces = [store.workspace(name) for store in stores]
            self.id = self.workspaces[0].create(title="T").id
            self.chats = [workspace.open(self.id) for workspace in self.workspaces]
            self.scratch = Scratch(self.workspaces[0], self.id, Conversation(), Setup())
            self.said, self.earlier, self.notes, self.calls = [], [], {}, {}

        def both(self, who):
            return self.chats[who], self.scratch

        def becomes(self, said, undoable=True):
            self.earlier += [self.said] * undoable
            self.said = said

        @rule(who=WHO, text=WORDS, undoable=st.booleans())
        def append(self, who, text, undoable):
            for chat in self.both(who):
                chat.append(user(text), undoable)
            self.becomes([*self.said, text], undoable)

        @rule(who=WHO, at=PLACE, cut=st.integers(0, 3), new=st.lists(WORDS, max_size=3))
        def splice(self, who, at, cut, new):
            for chat in self.both(who):
                chat.change(lambda old: old.splice(at, at + cut, map(user, new)))
            if new or self.said[at : at + cut]:
                self.becomes([*self.said[:at], *new, *self.said[at + cut :]])

        @precondition(lambda self: 0 < len(self.said) < 9)
        @rule(who=WHO)
        def reverse_and_repeat_the_same_object(self, who):
            for chat in self.both(who):
                chat.change(lambda old: Conversation([*old[::-1], old[0]]))
            self.becomes([*self.said[::-1], self.said[0]])

        @rule(who=WHO)
        def undo(self, who):
            for chat in self.both(who):
                chat.undo()
            self.said = self.earlier.pop() if self.earlier else self.said

        @rule(who=WHO, ids=st.lists(st.sampled_from("abc"), max_size=4), text=WORDS)
        def save_or_drop_notes(self, who, ids, text):
            for id in ids:
                dropping = id in self.notes and len(text) % 2
                for chat in self.both(who):
                    chat.drop_note(id) if dropping else chat.save_note(Note("facts", text, id=id))
                self.notes.pop(id) if dropping else self.notes.update({id: text})

        @rule(who=WHO)
        def begin(self, who):
            call = call_in(self.chats[who])
            self.workspaces[who].begin(call, body_of(self.said))
            self.calls[call.id] = call, body_of(self.said)

        @precondition(lambda self: self.calls)
        @rule(who=WHO, at=PLACE, text=WORDS)
        def end(self, who, at, text):
            call, body = list(self.calls.values())[at % len(self.calls)]
            call = replace(call, outcome="complete", reasoning=text)
            self.workspaces[who].save(call)
            self.calls[call.id] = call, body
            assert self.workspaces[1 - who].body(call.id) == body

        @rule(who=WHO, text=st.text("Abß%_\0É汉", min_size=1, max_size=2))
        def search(self, who, text):
            expected = any(text.casefold() in said.casefold() for said in self.said)
            found = [(row.id, row.messages) for row in self.workspaces[who].listing(text)]
            assert found == [(self.id, len(self.said))] * expected

        @rule()
        def look_from_the_second(self):
            self.check(self.workspaces[1].open(self.id))

        @invariant()
        def look_from_the_first(self):
            self.check(self.workspaces[0].open(self.id))

        def check(self, stored):
            assert list(stored.calls) == [call for call, _ in self.calls.values()]
            for chat in stored, self.scratch:
                assert texts(chat) == self.said
                assert chat.can_undo == bool(self.earlier)
                assert [(note.id, note.text) for note in chat.notes] == list(self.notes.items())

        def teardown(self):
            [copy] = self.workspaces[1].restore(self.workspaces[0].export(deleted_text=True))
            assert texts(copy) == self.said
            assert [copy.workspace.body(call.id) for call in copy.calls] == [
                b for _, b in self.calls.values()
            ]

    run_state_machine_as_test(Machine, settings=settings(max_examples=8, stateful_step_count=40))

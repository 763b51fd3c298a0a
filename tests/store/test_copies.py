"""A record or an unlisted conversation that names a conversation is erased and deleted with it."""

import pytest

from playground.core.document import Document
from playground.core.errors import StoreError
from playground.store import Store
from tests.engine.scenes import new_chat
from tests.store.making import body_of, pay
from tests.store.test_erasing import SECRET, everything_in, rows_in
from tests.talk import user

SAID = f"My password is {SECRET}."
COPY = Document("Probes", f"Asked: {SAID} Answer the rest.")


@pytest.fixture
def chat(workspace):
    chat = new_chat(user("Hello there."), user(SAID), workspace=workspace)
    workspace.put("probes", chat.id, COPY, of=[chat.id])
    pay(workspace.create(kind="compare", of=[chat.id]), "1", body=body_of(["Hello there.", SAID]))
    workspace.put("probes", "another", Document("Other", "Unrelated."))
    return chat


def test_copies_go_with_their_conversation_and_cannot_be_written_back(chat, workspace):
    assert workspace.get("probes", chat.id, Document) == COPY
    workspace.delete(chat.id)
    assert (workspace.keys("probes"), workspace.listing(kind=None)) == (["another"], [])
    with pytest.raises(StoreError, match="has been deleted"):
        workspace.put("probes", chat.id, COPY, of=[chat.id])
    assert SECRET not in rows_in(workspace)


def test_erasing_takes_deleted_text_from_copies_and_leaves_the_rest(chat, workspace):
    chat.change(lambda old: old.upto(1))
    assert SECRET not in everything_in(workspace.export())
    chat.erase_deleted()
    assert workspace.get("probes", chat.id, Document) == Document(
        "Probes", "Asked: [deleted] Answer the rest."
    )
    [call] = workspace.open(workspace.listing(kind="compare")[0].id).calls
    assert workspace.body(call.id) == body_of(["Hello there.", "[deleted]"])
    assert SECRET not in rows_in(workspace)


def test_erasing_reaches_a_single_word_that_a_copy_quotes(chat, workspace):
    workspace.put("probes", chat.id, Document("What is my password?", SECRET), of=[chat.id])
    chat.change(lambda old: old.upto(1))
    chat.erase_deleted()
    assert workspace.get("probes", chat.id, Document) == Document("What is my [deleted]", "[deleted]")


def test_an_imported_copy_names_the_imported_conversation(chat, workspace):
    other = Store.in_memory().workspace()
    other.restore(workspace.export())
    [row] = other.listing()
    assert other.get("probes", row.id, Document) == COPY
    other.delete(row.id)
    assert (other.keys("probes"), other.listing(kind=None)) == (["another"], [])

"""Reports and links: what they hold, and what they must not."""

import json
import time

import pytest

from playground.analysis import editing
from playground.analysis.report.links import make_link
from playground.analysis.report.masking import Masker
from playground.analysis.report.page import as_html
from playground.core.document import Document
from playground.core.errors import InputError
from playground.engine import Access, finish_turn
from playground.features.chat.report import chat_report
from playground.store import Store, links
from playground.text.secrets import MASK
from tests.cli.running import run
from tests.engine.scenes import new_chat
from tests.talk import system

KEY = "sk-proj-4fT9xQ2mLp7Zr1Vb8Nc3Hs6D"
MARKUP = '</script><img src=x onerror="alert(1)">'


def talked(*texts, **options):
    chat = new_chat(**options)
    for text in texts:
        finish_turn(chat, text, Access())
    return chat


def test_a_secret_is_masked_everywhere_even_where_nothing_says_that_it_is_one():
    chat = talked(f"Use {KEY}.", 'My password is hunter22.\n"Quoted".', "Is hunter22 any good?")
    page = as_html(chat_report(chat))
    assert "any good?" in page
    assert KEY[8:] not in page and "hunter22" not in page


def test_markup_stays_text_and_deleted_text_stays_out():
    chat = talked(MARKUP, "The door code is Zanzibar.", "Thanks.")
    chat.change(lambda now: editing.delete(now, now[2].id))
    page = as_html(chat_report(chat))
    assert "<img src=x" not in page and page.count("</script>") == 2
    assert "Zanzibar" not in page and "[deleted]" in page


def test_resent_text_is_held_once():
    chat = new_chat(system("A rule that is long. " * 500 + "Needle."))
    for number in range(30):
        finish_turn(chat, f"I have {number} cats.", Access())
    page = as_html(chat_report(chat))
    assert page.count("Needle.") == 1
    assert len(page) < sum(len(chat.workspace.body(call.id)) for call in chat.calls) / 5


@pytest.mark.parametrize(("flags", "said"), [((), "The costliest items"), (("--compare",), "Calls intact")])
def test_the_command_writes_a_page(flags, said):
    texts = [f"Order 48213 is {MARKUP}", "Noted.", f"Which order? {KEY}", "Order 48213."]
    messages = [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(texts)]
    printed = run("report", "-", *flags, stdin=json.dumps({"model": "gpt-4o", "messages": messages}))
    assert (printed.exit_code, printed.stdout[:15]) == (0, "<!doctype html>")
    assert said in printed.stdout and "48213" in printed.stdout
    assert "<img src=x" not in printed.stdout and KEY not in printed.stdout


@pytest.fixture
def shared():
    store = Store.in_memory()
    unread = [Document("salaries.txt", "Bo earns plenty.")]
    chat = talked(f"I am Ada, and my key is {KEY}", workspace=store.workspace("owner"), attached=unread)
    make_link(chat.workspace, chat_report(chat), chat.id)
    return store, chat, links.listing(chat.workspace)[0].token


def test_a_copy_has_the_masked_messages_and_nothing_else(shared):
    store, chat, token = shared
    chat.append(system("Added later."))
    copy = links.continue_from(reader := store.workspace("reader"), store, token)
    assert copy.conversation[0].text == "I am Ada, and my key is [secret removed]"
    assert (len(copy.conversation), copy.calls, links.listing(reader)) == (2, (), [])
    assert not [
        word for word in (KEY, "plenty") if word.encode() in reader.export() + links.page(store, token)
    ]
    links.revoke(reader, token)
    assert b"I am Ada" in links.page(store, token)


@pytest.mark.parametrize("end", ["revoke", "delete", "erase deleted", "erase", "expire"])
def test_a_link_ends_with_its_owners_data_and_no_import_brings_it_back(shared, end):
    store, chat, token = shared
    owner, saved = chat.workspace, chat.workspace.export()
    store.clock = lambda: time.time() + 3 * 86_400
    {
        "revoke": lambda: links.revoke(owner, token),
        "delete": lambda: owner.delete(chat.id),
        "erase deleted": chat.erase_deleted,
        "erase": owner.erase,
        "expire": lambda: store.expire(1),
    }[end]()
    owner.restore(saved)
    with pytest.raises(InputError, match="revoked"):
        links.page(store, token)


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ('{"client_secret": "mangotango"}', "mangotango"),
        ("client_secret=mangotango", "mangotango"),
        ("password: correct horse battery staple", "correct horse battery staple"),
        ("the PIN is 493817", "493817"),
        ("postgres://app:s3cr3tPw9@db.example/x", "s3cr3tPw9"),
    ],
)
def test_a_labelled_secret_is_masked_as_one_even_in_plain_words(text, secret):
    assert Masker().mask(text) == text.replace(secret, MASK)


def test_a_title_that_was_cut_within_a_key_shows_none_of_it():
    chat = new_chat()
    finish_turn(chat, f"Please deploy it now with this token of mine {KEY}", Access())
    assert KEY[:12] in chat.title
    assert KEY[:12] not in as_html(chat_report(chat))

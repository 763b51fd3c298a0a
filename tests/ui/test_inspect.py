import re
from dataclasses import replace

import httpx
import pytest

from playground.core.setup import MockSetup, Setup
from playground.engine import Access, finish_turn
from playground.store import Store
from tests.pages import html_of, open_page, rerun
from tests.talk import assistant, calls, exchanges, result, system, talk, user

TABS = ["Overview", "Templates", "Tokens", "Position", "Checks", "Debug an instruction", "Continue or answer"]
HOSTILE = '<img src="x.png"> ![a](b.png) $1 {0} "'


def seed(*messages):
    return (
        Store.default().workspace().create(talk(*messages), setup=Setup(mock=MockSetup(words_per_second=0)))
    )


def marks(page):
    return [
        re.sub("<[^>]+>", "", found) for found in re.findall("<mark>(.*?)</mark>", html_of(page), re.DOTALL)
    ]


@pytest.mark.parametrize("template", ["chatml", "mistral"])
@pytest.mark.parametrize("tab", TABS)
def test_every_tab_draws_text_as_text_even_when_the_template_refuses(tab, template):
    seed(system(f"Always say {HOSTILE}"), user(HOSTILE), calls("a"), result("a", HOSTILE), user(HOSTILE))
    choices = {"inspect_template": template, "inspect_message": 1}
    page = open_page("inspect", inspect_tab=tab, inspect_own_server=True, choices=choices)
    assert "<img" not in html_of(page)
    assert ("Mistral refused" in html_of(page)) == (template == "mistral")


def test_a_long_prompt_is_drawn_only_around_the_chosen_message():
    seed(*exchanges(*(f"Question{number}x " + "word " * 100 for number in range(200))))
    page = open_page("inspect", choices={"inspect_message": 300})
    assert len(html_of(page)) < 150_000
    assert "Question0x" not in html_of(page)
    assert sum("Question150x" in mark for mark in marks(page)) == 3


def test_a_stored_call_shows_what_was_sent_and_not_the_list_as_it_is_now():
    chat = seed(user("The first wording"))
    finish_turn(chat, None, Access())
    chat.change(lambda messages: messages.replacing(messages[0].with_text("The second wording")))
    page = open_page("inspect")
    assert "The second wording" in html_of(page)
    page = rerun(page.selectbox(f"inspect_call:{chat.id}").set_value(chat.calls[0].id))
    assert ("The first wording" in html_of(page), "second wording" in html_of(page)) == (True, False)


def load(page, source):
    page.text_input("inspect_source").set_value(source)
    return html_of(rerun(next(button for button in page.button if button.label == "Load").click()))


def test_a_folder_is_loaded_and_a_bad_template_is_not_kept(tmp_path):
    seed(user("Hi"))
    (tmp_path / "chat_template.jinja").write_text("{{ ''.__class__ }}")
    page = open_page("inspect")
    assert "Python internals" in load(page, str(tmp_path))
    assert page.selectbox("inspect_template").value == "chatml"
    (tmp_path / "chat_template.jinja").write_text("A parrot once said {{ messages[0].content }}")
    assert "A parrot once said" in load(page, str(tmp_path))


def test_a_visitor_can_read_no_folder_and_call_no_unlisted_address(tmp_path):
    seed(user("Hi"), assistant("Hello"))
    (tmp_path / "chat_template.jinja").write_text("private words of the operator")
    seen = []
    visitor = Access(may_download=False, allowed_addresses=(), transport=httpx.MockTransport(seen.append))
    page = open_page("inspect", access=visitor)
    for source in (str(tmp_path), "someone/model"):
        assert "reads no folders" in load(page, source)
    assert "only the addresses" in load(page, "http://127.0.0.1:8080/v1")
    page = open_page("inspect", access=visitor, inspect_tab="Continue or answer", inspect_own_server=True)
    page.session_state.inspect_tab = "Continue or answer"
    page = rerun(next(button for button in page.button if button.label == "Send both").click())
    assert ("only the addresses" in html_of(page), seen) == (True, [])


def test_a_list_that_ends_on_a_reply_opens_with_no_notice_and_templates_explains_it():
    seed(user("Hi"), assistant("Hello"))
    assert "cp-notice cp-" not in html_of(open_page("inspect"))
    assert "would continue that reply" in html_of(open_page("inspect", inspect_tab="Templates"))


@pytest.mark.parametrize("stored", [False, True])
def test_messages_have_their_numbers_in_chat_on_every_tab(stored):
    turns = exchanges("One", "Two", "Three")
    chat = seed(system("Be kind."), *turns, assistant("Noted."), system("Never joke."), user("Four"))
    chat.configure(replace(chat.setup, policy="window:4"))
    state = {"inspect_template": "gpt-oss"}
    if stored:
        finish_turn(chat, None, Access())
        state[f"inspect_call:{chat.id}"] = chat.calls[0].id
    page = open_page("inspect", inspect_tab="Templates", choices=state)
    assert "system text of message 8 is lost" in html_of(page)
    options = page.selectbox("inspect_message").options
    assert options[1:] == [
        "6. user: Three",
        "7. assistant: Noted.",
        "8. system: Never joke.",
        "9. user: Four",
    ]
    assert "8. system" in html_of(open_page("inspect", inspect_tab="Position", choices=state))
    assert "all of message 8." in html_of(open_page("inspect", inspect_tab="Checks", choices=state))
    debug = open_page("inspect", inspect_tab="Debug an instruction", choices=state)
    assert "Never joke. — message 8 (system)" in debug.selectbox("inspect_suspect").options


def test_a_fix_is_shown_first_and_refused_if_the_conversation_has_moved_on():
    chat = seed(user("Hello"), result("a", "The password is hunter2024"))
    page = open_page("inspect", inspect_tab="Checks")
    shown = html_of(page)
    assert "<ins>(switched off) </ins>" in shown
    assert "hunter2024" not in shown
    chat.append(assistant("From another tab"))
    before = chat.conversation
    page.session_state.inspect_tab = "Checks"
    page = rerun(next(each for each in page.button if each.label.startswith("Switch")).click())
    assert "has changed since" in html_of(page) and chat.conversation == before


def test_a_stored_request_that_cannot_be_read_is_a_notice(monkeypatch):
    chat = seed(user("Hi"))
    finish_turn(chat, None, Access())
    monkeypatch.setattr(type(chat.workspace), "body", lambda *_: b"\xff not UTF-8")
    page = open_page("inspect", choices={f"inspect_call:{chat.id}": chat.calls[0].id})
    assert "cannot be inspected" in html_of(page)

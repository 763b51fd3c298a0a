"""Faults that lie between features: a failing side feature, a stale tab, a reload, and who answers."""

from dataclasses import replace
from decimal import Decimal

import pytest

from playground.analysis.checks import find_problems
from playground.core.conversation import Conversation
from playground.core.message import Message
from playground.core.model import DEFAULT_MODEL, SMALL_MODEL
from playground.core.setup import MockSetup, Setup
from playground.engine import Access, finish_turn, start
from playground.features.experiments.experiment import Experiment, Variant
from playground.store import Store
from playground.ui.server import uploads
from tests.engine.scenes import Server
from tests.features.compare.talks import talk
from tests.pages import bound_widget, html_of, open_page, rerun, row_action
from tests.store.making import texts
from tests.talk import user
from tests.ui.test_chat import list_html, press
from tests.ui.test_chat_keeps_work import labelled
from tests.ui.test_compare import advice, on_tab, uploaded

INSTANT = MockSetup(words_per_second=0)


def stored(*messages, **setup):
    return Store.default().workspace().create(Conversation(messages), setup=Setup(mock=INSTANT, **setup))


def labels(page):
    return [button.label for button in page.button]


@pytest.mark.parametrize(
    "opening", ["From now on, use this format", "Always answer like this", "以后请用这个格式回答"]
)
@pytest.mark.parametrize("ending", [":", ":\n", ":\n\n- a\n", "：\n", ", :", " -\n"])
def test_a_rule_that_leads_into_other_lines_is_checked_and_never_cut_from_them(opening, ending):
    findings = find_problems(Conversation([user(opening + ending)]))
    assert not ending.startswith((":", "：")) or not any(finding.fix for finding in findings)


@pytest.mark.parametrize(
    "part",
    [
        "toolbar._findings",
        "toolbar.show_window",
        "watch.show_budget",
        "watch.show_totals",
        "watch.show_chart",
        "watch.show_payload",
        "view.preview",
    ],
)
def test_a_failing_part_of_chat_leaves_the_list_and_the_box(part, monkeypatch, caplog):
    def fail(*_):
        raise ZeroDivisionError("private detail")

    stored(user("Still here"))
    page = open_page("chat")
    monkeypatch.setattr(f"playground.ui.chat.{part}", fail)
    page.run()
    assert not page.exception
    assert "Still here" in list_html(page)
    assert page.chat_input
    assert "failed unexpectedly" in html_of(page)
    assert "private detail" not in html_of(page)
    assert "ZeroDivisionError" in caplog.text


def test_undo_after_sending_without_a_message_keeps_the_edit_before_it():
    chat = stored(first := user("Old"))
    chat.change(lambda messages: messages.replacing(first.with_text("Edited")))
    assert start(chat, Access(), [None]).done.wait(30)
    assert len(chat.conversation) == 2
    chat.undo()
    assert texts(chat) == ["Edited"]


def test_regenerating_an_early_reply_warns_first_and_is_one_step_of_undo():
    chat = stored()
    for text in ("One", "Two", "Three"):
        finish_turn(chat, text, Access())
    whole = texts(chat)
    page = row_action(open_page("chat"), f"regenerate:{chat.conversation[1].id}")
    assert "also removes the 4 later messages" in html_of(page)
    assert texts(chat) == whole
    press(page, "Ask the mock again")
    assert len(chat.conversation) == 2
    chat.undo()
    assert texts(chat) == whole


def test_regenerating_the_last_reply_needs_no_second_press():
    chat = stored()
    finish_turn(chat, "One", Access())
    row_action(open_page("chat"), f"regenerate:{chat.conversation[1].id}")
    assert len(chat.calls) == 2


def test_the_mock_replaces_a_paid_reply_only_when_asked_and_is_then_named():
    chat = stored()
    finish_turn(chat, "One", Server().access())
    chat.save_turn(replace(chat.turns[-1], outcome="interrupted"))
    paid = chat.conversation[-1]
    page = press(open_page("chat"), "Retry")
    assert "the mock is answering now" in html_of(page)
    assert chat.conversation[-1] == paid
    assert "written by the mock" in list_html(press(page, "Ask the mock again"))


@pytest.mark.parametrize(("verb", "flag", "wanted"), [("off", "enabled", False), ("pin", "pinned", True)])
def test_a_switch_in_a_stale_tab_does_what_it_says(verb, flag, wanted):
    chat = stored(first := user("One"))
    page = open_page("chat")
    assert f'"{verb}:{first.id}' in list_html(page)
    chat.change(lambda messages: messages.replacing(replace(first, **{flag: wanted})))
    row_action(page, f"{verb}:{first.id}")
    assert getattr(chat.conversation[0], flag) is wanted


def test_a_size_typed_for_a_window_never_becomes_a_token_budget():
    chat = stored(user("One"), policy="window:20")
    page = open_page("chat")
    chat.configure(replace(chat.setup, policy="tokens:4000"))
    rerun(bound_widget(page.number_input, "policy-size").set_value(6))
    assert chat.setup.policy == "tokens:4000"
    assert "was not saved" in html_of(page)


def test_a_prompt_typed_in_a_stale_tab_never_lands_on_another_variant():
    workspace = Store.default().workspace()
    variants = tuple(Variant(name, system=name) for name in "ABC")
    workspace.put("experiment-draft", "current", Experiment(variants=variants))
    page = open_page("experiments")
    workspace.put("experiment-draft", "current", Experiment(variants=variants[1:]))
    rerun(bound_widget(page.text_area, "variant-0-system").set_value("For A"))
    assert workspace.get("experiment-draft", "current", Experiment).variants == variants[1:]


def test_a_conversation_deleted_in_another_tab_is_not_replaced_in_silence():
    other, chat = stored(user("The other")), stored(user("Mine"))
    page = open_page("chat", chat_id=chat.id)
    chat.workspace.delete(chat.id)
    assert f"has been deleted. This is “{other.title}”" in html_of(rerun(rerun(page)))


def go_live(page):
    press(page, next(label for label in labels(page) if label.startswith("Mock: ")))
    return rerun(bound_widget(page.button_group, "live").set_value("Provider"))


def test_going_live_for_a_local_server_leaves_every_other_provider_on_the_mock():
    workspace = Store.default().workspace()
    stored(user("Hello"))
    draft = Experiment(setup=Setup("compatible:local"), variants=(Variant("A"),))
    workspace.put("experiment-draft", "current", draft)
    page = go_live(open_page("experiments"))
    assert "Real: local" in labels(rerun(page))
    chat = open_page("chat", access=page.session_state.access)
    assert "Mock: gpt\\-6\\-luna" in labels(chat)


def test_going_live_does_not_follow_an_address_that_is_changed_elsewhere():
    chat = stored(user("Hello"), model="compatible:local")
    page = go_live(open_page("chat"))
    rerun(bound_widget(page.text_input, "base-url").set_value("http://127.0.0.1:1/v1"))
    assert "Real: local" in labels(rerun(page))
    chat.workspace.save_settings(
        chat.workspace.settings().with_address("compatible", "http://127.0.0.1:2/v1")
    )
    assert "Mock: local" in labels(rerun(page))


def test_a_summary_model_at_another_provider_is_a_choice_of_its_own():
    server, setup = Server(), {"policy": "window:2,summary", "summary_model": "anthropic:claude-sonnet-5-5"}
    chat = stored(*talk(3), **setup)
    page = go_live(open_page("chat", access=replace(server.access(), live=False, live_at=frozenset())))
    turn = finish_turn(chat, "Next", page.session_state.access)
    assert "real calls to Anthropic at https://api.anthropic.com/v1 are not switched on" in turn.error
    assert not server.requests
    rerun(next(each for each in page.toggle if each.label.startswith("Also call Anthropic")).set_value(True))
    assert len(page.session_state.access.live_at) == 2


def test_connected_goes_when_the_key_changes(monkeypatch):
    monkeypatch.setattr("playground.ui.chat.model.list_models", lambda endpoint: [])
    stored(user("Hello"), model="compatible:local")
    page = press(go_live(open_page("chat")), "Test connection")
    assert "Connected" in html_of(page)
    assert "Connected" not in html_of(rerun(page.text_input("typed-key").set_value("another")))


def test_two_prices_that_arrive_together_are_both_saved():
    chat = stored(model="openai:gpt-4o")
    page = open_page("settings", **{"settings-tab": "Model prices"})
    labelled(page.text_input, "Input").set_value("7")
    labelled(page.text_input, "Output").set_value("9")
    page.session_state["settings-tab"] = "Model prices"
    rerun(page)
    rates = chat.workspace.settings().overrides["openai:gpt-4o"].rates
    assert (rates.input, rates.output) == (Decimal(7), Decimal(9))


def test_the_goal_and_the_forecast_outlast_a_reload():
    rerun(open_page("compare").number_input("compare-share").set_value(60))
    page = open_page("costs")
    page.number_input("costs-per-day").set_value(77)
    rerun(page.slider("costs-batch").set_value(50))
    assert open_page("compare").number_input("compare-share").value == 60
    again = open_page("costs")
    assert [each.value for each in again.metric] == [each.value for each in page.metric]
    assert again.number_input("costs-per-day").value == 77


def upload_probes(page, rows):
    data = f"question,evidence,conversation\n{rows}".encode()
    on_tab(page, "Probes").file_uploader[0].set_value(("p.csv", data, "text/csv"))
    return on_tab(page, "Probes")


def test_one_conversations_probes_outlast_anothers_upload_and_a_restart(monkeypatch):
    conversations = talk(3), [Message.of("user", "Bonjour."), *talk(3)[1:]]
    page = upload_probes(uploaded(*conversations), "Who?,1,1\nWhere?,2,1\n")
    assert "and 3 probes." in advice(upload_probes(page, "When?,1,2\n"))
    uploads.kept.clear()
    assert "and 3 probes." in advice(uploaded(*conversations))


def test_probes_go_with_their_conversation():
    chat = stored(*talk(3))
    upload_probes(open_page("compare", choices={"compare-source": "open"}), "Who?,1,1\n")
    assert chat.workspace.keys("probes") == [chat.id]
    chat.workspace.delete(chat.id)
    assert not chat.workspace.keys("probes")


def test_a_log_that_a_restart_took_is_not_replaced_in_silence():
    Store.default().workspace().put("choice", "traces-source", "upload")
    assert "no longer here, so this is the invented example" in html_of(open_page("traces"))


@pytest.mark.parametrize(("name", "source"), [("costs", "costs-source"), ("compare", "compare-source")])
def test_a_conversation_on_the_small_model_is_priced_as_if_hosted(name, source):
    said = [Message.of("user", "My name is Ada."), Message.of("assistant", "Noted.")]
    chat = Store.default().workspace().create(Conversation(said), setup=Setup(SMALL_MODEL))
    choice = "open" if name == "compare" else "This conversation"
    page = open_page(name, chat_id=chat.id, choices={source: choice})
    assert next(each.value for each in page.selectbox if each.label == "Model") == DEFAULT_MODEL
    assert any("costs nothing" in each.value for each in page.caption)

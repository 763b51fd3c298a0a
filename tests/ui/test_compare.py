import json
import re
from dataclasses import replace
from decimal import Decimal as D

import pytest
import streamlit as st

from playground.analysis.replay import Replayer
from playground.core.billing import Rates
from playground.core.conversation import Conversation
from playground.core.message import Message
from playground.core.settings import Override
from playground.core.setup import Setup
from playground.engine import Access
from playground.features.compare.probes import Probe, example
from playground.store import Store
from playground.text.wording import counted
from playground.ui.compare import view as shared
from tests.engine.scenes import Server
from tests.features.compare.talks import talk
from tests.pages import bound_widget, html_of, open_page, rerun, row_action

TABS = ["Policies", "What is lost", "Call by call", "Probes", "Real model"]


def on_open_conversation(messages, tab=TABS[0], setup=None, policies=(), **session):
    Store.default().workspace().create(Conversation(messages), setup=setup or Setup())
    return open_page(
        "compare",
        choices={"compare-source": "open", "compare-own-policies": list(policies)},
        **{"compare-tab": tab},
        **session,
    )


def rows_of(page):
    """The table of policies, whose rows can be clicked."""
    (block,) = (each for each in page.get("bidi_component") if each.proto.id.endswith("-compare-rows"))
    return json.loads(block.proto.json)["html"]


def on_tab(page, tab):
    page.session_state["compare-tab"] = tab
    return rerun(page)


def button(page, label):
    return next(each for each in page.button if each.label == label)


def test_it_opens_with_a_recommendation_and_no_click_replays_anything(monkeypatch):
    page = open_page("compare")
    assert re.search(r"One change would save [1-9]\d%.*<code>agent</code>", advice(page))
    assert "month" not in html_of(page)
    monkeypatch.setattr(Replayer, "replay", None)
    page.number_input(key="compare-per-day").set_value(7)
    for tab in TABS:
        shown = html_of(on_tab(page, tab))
        assert "a month at 7 conversations a day" in shown
        assert "cp-error" not in shown


@pytest.mark.parametrize("model", ["openai:gpt-4o", "compatible:unheard-of"])
@pytest.mark.parametrize("messages", [[Message.of("user", "Hi")], talk(4)], ids=["no probes", "probes"])
def test_every_tab_copes_without_probes_or_a_price(model, messages):
    page = on_open_conversation(messages, setup=Setup(model))
    assert "Write probes to say" in html_of(page)
    assert ("tokens.</p>" in advice(page)) == model.startswith("compatible")
    for tab in TABS:
        assert "cp-error" not in html_of(on_tab(page, tab))


def test_an_empty_conversation_says_what_to_do():
    assert "Send one in Chat" in html_of(on_open_conversation([]))


def test_a_typed_policy_is_replayed_and_a_wrong_one_is_explained():
    page = on_open_conversation(talk(4), policies=["window:3", "widow:3"])
    assert "</i>window:3</span>" in rows_of(page)
    assert "Did you mean window?" in html_of(page)


def test_a_request_opens_as_text():
    page = on_open_conversation([Message.of("user", "<img src=x> costs $5")], "Call by call")
    button(page, "Open a request").click()
    assert "&lt;img src=x&gt; costs $5" in html_of(on_tab(page, "Call by call"))


def test_uploaded_probes_replace_the_suggested_ones_and_bad_ones_change_nothing():
    page = on_open_conversation(talk(4), "Probes")
    assert "make retrieval look better" in html_of(page)
    page.file_uploader[0].set_value(("p.csv", b"question,evidence\nWho?,2\n", "text/csv"))
    shown = html_of(on_tab(page, "Probes"))
    assert "and 1 probe." in shown
    assert "make retrieval look better" not in shown
    page.file_uploader[0].set_value(("q.csv", b"question,evidence\nWho?,99\n", "text/csv"))
    shown = html_of(on_tab(page, "Probes"))
    assert "line 2 names message 99" in shown
    assert "and 1 probe." in shown


def test_uploaded_probes_join_the_users_own():
    page = on_open_conversation(talk(4), "Probes")
    for question in (b"Who?", b"Why?", b"Who?"):
        page.file_uploader[0].set_value(("p.csv", b"question,evidence\n" + question + b",2\n", "text/csv"))
        shown = html_of(on_tab(page, "Probes"))
    assert "and 2 probes." in shown


def test_suggested_probes_decide_nothing_until_they_are_applied():
    page = on_open_conversation(talk(25), "Probes")
    assert "These are drafts" in html_of(page)
    assert "Keep what you have" in advice(page)
    button(page, "Apply edits").click()
    assert "<code>retrieve:" in advice(on_tab(page, "Probes"))
    assert button(page, "Restore the first probes")


def test_the_real_model_is_called_only_after_the_estimate_and_a_click():
    server = Server()
    page = on_open_conversation(talk(2), "Probes", access=replace(server.access(), live=False))
    button(page, "Apply edits").click()
    on_tab(on_tab(page, "Probes"), "Real model")
    assert "The mock is answering" in html_of(page)
    page.session_state["access"] = server.access()
    assert "Estimated cost: $" in html_of(on_tab(page, "Real model"))
    assert not server.requests
    button(page, "Run on the real model").click()
    assert on_tab(page, "Real model").session_state["compare-run"][0].done.wait(60)
    shown = html_of(on_tab(page, "Real model"))
    assert f"{counted(len(server.requests), 'call')} to openai:gpt-6-luna cost" in shown
    assert "<th>Sent but answered wrongly</th><th>Never sent</th>" in shown
    assert "out of date" not in shown
    on_tab(page, "Probes").file_uploader[0].set_value(("p.csv", b"question,evidence\nWho?,2\n", "text/csv"))
    on_tab(page, "Probes")
    assert "out of date: the probes have changed" in html_of(on_tab(page, "Real model"))


@pytest.fixture
def unswept():
    shared.sweeps.clear()


def advice(page):
    return re.search('<div class="cp-advice cp-plan.*?<div class="cp-quiet">.*?</div>', html_of(page))[0]


def test_an_example_is_swept_once_and_no_visitors_probes_or_prices_reach_another(unswept, monkeypatch):
    Store.default().workspace().put("choice", "compare-source", "support")
    support = {"compare-tab": "Probes"}
    first = open_page("compare", **support)
    usual = advice(first)
    first.file_uploader[0].set_value(("p.csv", b"question,evidence\nMine?,44\n", "text/csv"))
    assert "and 1 probe." in advice(on_tab(first, "Probes"))

    workspace = Store.default().workspace()
    workspace.drop("probes", *workspace.keys("probes"))
    settings = workspace.settings()
    workspace.save_settings(replace(settings, overrides={"openai:gpt-6-luna": Override(Rates(D(90), D(90)))}))
    assert advice(open_page("compare", **support)) != usual
    workspace.save_settings(settings)

    monkeypatch.setattr(Replayer, "replay", None)
    later = open_page("compare", **support)
    assert advice(later) == usual
    assert "cp-error" not in html_of(on_tab(later, "What is lost"))
    (found,) = shared.sweeps.values()
    assert {len(each.recall.states) for each in found.outcomes} == {10}


def test_embed_is_refused_where_the_server_has_no_embedder(monkeypatch):
    monkeypatch.setattr(Access, "may_embed", False)
    monkeypatch.setattr("playground.memory.relevance.local_embedder", None)
    page = on_open_conversation(talk(4), policies=["retrieve:300,embed"])
    assert "Leave the embed option out" in html_of(page)


def test_a_policy_is_told_by_its_number_as_well_as_its_colour():
    page = on_open_conversation(talk(4), policies=["window:3", "full"])
    page.session_state["compare-tab"] = "Probes"
    button(rerun(page), "Apply edits").click()
    on_tab(page, "Probes")
    for tab in ("Policies", "Call by call"):
        assert re.search(
            r">\d</i>full</span>",
            html_of(on_tab(page, tab)) if tab != TABS[0] else rows_of(on_tab(page, tab)),
        )
        assert '"field": "number"' in page.get("vega_lite_chart")[0].proto.spec


def test_the_recommended_policy_is_in_the_table_whatever_else_is_chosen():
    page = on_open_conversation(talk(25), "Probes", policies=["window:3"])
    button(page, "Apply edits").click()
    on_tab(on_tab(page, "Probes"), "Policies")
    best = re.search("<code.*?>(.*?)</code>", advice(page))[1]
    assert f">1</i>{best}</span>" in rows_of(page)


def test_a_model_picked_here_leaves_the_open_conversation_alone():
    page = on_open_conversation(talk(4), setup=Setup("openai:gpt-4o"))
    before = advice(page)
    bound_widget(page.selectbox, "compare-model").set_value("anthropic:claude-sonnet-5-5")
    assert advice(rerun(page)) != before
    assert Store.default().workspace().open(page.session_state["chat_id"]).setup.model == "openai:gpt-4o"


def test_edited_probes_follow_their_messages_through_changes_in_chat_and_a_reload():
    page = on_open_conversation(talk(4), "Probes")
    page.file_uploader[0].set_value(("p.csv", b"question,evidence\nWho?,1\nWhich?,5\n", "text/csv"))
    on_tab(page, "Probes")
    chat = Store.default().workspace().open(page.session_state["chat_id"])
    chat.change(lambda messages: messages.splice(0, 2).append(Message.of("user", "More?")))
    reloaded = open_page("compare", choices={"compare-source": "open"})
    assert "1 probe whose evidence has been deleted" in html_of(reloaded)
    (work,) = reloaded.session_state["compare-work"].values()
    assert work.comparison.probes == (Probe("Which?", (2,)),)


def uploaded(*conversations, **keys):
    lines = (
        json.dumps({"messages": [{"role": each.role, "content": each.text} for each in messages], **keys})
        for messages in conversations
    )
    page = rerun(open_page("compare").selectbox("compare-source").set_value("upload"))
    page.file_uploader[0].set_value(("runs.jsonl", "\n".join(lines).encode(), "text/plain"))
    return rerun(page)


def test_a_whole_file_is_compared_on_its_own_model_and_outlasts_a_reload():
    uploaded(talk(3), [Message.of("user", "Bonjour."), *talk(6, 50)[3:]], model="claude-sonnet-5-5")
    page = open_page("compare")
    assert "from 16 messages" in advice(page)
    assert bound_widget(page.selectbox, "compare-model").value == "anthropic:claude-sonnet-5-5"
    for tab in TABS:
        assert "cp-error" not in html_of(on_tab(page, tab))
    page.selectbox(key="compare-number").set_value(2)
    assert "from 10 messages" in advice(rerun(page))


def test_the_conversations_that_fare_worst_are_named():
    late = [*talk(25), Message.of("user", "Which was it?"), Message.of("assistant", "It was QX7731.")]
    late[3] = Message.of("assistant", "Booked as QX7731.")
    page = uploaded([Message.of("user", "I live in Oslo."), Message.of("assistant", "Good.")], late)
    on_tab(page, "Probes").file_uploader[0].set_value(
        ("p.csv", b"question,evidence,conversation\nWhere?,1,1\n", "text/csv")
    )
    on_tab(page, "Probes")
    page.number_input(key="compare-share").set_value(0)
    assert "fare worst: 2 (1 of 1 call lacked something" in advice(rerun(page))


def test_using_a_policy_in_chat_takes_the_transcript_along_once(monkeypatch):
    monkeypatch.setattr(st, "switch_page", lambda page: None)
    page = open_page("compare")
    for _ in range(2):
        button(page, "Use this policy in Chat").click()
        rerun(page)
    workspace, transcript = Store.default().workspace(), example("agent")[0]
    chat = workspace.open(page.session_state["chat_id"])
    assert (chat.conversation, chat.setup.policy) == (transcript.conversation, "agent")
    assert [each.tool for each in chat.setup.tools.custom] == list(transcript.tools)
    assert [each.title for each in workspace.listing()].count(transcript.title) == 1


def test_any_row_gives_its_code_and_goes_to_chat(monkeypatch):
    monkeypatch.setattr(st, "switch_page", lambda page: None)
    page = on_open_conversation(talk(4), policies=["window:3"])
    row_action(page, "1", "compare-rows")
    assert all("window:3" in each.value for each in page.code) and len(page.code) == 2
    rerun(page.button("compare-row-to-chat").click())
    assert Store.default().workspace().open(page.session_state["chat_id"]).setup.policy == "window:3"


def test_a_result_without_its_call_is_warned_of():
    messages = [*talk(2), Message.of("tool", "Lost."), *talk(2)]
    assert "Message 5 is not sent" in html_of(on_open_conversation(messages))

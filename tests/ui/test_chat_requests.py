"""The Chat page shows and sets all of a request: attachments, reasoning, tool calls and Parameters."""

import base64
import io
import json
import re
from dataclasses import replace

import pytest
from PIL import Image

from playground.analysis import editing
from playground.core.billing import Usage
from playground.core.conversation import Conversation
from playground.core.errors import InputError
from playground.core.media import Media
from playground.core.message import Message, Text, ToolCall
from playground.core.setup import GuardSetup, ToolSetup
from playground.engine import Access, finish_turn, preview
from playground.features.chat.attaching import read_attachment, user_message
from playground.ui.widgets import text as text_widgets
from playground.ui.widgets.message_parts import media_html, tool_call_html
from tests.engine.scenes import Server
from tests.engine.test_interruptions import ATTACK, JUDGE
from tests.pages import html_of, open_page, rerun
from tests.ui.test_chat import list_html, press, stored
from tests.ui.test_chat_keeps_work import labelled


def png(width=64, height=48):
    Image.linear_gradient("L").resize((width, height)).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def sent_next(chat):
    return json.loads(preview(chat, Access()).encoded.body)


def test_a_message_of_only_spaces_is_not_sent():
    chat, page = stored(), open_page("chat")
    page.chat_input[0].set_value("  \n ")
    assert "The message is empty" in html_of(rerun(page))
    assert (len(chat.conversation), chat.calls) == (0, ())


@pytest.mark.parametrize(
    ("data", "reason"),
    [(b"", "is not a PNG"), (b"<svg/>", "is not a PNG"), (b"%PDF-1.7 cut", "damaged or has a password")],
)
def test_a_file_that_cannot_be_measured_is_refused_by_name(data, reason):
    with pytest.raises(InputError, match=f"shot.png .*{reason}"):
        read_attachment(data, "shot.png")


def test_attachments_are_limited_in_a_message_and_in_a_conversation():
    small, large = Media.of(png()), Media("image", data=bytes(15_000_000))
    assert user_message(" ", [small], Conversation()).parts == (small,)
    with pytest.raises(InputError, match="21 attachments and the limit is 20"):
        user_message("", [small] * 21, Conversation())
    with pytest.raises(InputError, match="45,000,000 bytes and the limit is 40,000,000"):
        user_message("", [large], Conversation([Message("user", (large, large))]))


def test_a_thumbnail_is_small_and_an_address_or_a_damaged_image_has_none():
    html = media_html(Media.of(png(3000, 2000), name="<b>.png"))
    assert ('src="data:image/webp' in html, "3,000 × 2,000" in html, "<b>" in html) == (True, True, False)
    assert len(html) < 10_000
    assert "<img" not in media_html(Media("image", address="https://example.test/a.png"))
    assert "<img" not in media_html(Media.of(png(900, 900)[:90]))


def test_edit_as_json_folds_an_image_and_keeps_it_through_an_edit():
    image = Media.of(png())
    before = Conversation([Message("user", (image, Text("Old")))])
    shown = editing.as_json(before)
    assert base64.b64encode(image.data).decode() not in shown
    (edited,) = editing.from_json(shown.replace("Old", "New"), before)
    assert (edited.text, edited.media[0].data) == ("New", image.data)


def test_reasoning_is_folded_with_its_tokens_and_cost():
    chat = stored(model="openai:gpt-4o")
    finish_turn(chat, "Hi", Server(Usage(1000, output=900, reasoning=800)).access())
    assert "<summary>Reasoning · 800 tokens · $0.008</summary>" in list_html(open_page("chat"))


def test_the_drawer_shows_the_limit_that_is_sent_and_a_typed_one_is_sent_as_it_is():
    chat = stored(Message.of("user", "Hi"), model="openai:gpt-6-luna", effort="high")
    page = press(open_page("chat"), "Mock:")
    assert labelled(page.number_input, "Reply limit").value == sent_next(chat)["max_completion_tokens"] > 1024
    labelled(page.number_input, "Reply limit").set_value(1024)
    rerun(page)
    assert sent_next(chat)["max_completion_tokens"] == 1024


@pytest.mark.parametrize("language", sorted(text_widgets._LANGUAGES))
def test_code_is_highlighted_and_stays_text(language):
    html = text_widgets.formatted(f"```{language}\n<script>x = 1</script>\n```")
    assert ('class="cp-code-' in html or language in ("diff", "php"), "<script" in html) == (True, False)


def test_code_in_an_unknown_language_is_plain():
    assert "&lt;b&gt;" in text_widgets.formatted("```nonsense\n<b>\n```")


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        ('{"code": "a\\n<b>", "n": 2}', "<dt>code</dt><dd>a\n&lt;b&gt;</dd><dt>n</dt><dd>2</dd>"),
        ('{"cut": "sho', "<dd>{&quot;cut&quot;: &quot;sho</dd>"),
        ("[1]", "<dd>[1]</dd>"),
        ('{"half": "\\ud800"}', "<dd>\ufffd</dd>"),
    ],
)
def test_tool_arguments_are_laid_out_one_to_a_row(arguments, shown):
    assert shown in tool_call_html(ToolCall("1", "run", arguments))


def test_parameters_set_in_the_drawer_reach_the_request():
    chat = stored(Message.of("user", "Hi"), model="openai:gpt-4o", tools=ToolSetup(("calculator",)))
    page = press(open_page("chat"), "Mock:")
    assert "Reasoning effort" not in [box.label for box in page.selectbox]
    for kind, label, value in [
        ("number_input", "Top p", 0.5),
        ("text_input", "Seed", str(2**60)),
        ("selectbox", "Tool choice", "required"),
        ("text_area", "Stop sequences (JSON)", '["\\n\\n"]'),
        ("text_area", "Output schema (JSON)", '{"type": "object"}'),
        ("text_area", "Other keys of the request (JSON)", '{"user": "ada"}'),
    ]:
        labelled(getattr(page, kind), label).set_value(value)
        rerun(page)
    body = sent_next(chat)
    sent = [body[key] for key in ("top_p", "seed", "tool_choice", "stop", "user")]
    assert sent == [0.5, 2**60, "required", ["\n\n"], "ada"]
    assert body["response_format"]["json_schema"]["schema"]["type"] == "object"


@pytest.mark.parametrize("typed", ['{"type": "object",}', "[1]"])
def test_a_schema_that_is_refused_stays_in_its_field(typed):
    chat, page = stored(), press(open_page("chat"), "Mock:")
    labelled(page.text_area, "Output schema (JSON)").set_value(typed)
    assert "Not in use yet" in html_of(rerun(page))
    assert (labelled(rerun(page).text_area, "Output schema (JSON)").value, chat.setup.output_schema) == (
        typed,
        "",
    )


def test_what_was_changed_to_fit_is_beside_the_payload_and_routine_packing_is_not():
    chat = stored(Message.of("system", "Be brief."), model="anthropic:claude-haiku-4-5")
    finish_turn(chat, "Hi", Access())
    assert "Changed to fit" not in html_of(open_page("chat"))
    chat.configure(replace(chat.setup, seed=7))
    finish_turn(chat, "Again", Access())
    html = html_of(open_page("chat"))
    assert ("Changed to fit (1)" in html, "<code>seed</code>" in html) == (True, True)


def test_an_effort_is_chosen_from_those_that_the_model_takes():
    chat = stored(Message.of("user", "Hi"), model="openai:gpt-6-luna")
    page = press(open_page("chat"), "Mock:")
    labelled(page.selectbox, "Reasoning effort").set_value("high")
    rerun(page)
    assert sent_next(chat)["reasoning_effort"] == "high"


def test_the_budget_bar_tells_tool_definitions_calls_and_results_apart():
    chat = stored(tools=ToolSetup(("calculator",)))
    finish_turn(chat, "What is 12 * 34?", Access())
    html = html_of(open_page("chat"))
    assert all(f"</i>tool {part} " in html for part in ("definitions", "calls", "results"))


@pytest.mark.parametrize("texts", [("One", "Two", "Three", "Four"), ("I am Ada.", *["Who am I?"] * 3)])
def test_changes_names_messages_by_their_numbers_in_the_list_even_if_they_read_alike(texts):
    chat = stored(policy="window:3")
    for text in texts:
        finish_turn(chat, text, Access())
    shown = html_of(open_page("chat", **{"payload-view": "Changes"}))
    assert re.findall(r"message (\d) \(user\)", shown) == ["3", "7"]


def test_a_turn_that_a_judge_blocked_is_not_charted_as_if_the_model_had_been_sent_it():
    chat = stored(guards=(GuardSetup("injection", "block", judge=JUDGE),))
    assert finish_turn(chat, ATTACK, Server(deltas=lambda: ["FAIL"]).access()).outcome == "blocked"
    assert [call.purpose for call in chat.calls] == ["judge"]
    assert "Nothing to chart yet." in html_of(open_page("chat"))

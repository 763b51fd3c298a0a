import json

import pytest
from playwright.sync_api import expect

from tests.chromium import choose, settle
from tests.loopback import recording_server
from tests.talk import assistant, result, said, system, talk, user

pytestmark = pytest.mark.browser


def press(page, name, role="button"):
    page.get_by_role(role, name=name).first.click()
    settle(page)


def test_a_message_is_followed_through_its_forms_and_two_templates(app, page):
    page.goto(f"{app.url}/inspect")
    press(page, "Open the example")
    choose(page, "Highlight a message", "4. system")
    for pane in (".cp-request", ".cp-prompt", ".cp-tokens"):
        expect(page.locator(f"{pane} mark", has_text="promise")).to_be_in_viewport()
    expect(page.get_by_text("Message 4 is 10 tokens for gpt-6-luna")).to_be_visible()
    expect(page.get_by_text("stand-in tokenizer")).to_be_visible()

    press(page, "Templates", "tab")
    expect(page.get_by_text("The system text of message 4 is lost")).to_be_visible()
    choose(page, "Compare with", "Mistral")
    expect(page.get_by_text("Mistral refused these messages")).to_be_visible()

    press(page, "Tokens", "tab")
    expect(page.locator(".cp-tokens .cp-split", has_text="🚲")).to_have_count(1)
    page.get_by_label("See how a name").fill("order_id")
    page.keyboard.press("Enter")
    expect(page.locator(".cp-splits .cp-token")).to_contain_text(["·order", "_id"])

    press(page, "Position", "tab")
    expect(page.get_by_text("position, not measured attention")).to_be_visible()
    expect(page.locator(".cp-rows")).to_contain_text("My name is Ada")


def test_chat_links_to_a_finding_that_opens_its_message_in_the_editor(app, page):
    chat = app.workspace().create(talk(user("My password is hunter2024"), assistant("Noted.")))
    page.goto(f"{app.url}/?c={chat.id}")
    press(page, "1 finding", "link")
    expect(page.locator(".cp-finding")).to_contain_text("My password is [secret removed]")
    press(page, "Edit message 1")
    page.get_by_role("dialog").get_by_role("textbox", name="Text").fill("I cannot log in")
    press(page, "Save")
    expect(page.get_by_text("The checks looked for secrets")).to_be_visible()
    assert chat.conversation[0].text == "I cannot log in"


def test_a_fix_can_be_undone(app, page):
    before = talk(user("Weather?"), result("a"))
    chat = app.workspace().create(before)
    page.goto(f"{app.url}/inspect?c={chat.id}&tab=Checks")
    press(page, "Switch the result off")
    assert not chat.conversation[1].enabled
    press(page, "Undo")
    expect(page.locator(".cp-finding")).to_have_count(1)
    assert chat.conversation == before


def test_an_instruction_is_debugged_in_five_steps(app, page):
    chat = app.workspace().create(talk(system("Reply in English."), user("Reply in French. What is rain?")))
    page.goto(f"{app.url}/inspect?c={chat.id}&tab=Debug an instruction")
    expect(page.locator(".cp-prompt mark")).to_have_text("Reply in English.")
    for step in ("Reply in French.", "too short for position", "It is 4 tokens", "The one change"):
        press(page, "Next:")
        expect(page.get_by_text(step).first).to_be_visible()
    page.get_by_label("New wording").fill("Reply in French.")
    page.keyboard.press("Enter")
    settle(page)
    press(page, "Send both versions")
    expect(page.locator(".cp-trial")).to_have_count(2)
    assert (len(chat.calls), len(chat.conversation)) == (0, 2)
    assert [(each.purpose, each.calls) for each in chat.workspace.spend()] == [("try", 2)]
    press(page, "Keep this change")
    expect(page.get_by_role("button", name="Undo")).to_be_visible()
    assert said(chat.conversation)[0] == ("system", "Reply in French.")


def test_a_prompt_is_sent_with_and_without_its_template(app, page):
    def respond(handler, received):
        text = "Paris." if b"im_start" in received.body else " And of Spain?"
        handler.send_response(200)
        handler.end_headers()
        handler.wfile.write(json.dumps({"choices": [{"text": text}]}).encode())

    chat = app.workspace().create(talk(user("Capital of France?")))
    with recording_server(respond) as server:
        page.goto(f"{app.url}/inspect?c={chat.id}&tab=Continue or answer")
        page.get_by_text("Use a server of your own").click()
        page.get_by_label("Server", exact=True).fill(server.url)
        page.keyboard.press("Enter")
        settle(page)
        press(page, "Send both")
        expect(page.locator(".cp-completion mark")).to_have_text(["And of Spain?", "Paris."])
    assert [json.loads(body)["prompt"] for body in server.bodies] == [
        "Capital of France?",
        "<|im_start|>user\nCapital of France?<|im_end|>\n<|im_start|>assistant\n",
    ]

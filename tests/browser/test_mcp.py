"""An MCP server that the test starts, from its command to a call in a turn."""

import os
import shlex
import signal
import sys

import pytest
from playwright.sync_api import expect

from tests.chromium import click, close_dialog, say, settle
from tests.needs import ROOT

pytestmark = pytest.mark.browser

SCRIPT = str(ROOT / "tests/tools/mcp_server.py")


def type_command(page, app, *arguments):
    page.goto(app.url)
    click(page, "Tools, documents, guards")
    page.get_by_text("Add a tool list, or connect an MCP server").click()
    page.get_by_role("tab", name="A server, to run").click()
    settle(page)
    box = page.get_by_role("textbox", name="Its command or address")
    box.fill(command := shlex.join([sys.executable, *map(str, arguments)]))
    return box, command


def start(page):
    click(page, "Connect")
    click(page, "Start the server")


def test_a_server_is_listed_priced_and_called_and_a_declined_call_is_never_run(page, app, tmp_path):
    type_command(page, app, SCRIPT, tmp_path)
    page.get_by_role("button", name="Connect", exact=True).dblclick()
    expect(page.get_by_role("dialog").get_by_test_id("stCode")).to_contain_text("mcp_server.py")
    settle(page)
    assert not (tmp_path / "pid").exists()
    click(page, "Start the server")
    expect(page.locator(".cp-tool-total")).to_contain_text("3 of your 3 tools")
    expect(page.locator(".st-key-tool-list tr").nth(1)).to_contain_text("$0.0000")
    page.get_by_role("switch", name="misbehave").click()
    expect(page.locator(".cp-tool-total")).to_contain_text("2 of your 3 tools")
    close_dialog(page)

    say(page, 'Write a note "buy milk"')
    expect(page.locator(".cp-arguments")).to_contain_text("buy milk")
    click(page, "Decline")
    expect(page.locator(".cp-tool")).to_contain_text("The user declined")
    assert not (tmp_path / "notes.txt").exists()

    say(page, 'Write a note "call Bo"')
    page.reload()
    page.get_by_role("button", name="Run it").dblclick()
    expect(page.locator(".cp-tool").last).to_contain_text("Saved note: call Bo")
    settle(page)
    assert (tmp_path / "notes.txt").read_text() == "call Bo\n"
    assert "misbehave" not in page.locator(".cp-bytes").text_content()
    click(page, "On: 2 tools")
    click(page, "Disconnect")


def test_a_secret_reaches_the_server_when_connect_is_reached_by_keyboard(page, app):
    type_command(page, app, "-c", "import os; exit('It got ' + os.environ.get('WORD', 'nothing'))")
    page.get_by_role("textbox", name="Its secrets").click()
    page.keyboard.type("WORD=plain-words-only")
    while page.evaluate("document.activeElement.innerText") != "Connect":
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog").get_by_test_id("stCode")).to_contain_text("WORD=[secret removed]")
    click(page, "Start the server")
    expect(page.get_by_role("alert")).to_contain_text("It got [secret removed]")


def test_a_failed_start_keeps_its_error_in_sight_and_its_command_in_the_box(page, app):
    box, command = type_command(page, app, "-c", "exit('No folder was given')")
    for _ in range(4):
        start(page)
        expect(page.get_by_role("alert")).to_contain_text("No folder was given")
        page.wait_for_timeout(700)
        expect(page.get_by_role("alert")).to_be_in_viewport()
        expect(page.get_by_text("The reason is further up")).to_be_visible()
        assert box.input_value() == command
    close_dialog(page)
    click(page, "1 server not connected")
    expect(page.get_by_role("alert")).to_be_in_viewport()


def test_a_server_gives_its_tools_although_the_drawer_closed_while_it_started(page, app, tmp_path):
    held = "\n".join(
        ["import os, runpy, time", f"while not os.path.exists({str(tmp_path / 'go')!r}): time.sleep(0.05)"]
    )
    (tmp_path / "slow.py").write_text(f"{held}\nrunpy.run_path({SCRIPT!r}, run_name='__main__')")
    type_command(page, app, tmp_path / "slow.py", tmp_path)
    click(page, "Connect")
    page.get_by_role("button", name="Start the server").click()
    expect(page.get_by_role("dialog")).to_contain_text("is starting")
    page.reload()
    settle(page)
    (tmp_path / "go").touch()

    def shows_the_tools():
        page.reload()
        settle(page)
        return "On: 3 tools" in page.locator(".st-key-extras-button").inner_text()

    assert any(shows_the_tools() for _ in range(15))
    click(page, "On: 3 tools")
    click(page, "Disconnect")


def test_a_call_to_a_server_that_died_says_so_and_offers_to_start_it_again(page, app, tmp_path):
    box, _ = type_command(page, app, SCRIPT, tmp_path)
    start(page)
    expect(page.locator(".cp-tool-total")).to_contain_text("3 of your 3 tools")
    expect(box).to_have_value("")
    close_dialog(page)
    os.kill(int((tmp_path / "pid").read_text()), signal.SIGKILL)

    say(page, 'Write a note "buy milk"')
    expect(page.get_by_role("textbox", name="Result of call 1")).to_have_count(0)
    expect(page.get_by_role("alert")).to_contain_text("its MCP server, notes, has stopped")
    click(page, "Start it again")
    click(page, "Run it")
    expect(page.locator(".cp-tool").last).to_contain_text("Saved note: buy milk")
    settle(page)

    os.kill(int((tmp_path / "pid").read_text()), signal.SIGKILL)
    say(page, 'Write a note "call Bo"')
    click(page, "Tell the model")
    expect(page.locator(".cp-tool").last).to_contain_text("has stopped, so this call was not run")
    assert (tmp_path / "notes.txt").read_text() == "buy milk\n"

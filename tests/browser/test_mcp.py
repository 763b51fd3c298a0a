"""An MCP server that the test starts, from its command to a call in a turn."""

import shlex
import sys

import pytest
from playwright.sync_api import expect

from tests.chromium import click, close_dialog, say, settle
from tests.needs import ROOT

pytestmark = pytest.mark.browser


def test_a_server_is_listed_priced_and_called_and_a_declined_call_is_never_run(page, app, tmp_path):
    page.goto(app.url)
    click(page, "Tools, documents, guards")
    page.get_by_text("Add a tool list, or connect an MCP server").click()
    page.get_by_role("tab", name="A server, to run").click()
    command = shlex.join([sys.executable, str(ROOT / "tests/tools/mcp_server.py"), str(tmp_path)])
    page.get_by_role("textbox", name="Its command or address").fill(command)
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
    page.get_by_text("Add a tool list, or connect an MCP server").click()
    page.get_by_role("tab", name="A server, to run").click()
    click(page, "Disconnect")

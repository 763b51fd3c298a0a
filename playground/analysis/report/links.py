"""A link to a report, with a copy of its conversation for whoever wants to continue from it."""

from dataclasses import replace

from playground.analysis.report.masking import Masker
from playground.analysis.report.page import as_html
from playground.analysis.report.report import Report
from playground.core.conversation import Conversation
from playground.core.media import Media
from playground.core.message import Attachment, Message, Part, Text, ToolCall, ToolResult
from playground.core.request import Tool
from playground.core.setup import CustomTool, DocumentSetup, Setup
from playground.store import Workspace, links


def make_link(workspace: Workspace, report: Report, chat_id: str = "", personal_data: bool = True) -> None:
    """Deleting the conversation `chat_id`, or erasing its deleted text, revokes it.

    `personal_data` is whether to mask that as well as secrets.
    """
    token, masker = links.new_token(), Masker(personal_data)
    page = as_html(report, masker, f"?continue={token}")
    conversation, setup = report.source
    messages = Conversation(_masked(message, masker) for message in conversation)
    copy = links.SharedConversation(masker.mask(report.title), messages, _shared(setup, masker))
    links.save(workspace, token, chat_id, page, copy)


def _masked(message: Message, masker: Masker) -> Message:
    def shown(part: Part) -> Part | None:
        if isinstance(part, Text):
            return Text(masker.mask(part.text))
        if isinstance(part, ToolResult):
            return replace(part, content=masker.mask(part.content), extra=None)
        if isinstance(part, ToolCall):
            return ToolCall(part.id, part.name, masker.mask(masker.mask_json(part.arguments)))
        if isinstance(part, Media):
            # The page shows only a small copy of an image, so a file's bytes are not the reader's to have.
            return Attachment(part.form, masker.mask(part.name))
        return replace(part, name=masker.mask(part.name)) if isinstance(part, Attachment) else None

    parts = tuple(filter(None, map(shown, message.parts))) or (Text(""),)
    return replace(message, parts=parts, name=masker.mask(message.name), call_id="", extra=None)


def _shared(setup: Setup, masker: Masker) -> Setup:
    """Without what the page does not show: documents, guards, prompts, and tools' fixed results."""
    offered = (each.tool for each in setup.tools.custom if each.enabled)
    tools = tuple(
        CustomTool(Tool(tool.name, masker.mask(tool.description), masker.mask_json(tool.parameters)))
        for tool in offered
    )
    return replace(
        setup,
        tools=replace(setup.tools, custom=tools),
        documents=DocumentSetup(),
        guards=(),
        summary_prompt="",
        output_schema=masker.mask_json(setup.output_schema),
        extra=None,
    )

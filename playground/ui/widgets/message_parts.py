"""Escaped HTML for the parts of a message that are not its text: attachments and tool calls."""

import json
from html import escape

import streamlit as st

from playground.core.media import Media, thumbnail_url
from playground.core.message import ToolCall, well_formed
from playground.text.wording import counted, opening

_THUMBNAIL = (320, 160)
"""Twice the size that it is drawn at, for sharp screens."""
_ARGUMENTS_SHOWN, _VALUE_CHARACTERS, _ONE_LINE = 30, 2000, 60


def media_html(media: Media, tokens: str = "") -> str:
    """A thumbnail with the file's name and size. An image at an address is never fetched."""
    source = _thumbnail(media.sha256, media.data) if media.form == "image" and media.data else ""
    icon = {"image": "image", "pdf": "picture_as_pdf"}.get(media.form, "draft")
    picture = f'<img src="{source}" alt="">' if source else f'<i aria-hidden="true">{icon}</i>'
    facts = (
        f"{media.width:,} × {media.height:,}" if media.width else "",
        counted(media.pages, "page") if media.pages else "",
        f"at {opening(media.address, 60)}, never fetched" if media.address else "",
        tokens,
    )
    return (
        f'<div class="cp-media">{picture}<div>{escape(opening(media.name or media.label, 60))}'
        f'<div class="cp-quiet">{escape(" · ".join(filter(None, facts)))}</div></div></div>'
    )


@st.cache_resource(max_entries=256, show_spinner=False)
def _thumbnail(sha256: str, _data: bytes) -> str:
    """Cached by the hash."""
    return thumbnail_url(_data, _THUMBNAIL)


def tool_call_html(call: ToolCall) -> str:
    """One argument to a row, with text as it reads. What is not a JSON object is shown as it was written."""
    try:
        arguments = json.loads(call.arguments)
        rows = [(name, _as_read(value)) for name, value in list(arguments.items())[:_ARGUMENTS_SHOWN]]
        if len(arguments) > len(rows):
            rows.append(("…", f"{len(arguments) - len(rows):,} more"))
    except (ValueError, RecursionError, AttributeError):
        rows = [("as written", call.arguments)] if call.arguments else []
    cells = "".join(f"<dt>{_clipped(name, 40)}</dt><dd>{_clipped(text)}</dd>" for name, text in rows)
    return (
        f'<div class="cp-tool-call cp-mono">→ <b>{_clipped(call.name, 200)}</b>'
        f'<dl class="cp-facts">{cells}</dl></div>'
    )


def _as_read(value: object) -> str:
    if isinstance(value, str) and value.strip():
        return value
    line = json.dumps(value, ensure_ascii=False)
    return (
        json.dumps(value, ensure_ascii=False, indent=2) if _ONE_LINE < len(line) < _VALUE_CHARACTERS else line
    )


def _clipped(text: str, most: int = _VALUE_CHARACTERS) -> str:
    rest = f"… {len(text) - most:,} more characters" if len(text) > most else ""
    return escape(well_formed(text[:most])) + rest

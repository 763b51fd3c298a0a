"""Puts users' and models' text on a page so that it stays text and fetches nothing."""

import re
from functools import cache
from html import escape
from typing import TYPE_CHECKING

from playground.text.wording import counted, opening

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

__all__ = ["counted", "formatted", "literal", "opening", "plain", "with_code"]

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
_CODE = re.compile(r"`([^`\n]{1,80})`")


def plain(text: str) -> str:
    """HTML that shows `text` exactly."""
    return f'<div class="cp-plain">{escape(text)}</div>'


def with_code(text: str) -> str:
    """HTML for a remark of ours, in which backticks set off the name of a field."""
    return _CODE.sub(r"<code>\1</code>", escape(text))


def formatted(text: str) -> str:
    """HTML for Markdown, in which raw HTML is text, images are links, and dollars are dollars."""
    return f'<div class="cp-formatted">{_markdown().render(text)}</div>'


def literal(text: str) -> str:
    """For a label or caption, which Streamlit reads as Markdown: one line that shows as it is written."""
    return _PUNCTUATION.sub(r"\\\g<0>", " ".join(text.split()))


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("js-default", {"breaks": True}).disable("image")

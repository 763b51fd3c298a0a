"""Puts users' and models' text on a page so that it stays text and fetches nothing."""

import re
from functools import cache, lru_cache
from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
_CODE = re.compile(r"`([^`\n]{1,80})`")
_LANGUAGES = frozenset(
    """bash c c# c++ console cpp csharp css diff docker dockerfile go html ini java javascript js json jsx
    kotlin lua php powershell py python r rb ruby rust scala sh shell sql swift toml ts tsx typescript xml
    yaml zsh""".split()  # noqa: SIM905
)
"""Only lexers in wide use are run on a model's text, since a rare one may take minutes over some of it."""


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

    return MarkdownIt("js-default", {"breaks": True, "highlight": _highlighted}).disable("image")


@lru_cache(maxsize=64)
def _highlighted(code: str, language: str, _attributes: str) -> str:
    """Escaped HTML, or nothing to leave the block plain."""
    if language.lower() not in _LANGUAGES:
        return ""
    from pygments import highlight
    from pygments.formatters import HtmlFormatter
    from pygments.lexers import get_lexer_by_name

    lexer = get_lexer_by_name(language.lower(), stripnl=False)
    html: str = highlight(code, lexer, HtmlFormatter(nowrap=True, classprefix="cp-code-"))
    return html


def swatch(colour: str, label: str) -> str:
    """HTML for a legend entry. A colour is never shown without its label."""
    return f'<span class="cp-key"><i style="background:{colour}"></i>{escape(label)}</span>'

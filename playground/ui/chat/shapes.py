"""The next request in each of the four protocols, side by side."""

import json
from dataclasses import replace

import streamlit as st

from playground.analysis.payloads import fold_base64
from playground.core.message import Message
from playground.core.model import PROVIDERS, Model
from playground.engine import Preview
from playground.pricing import FAVOURITES
from playground.ui.widgets.text import with_code
from playground.wire import encode

_SHAPES = {
    "openai": "Chat Completions",
    "openai-responses": "Responses",
    "anthropic": "Anthropic Messages",
    "gemini": "Gemini",
}
_CHARACTERS = 20_000


def show_shapes(preview: Preview) -> None:
    st.caption("The same messages, packaged four ways. The bodies are indented here for reading.")
    request = preview.request
    if request.messages and request.messages[-1].role == "assistant" and not request.messages[-1].tool_calls:
        # Otherwise two of the four would be repaired for ending on a reply, which a real turn never does.
        request = replace(request, messages=(*request.messages, Message.of("user", "(your next message)")))
    heads, bodies = st.columns(len(_SHAPES)), st.columns(len(_SHAPES))
    for head, column, (provider, title) in zip(heads, bodies, _SHAPES.items(), strict=True):
        encoded = encode(replace(request, model=_model_at(provider, preview.target.model)))
        changes = (
            "".join(f"<li>{with_code(change.text)}</li>" for change in encoded.changes)
            or "<li>Sent as listed.</li>"
        )
        body = fold_base64(json.dumps(json.loads(encoded.body), indent=1, ensure_ascii=False))
        head.html(f'<b>{title}</b><ul class="cp-quiet cp-moves">{changes}</ul>')
        column.code(
            body[:_CHARACTERS] + ("\n…" if len(body) > _CHARACTERS else ""),
            "json",
            wrap_lines=True,
            height=400,
        )


def _model_at(provider: str, own: Model) -> Model:
    if own.protocol == PROVIDERS[provider].protocol:
        return own
    return next(model for model in map(Model.parse, FAVOURITES) if model.provider == provider)

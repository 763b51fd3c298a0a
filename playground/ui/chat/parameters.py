"""The Parameters in the Model drawer: the three that people reach for, and the rest folded away."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from playground.core.errors import InputError
from playground.core.message import Message, check_size
from playground.core.model import Model
from playground.core.ranges import MOST_TOKENS, range_of
from playground.core.request import CACHE_LIFETIMES, EFFORTS, TOOL_MODES, Parameters
from playground.engine.inputs import with_room
from playground.families import family_of
from playground.pricing import ModelFacts
from playground.store import Chat
from playground.text.decoding import json_fault
from playground.tools import offered
from playground.ui.widgets import notices
from playground.ui.widgets.call import fitting_html
from playground.ui.widgets.choices import bound, bound_setup
from playground.wire import encode, takes_breakpoints, with_values

_DEFAULT = "Default"
_RARER = (
    "top_p",
    "seed",
    "logprobs",
    "thinking_budget",
    "stop",
    "tool_choice",
    "cache_lifetime",
    "output_schema",
)


def draw_parameters(chat: Chat, facts: ModelFacts) -> None:
    model, family = facts.model, family_of(facts.model)
    tools = offered(chat.setup, bool(chat.documents))
    setup = with_room(chat.setup, facts, tools, chat.calls)
    with st.container(horizontal=True):
        st.number_input(
            "Reply limit",
            1,
            MOST_TOKENS,
            None,
            100,
            placeholder="None",
            help="The most tokens in a reply, reasoning included. This much of the window is kept free.",
            **bound("reply-limit", setup.reply_limit, partial(_set_reply_limit, chat)),
        )
        _number(chat, "Temperature", "temperature", 0.0, 2.0, 0.1)
        if family.efforts != () or setup.effort:
            _choice(chat, "Reasoning effort", "effort", family.efforts or EFFORTS)
    if takes_breakpoints(model) and family.maker == "anthropic":
        st.toggle("Prompt cache (`cache_control`)", **bound_setup(chat, "cache_control"))
        st.caption("Claude caches only when asked. Writing costs more than plain input; reading, far less.")
    elif takes_breakpoints(model):
        about = "It caches unasked, but only these keep the hits when facts or documents join your message."
        st.toggle("Mark cache breakpoints", help=about, **bound_setup(chat, "cache_control"))
    if model.protocol == "openai-responses":
        st.toggle("Let the provider store the transcript", **bound_setup(chat, "stored_transcript"))
        st.caption("The request shrinks to the new message. The billed input does not.")
    # The label never changes, since a new one would close the expander while it is being used.
    with st.expander("More parameters"):
        _draw_rarer(chat, model, [tool.name for tool in tools])
    changes = encode(setup.request([Message.of("user", "Hello")], tools)).changes
    also = [name for name in _RARER if getattr(setup, name) != getattr(Parameters(), name)]
    also += ["other keys"] if setup.extra and setup.extra.values else []
    summary = f'<div class="cp-quiet">Also set: {", ".join(also)}.</div>' if also else ""
    if html := summary + fitting_html(changes, folded=False):
        st.html(html)


def _draw_rarer(chat: Chat, model: Model, tool_names: list[str]) -> None:
    setup = chat.setup
    with st.container(horizontal=True):
        _number(chat, "Top p", "top_p", 0.0, 1.0, 0.05)
        _number(chat, "Thinking budget", "thinking_budget", 0, MOST_TOKENS, 1024, "In tokens.")
        seed = "" if setup.seed is None else str(setup.seed)
        st.text_input("Seed", placeholder=_DEFAULT, **bound("seed", seed, partial(_set_seed, chat)))
    about = "Asks for the probability of each token of the reply, with this many alternatives."
    _number(chat, "Log probabilities", "logprobs", 0, 20, 1, about)
    with st.container(horizontal=True):
        _choice(chat, "Tool choice", "tool_choice", (*TOOL_MODES, *tool_names), unset="")
        _choice(chat, "Cache lifetime", "cache_lifetime", CACHE_LIFETIMES)
    _json_field(
        chat,
        "Stop sequences",
        '["END", "\\n\\n"]',
        json.dumps(setup.stop, ensure_ascii=False) if setup.stop else "",
        partial(_set_stop, chat),
    )
    _json_field(
        chat,
        "Output schema",
        '{"type": "object", "properties": {"city": {"type": "string"}}}',
        setup.output_schema,
        lambda text: _set(chat, output_schema=text),
    )
    _json_field(
        chat,
        "Other keys of the request",
        '{"top_k": 40}',
        setup.extra.data if setup.extra and setup.extra.values else "",
        partial(_set_extra, chat, model),
    )


def _number(
    chat: Chat, label: str, name: str, least: float, most: float, step: float, about: str | None = None
) -> None:
    st.number_input(
        label, least, most, None, step, placeholder=_DEFAULT, help=about, **bound_setup(chat, name)
    )


def _choice(chat: Chat, label: str, name: str, options: tuple[str, ...], unset: str | None = None) -> None:
    """The present value is always offered, though it may have been chosen for another model."""
    current = getattr(chat.setup, name) or _DEFAULT

    def save(choice: str) -> None:
        _set(chat, **{name: unset if choice == _DEFAULT else choice})

    st.selectbox(label, list(dict.fromkeys([_DEFAULT, *options, current])), **bound(name, current, save))


def _json_field(chat: Chat, label: str, example: str, stored: str, save: Callable[[str], None]) -> None:
    """Text that is refused stays in the field, with the reason, until it is mended."""
    refused = f"refused-{label}-{chat.id}"

    def try_to_save(text: str) -> None:
        st.session_state.pop(refused, None)
        try:
            save(_as_json(text))
        except InputError as error:
            st.session_state[refused] = (text, f"Not in use yet. {error}")

    text, why = st.session_state.get(refused, (stored, ""))
    st.text_area(f"{label} (JSON)", placeholder=example, height="content", **bound(label, text, try_to_save))
    with st.empty():
        if why:
            notices.show(why, "error")


def _as_json(text: str) -> str:
    try:
        json.loads(check_size(text).strip() or "null")
    except json.JSONDecodeError as error:
        raise InputError(f"This is not JSON: {json_fault(error)}.") from None
    except (ValueError, RecursionError):
        raise InputError("This JSON is nested too deeply, or holds too long a number.") from None
    return text.strip()


def _set(chat: Chat, **changes: Any) -> None:
    chat.configure(with_values(chat.setup, changes, Model.parse(chat.setup.model)))


def _set_reply_limit(chat: Chat, limit: int | None) -> None:
    """A limit that was typed is sent as it is, where the default one grows for a model that reasons."""
    _set(chat, reply_limit=limit, room_for_reasoning=False)


def _set_seed(chat: Chat, text: str) -> None:
    """It is typed as text, since a browser's numbers cannot hold every seed."""
    try:
        seed = int(text) if text.strip() else None
    except ValueError:
        raise InputError(f"A seed is a whole number, up to {range_of(Parameters, 'seed').high}.") from None
    _set(chat, seed=seed)


def _set_stop(chat: Chat, text: str) -> None:
    given = json.loads(text or "[]")
    stops = given if isinstance(given, list) else [given]
    if not all(isinstance(each, str) and each for each in stops):
        raise InputError('Stop sequences are a list of texts, such as ["END"].')
    _set(chat, stop=tuple(stops))


def _set_extra(chat: Chat, model: Model, text: str) -> None:
    chat.configure(with_values(replace(chat.setup, extra=None), {"extra": text}, model))

"""The forecast's controls: what a conversation looks like, how many there are, and the levers."""

from dataclasses import replace
from decimal import Decimal
from functools import partial

import streamlit as st

from playground.core.billing import MAX_PER_DAY, USUAL_PER_DAY
from playground.core.model import DEFAULT_MODEL, Model
from playground.core.settings import Settings
from playground.features.costs.forecast import (
    MAX_CALLS,
    MAX_TOKENS,
    Averages,
    Forecast,
    Levers,
    Replayed,
    Shape,
)
from playground.pricing import ModelFacts, facts_for
from playground.store import Chat
from playground.text.wording import counted, opening
from playground.transcripts import Transcript
from playground.ui.widgets.choices import recall, remember, remembered
from playground.ui.widgets.model_picker import COSTS_NOTHING, pick_model
from playground.ui.widgets.text import literal

TYPED, REPLAYED = "Typed averages", "This conversation"
POLICIES = (
    "full",
    "latest",
    "window:20",
    "tokens:4000",
    "tokens:4000,step=1000",
    "summary:4000",
    "retrieve:4000",
)


def pick_forecast(chat: Chat) -> Forecast:
    """Draws every control before anything is read, so that a mistake in one can still be put right."""
    settings = chat.workspace.settings()
    source = st.segmented_control(
        "Forecast from",
        (TYPED, REPLAYED),
        required=True,
        label_visibility="collapsed",
        width="stretch",
        **remembered("costs-source", TYPED),
    )
    model, volume = st.columns([3, 2])
    with model:
        own = Model.parse(chat.setup.model)
        facts = _pick_model("Model", "costs-model", str(own.priced_as), settings)
        if own.is_local and facts.model == own.priced_as:
            st.caption(COSTS_NOTHING)
    with volume:
        per_day = _number("Conversations a day", "per-day", USUAL_PER_DAY, 0, MAX_PER_DAY, 100)
    shape = _pick_averages() if source == TYPED else _pick_replay(chat, settings, facts)
    return Forecast(shape, facts, per_day, _pick_levers(settings))


def _pick_averages() -> Shape:
    first, second, third = st.columns(3)
    with first:
        calls = _number("Calls in each", "calls", 20, 1, MAX_CALLS, 1)
    with second:
        input_tokens = _number("Input tokens", "input", 4000, 0, MAX_TOKENS, 500)
    with third:
        output_tokens = _number("Output tokens", "output", 500, 0, MAX_TOKENS, 100)
    st.caption("Tokens are for an average call. Input includes the history that it resends.")
    st.markdown("**What if**")
    cached = _share("Input read from the prompt cache", "cached")
    return Averages(calls, input_tokens, output_tokens, cached)


def _pick_replay(chat: Chat, settings: Settings, facts: ModelFacts) -> Shape:
    shape = _replayed(chat, settings)
    st.caption(literal(f"“{opening(chat.title, 40)}”: {counted(shape.calls, 'call')} for a reply, replayed."))
    st.markdown("**What if**")
    left, right = st.columns([3, 2], vertical_alignment="bottom")
    policy = left.selectbox(
        "Memory policy",
        list(dict.fromkeys((chat.setup.policy, *POLICIES, recall("costs-policy", chat.setup.policy)))),
        accept_new_options=True,
        help="Choose one, or type your own. Compare shows what each forgets.",
        **remembered("costs-policy", chat.setup.policy),
    )
    cached = right.toggle(
        "Prompt cache",
        help="Simulated by each provider's rules, with Anthropic's cache_control on.",
        **remembered("costs-cache", chat.setup.cache_control or not (facts.cache and facts.cache.opt_in)),
    )
    return replace(shape, policy=policy or "full", prompt_cache=cached)


def _replayed(chat: Chat, settings: Settings) -> Replayed:
    conversation = chat.conversation
    version = (
        chat.id,
        conversation.digest(len(conversation)),
        [m.pinned for m in conversation],
        chat.setup,
        chat.documents,
        chat.notes,
        settings.overrides,
    )
    if st.session_state.get("costs-version") != version:
        st.session_state["costs-replayed"] = Replayed(Transcript.of_chat(chat), settings)
        st.session_state["costs-version"] = version
    shape: Replayed = st.session_state["costs-replayed"]
    return shape


def _pick_levers(settings: Settings) -> Levers:
    left, right = st.columns(2)
    with left:
        hit_rate = _share(
            "Response-cache hits", "hits", "Calls that repeat an earlier one, and cost nothing."
        )
    with right:
        batch = _share("Batch discount", "batch", "Often 50%, for work that can wait some hours.")
    routed = _share("Routed to a cheaper model", "routed", "The share of whole conversations that go to it.")
    usual = settings.routing.model if settings.routing else DEFAULT_MODEL
    cheaper = _pick_model("Cheaper model", "costs-cheaper", usual, settings) if routed else None
    return Levers(routed, cheaper, hit_rate, batch)


def _pick_model(label: str, key: str, usual: str, settings: Settings) -> ModelFacts:
    """Follows `usual` until another is picked. Picking here changes no conversation."""
    current = recall(key, usual)
    pick_model(label, key, current, partial(remember, key))
    return facts_for(Model.parse(current), settings)


def _number(label: str, key: str, usual: int, least: int, most: int, step: int) -> int:
    return int(st.number_input(label, least, most, step=step, **remembered(f"costs-{key}", usual)))


def _share(label: str, key: str, about: str | None = None) -> Decimal:
    percent = st.slider(label, 0, 100, format="%d%%", help=about, **remembered(f"costs-{key}", 0))
    return Decimal(percent) / 100

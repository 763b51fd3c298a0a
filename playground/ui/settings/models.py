"""One model's prices, window and prompt-cache rules: where each comes from, and the user's own."""

from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from functools import partial
from typing import Any

import streamlit as st

from playground.core.billing import CacheRules, Rates
from playground.core.errors import InputError
from playground.core.model import Model
from playground.core.ranges import MOST_TOKENS
from playground.core.settings import Override
from playground.families import table
from playground.pricing import ModelFacts, facts_for, price_data, update_prices
from playground.store import Workspace
from playground.ui import state
from playground.ui.settings.fields import count_field, dollars_field
from playground.ui.widgets import notices
from playground.ui.widgets.choices import bound
from playground.ui.widgets.model_picker import pick_model
from playground.ui.widgets.text import literal

_RATES = {"input": "Input", "output": "Output", "cached": "Cached input", "cache_write": "Cache write"}
_RULES = {
    "minimum": ("Shortest prefix (tokens)", (0, MOST_TOKENS)),
    "block": ("Block (tokens)", (1, MOST_TOKENS)),
    "lifetime": ("Lifetime (seconds)", (1, 31 * 86_400)),
}
_SWITCHES = {"opt_in": "Only when the request asks", "bills_writes": "Writes are billed"}


def show_model_facts(workspace: Workspace, usual: str) -> None:
    name = st.session_state.get("facts-of", usual)
    model, settings = Model.parse(name), workspace.settings()
    own, facts = settings.overrides.get(str(model), Override()), facts_for(model, settings)
    save = partial(_override, workspace, model)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        pick_model("Model", "facts-model", name, partial(st.session_state.__setitem__, "facts-of"))
        if own != Override():
            forget = partial(save, rates=None, window=None, cache=None)
            st.button("Reset this model", icon=":material/restart_alt:", on_click=notices.show_errors(forget))
    # Always drawn: were the fields below to change their place, the one being typed in would be rebuilt.
    with st.container():
        if settings.overrides:
            st.caption(literal(f"You have changed: {', '.join(settings.overrides)}."))
        if state.access(name).borrows(model):
            notices.show("Calls on this server's key use the operator's figures, not yours.")
    left, right = st.columns(2, gap="large")
    with left:
        _show_prices(workspace, facts, save)
        st.markdown("#### Window")
        limits = (1, MOST_TOKENS)
        count_field(
            "Window (tokens)", "window", facts.window, lambda new: save(window=new), limits, "Unknown"
        )
        source = "your own figure" if own.window else "genai-prices"
        st.caption(f"Source: {source}." if facts.window else "Until it is known, no overflow is foreseen.")
    with right:
        _show_cache(workspace, facts, own.cache is not None, save)
    _show_price_list()


def _show_price_list() -> None:
    """A shared server's list sets every visitor's caps, so only its operator updates it."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(literal(price_data().age(table.today())), width="content")
        if not state.visit().hosting.shared:
            st.button(
                "Update prices",
                icon=":material/download:",
                help="Downloads the newest list from genai-prices.pydantic.dev.",
                on_click=notices.show_errors(update_prices),
            )


def _show_prices(workspace: Workspace, facts: ModelFacts, save: Callable[..., None]) -> None:
    st.markdown("#### Prices per million tokens")
    prices, draft_key = facts.prices, f"prices-draft-{facts.model}"

    def typed(now: ModelFacts) -> dict[str, Decimal | None]:
        """An unknown price needs two figures before it can be saved: the first must not make the other $0."""
        if now.prices:
            return {name: getattr(now.prices.rates, name) for name in _RATES}
        return dict(st.session_state.get(draft_key, {}))

    def change(name: str, amount: Decimal | None) -> None:
        rates: dict[str, Any] = {**typed(facts_for(facts.model, workspace.settings())), name: amount}
        if rates.get("input") is not None and rates.get("output") is not None:
            save(rates=Rates(**rates))
            st.session_state.pop(draft_key, None)
        elif prices:
            raise InputError(f"{_RATES[name]} needs a price. To drop your own, press Reset this model.")
        else:
            st.session_state[draft_key] = rates

    for column, (name, label) in zip(st.columns(4), _RATES.items(), strict=True):
        with column:
            blank = "As input" if name.startswith("cache") else "Unknown"
            dollars_field(label, f"price-{name}", typed(facts).get(name), partial(change, name), blank)
    if prices is None:
        st.caption("Unknown. Enter input and output, to see costs and to call it under a cap.")
        return
    tiers = "".join(
        f" Other prices hold above {tier.above:,} input tokens; yours would replace those too."
        for tier in prices.tiers[:1]
    )
    st.caption(literal(f"Source: {prices.source}.{tiers} Past calls keep the prices they were billed at."))


def _show_cache(workspace: Workspace, facts: ModelFacts, is_own: bool, save: Callable[..., None]) -> None:
    st.markdown("#### Prompt cache")
    if (rules := facts.cache) is None:
        st.caption("No prompt cache is known for this model, so none is simulated.")
        st.button("Describe one", on_click=notices.show_errors(partial(save, cache=CacheRules(1024))))
        return

    def change(name: str, value: object) -> None:
        if value is None:
            raise InputError(f"{_RULES[name][0]} needs a number. To drop your own, press Reset this model.")
        latest = facts_for(facts.model, workspace.settings()).cache or rules
        save(cache=replace(latest, **{name: value}))  # type: ignore[arg-type]

    for column, (name, (label, limits)) in zip(st.columns(3), _RULES.items(), strict=True):
        with column:
            count_field(label, f"cache-{name}", getattr(rules, name), partial(change, name), limits)
    for name, label in _SWITCHES.items():
        st.toggle(label, **bound(f"cache-{name}", getattr(rules, name), partial(change, name)))
    source = "your own rules" if is_own else "built-in rules for this provider"
    st.caption(f"Source: {source}. They drive the mock, Compare and forecasts; real calls report their own.")


def _override(workspace: Workspace, model: Model, **changes: object) -> None:
    settings = workspace.settings()
    own = replace(settings.overrides.get(str(model), Override()), **changes)  # type: ignore[arg-type]
    overrides = {**settings.overrides, str(model): own}
    kept = {name: override for name, override in overrides.items() if override != Override()}
    workspace.save_settings(replace(settings, overrides=kept))

"""The Model drawer: whether the mock, the small model or a provider answers, and how to reach it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import get_args

import streamlit as st

from playground.core.model import DEFAULT_MODEL, PROVIDERS, SMALL_BASE_MODEL, SMALL_MODEL, Model
from playground.core.settings import Override
from playground.core.setup import MockFault
from playground.engine import Target
from playground.local.files import BUILT_IN
from playground.store import Chat
from playground.text.wording import counted
from playground.ui import state
from playground.ui.chat.parameters import draw_parameters
from playground.ui.widgets import notices
from playground.ui.widgets.call import describe_prices
from playground.ui.widgets.choices import bound, bound_setup
from playground.ui.widgets.model_picker import is_offered, make_ready, pick_model
from playground.ui.widgets.notices import show_errors
from playground.ui.widgets.text import literal
from playground.wire import ServedModel, list_models

_MOCK, _SMALL, _PROVIDER = "Mock", "Small model", "Provider"
_ALTERNATIVES = 5
_FAULTS: dict[MockFault, str] = {
    "none": "None",
    "key": "Wrong key",
    "rate": "Rate limit, then success",
    "server": "Server error",
    "timeout": "Timeout",
    "cut": "Stream cut short",
    "stream-error": "Error inside the stream",
    "no-usage": "No usage reported",
    "truncate": "Prompt silently truncated",
}


def draw_model(chat: Chat, with_parameters: bool = True) -> None:
    access, model = state.chosen_access(chat.setup.model), Model.parse(chat.setup.model)
    who = _MOCK if not access.live else _SMALL if model.is_local else _PROVIDER
    st.segmented_control(
        "Answered by",
        (_MOCK, _SMALL, _PROVIDER) if is_offered() or who == _SMALL else (_MOCK, _PROVIDER),
        required=True,
        **bound("live", who, partial(_set_who, chat)),
    )
    target = access.target(model, chat.workspace.settings())
    if who == _SMALL:
        if not _draw_small_model(chat, model):
            return
    else:
        pick_model("Model", "model", chat.setup.model, partial(_set_model, chat))
        window = f"{target.facts.window:,} tokens" if target.facts.window else "unknown"
        st.caption(literal(f"Window: {window}. Prices: {describe_prices(target.facts.prices)}."))
    if who == _PROVIDER:
        _draw_connection(chat, target)
    if access.live:
        _draw_other_servers(chat, target)
    else:
        st.caption("The mock reads this model's payload and answers from it. No provider is called.")
    if with_parameters:
        draw_parameters(chat, target.facts)
    if with_parameters and not access.live:
        _draw_mock_options(chat)


def _draw_small_model(chat: Chat, model: Model) -> bool:
    """Returns whether it is ready."""
    takes_files = state.access().local_models == "any"
    st.selectbox(
        "Model",
        list(dict.fromkeys((SMALL_MODEL, SMALL_BASE_MODEL, str(model)))),
        accept_new_options=takes_files,
        help="For a better model, enter the path of any GGUF file." if takes_files else None,
        **bound("small-model", str(model), partial(_use_local, chat)),
    )
    where = "this computer" if takes_files else "this server"
    about = {
        SMALL_MODEL: " It is very small, so it is weak on facts and cannot call tools.",
        SMALL_BASE_MODEL: " It was never trained to chat, so it only continues your text.",
    }
    st.caption(f"A real model that runs on {where}, with no key and at no cost.{about.get(str(model), '')}")
    return make_ready(model)


def _set_who(chat: Chat, who: str) -> None:
    if who == _SMALL:
        _use_local(chat, SMALL_MODEL)
        return
    if Model.parse(chat.setup.model).is_local:
        _set_model(chat, st.session_state.get("hosted-model", DEFAULT_MODEL))
    if who == _PROVIDER:
        state.set_live(chat.setup.model, True)
    else:
        state.use_the_mock()


def _use_local(chat: Chat, typed: str | None) -> None:
    name = (typed or SMALL_MODEL).strip().removeprefix("local:").strip("\"' ")
    model = Model.parse(f"local:{name}")
    if model.name not in BUILT_IN:  # A file that does not load leaves the choice as it was.
        state.access().process(model)
    _set_model(chat, str(model))
    state.set_live(str(model), True)


def _set_model(chat: Chat, model: str) -> None:
    """Probabilities come with a local model, where they cost nothing, and leave with it."""
    setup = chat.setup
    was_local, is_local = Model.parse(setup.model).is_local, Model.parse(model).is_local
    if is_local != was_local:
        setup = replace(setup, logprobs=(setup.logprobs or _ALTERNATIVES) if is_local else None)
    if is_local and not was_local:
        st.session_state["hosted-model"] = setup.model
    chat.configure(replace(setup, model=model))


def _draw_other_servers(chat: Chat, target: Target) -> None:
    """A summary, a judge, routing or embeddings may be served elsewhere, and each server is a choice."""
    setup, settings = chat.setup, chat.workspace.settings()
    models = [setup.summary_model, *(guard.judge for guard in setup.guards), settings.embedding_model]
    if settings.routing:
        models.append(settings.routing.model)
    for server, model in {state.server_of(each): each for each in models if each}.items():
        if server != target.server:
            st.toggle(
                literal(f"Also call {server}, for {Model.parse(model).name}"),
                **bound(f"live-at-{server}", state.chosen_access(model).live, partial(state.set_live, model)),
            )


def _draw_connection(chat: Chat, target: Target) -> None:
    access, provider = state.chosen_access(chat.setup.model), PROVIDERS[target.model.provider]
    if lent := access.borrows(target.model):
        st.caption(literal(f"This server lends its key for {', '.join(lent.models)}. Or use your own."))
    else:
        st.text_input(
            "Base URL", **bound("base-url", target.base_url, partial(_save_address, chat, target.model))
        )
    has_key = bool(access.keys.get(provider.name))
    st.text_input(
        "API key",
        type="password",
        key="typed-key",
        autocomplete="off",
        placeholder="A key is set"
        if has_key
        else "Paste a key"
        if provider.needs_key
        else "Usually not needed",
        help="Kept in memory for this visit, never stored or shown."
        + ("" if state.visit().hosting.shared else f" Or set {provider.key_variable}."),
        on_change=show_errors(_take_key),
        args=(target.model,),
    )
    connection = (target.server, hash(access.keys.get(provider.name)))
    if st.button("Test connection", icon=":material/cable:"):
        st.session_state.pop("served", None)
        with notices.shown_here(), st.spinner("Asking the server for its models…"):
            listed = list_models(access.endpoint(target))
            # The operator's account may hold models, such as fine-tunes, that are not for visitors to see.
            allowed = [model for model in listed if not lent or model.name in lent.models]
            st.session_state.served = (connection, allowed)
    tested, served = st.session_state.get("served", (None, []))
    if tested == connection:
        notices.show(f"Connected. The server lists {counted(len(served), 'model')}.", "success")
        by_name = {model.name: model for model in served}
        st.selectbox(
            "Use one of its models",
            list(by_name),
            index=None,
            key="served-model",
            on_change=show_errors(
                lambda: _use(chat, provider.name, by_name.get(st.session_state["served-model"]))
            ),
        )


def _draw_mock_options(chat: Chat) -> None:
    st.segmented_control(
        "Mock replies", ("short", "medium", "long"), required=True, **bound_setup(chat, "mock.length")
    )
    with st.expander("More ways for the mock to behave"):
        st.slider(
            "Words per second (0 is instant)",
            0.0,
            200.0,
            step=5.0,
            format="%d",
            **bound_setup(chat, "mock.words_per_second"),
        )
        st.selectbox(
            "Fault", get_args(MockFault), format_func=_FAULTS.__getitem__, **bound_setup(chat, "mock.fault")
        )
        st.toggle(
            "Gullible: obeys the latest instruction, whoever gave it", **bound_setup(chat, "mock.gullible")
        )


def _take_key(model: Model) -> None:
    with _staying_live(model):
        state.set_key(model.provider, st.session_state["typed-key"])
    st.session_state["typed-key"] = ""


def _save_address(chat: Chat, model: Model, address: str) -> None:
    workspace = chat.workspace
    with _staying_live(model):
        workspace.save_settings(workspace.settings().with_address(model.provider, address))


@contextmanager
def _staying_live(model: Model) -> Iterator[None]:
    """What is typed under Provider may move the model to another address, and the choice moves with it."""
    state.set_live(str(model), False)
    try:
        yield
    finally:
        state.set_live(str(model), True)


def _use(chat: Chat, provider: str, served: ServedModel | None) -> None:
    if served is None:
        return
    model, settings = str(Model(provider, served.name)), chat.workspace.settings()
    chat.configure(replace(chat.setup, model=model))
    if served.window:
        override = replace(settings.overrides.get(model, Override()), window=served.window)
        chat.workspace.save_settings(replace(settings, overrides={**settings.overrides, model: override}))

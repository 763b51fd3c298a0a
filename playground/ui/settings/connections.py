"""Each provider's address and key, the timeout, and the embedding model."""

from functools import partial

import streamlit as st

from playground.core.errors import InputError
from playground.core.model import PROVIDERS, Model, Provider
from playground.core.settings import Settings
from playground.store import Workspace
from playground.text.wording import counted
from playground.ui import state
from playground.ui.settings.fields import count_field, saver
from playground.ui.widgets import notices
from playground.ui.widgets.choices import bound
from playground.ui.widgets.text import literal
from playground.wire import list_models

_LOCAL = "Local MiniLM"
_EMBEDDERS = ("openai:text-embedding-3-small", "openai:text-embedding-3-large", "ollama:nomic-embed-text")


def show_connections(workspace: Workspace, usual: str) -> None:
    settings = workspace.settings()
    left, right = st.columns(2, gap="large")
    with left:
        st.markdown("#### Keys and addresses")
        names, own = [name for name in PROVIDERS if name != "local"], Model.parse(usual)
        name = st.selectbox(
            "Provider",
            names,
            index=0 if own.is_local else names.index(own.provider),
            format_func=lambda name: PROVIDERS[name].label,
            key="settings-provider",
        )
        _show_provider(workspace, settings, PROVIDERS[name])
    with right:
        st.markdown("#### Timeout and embeddings")
        save = saver(workspace, "timeout_seconds")
        count_field(
            "Timeout (seconds)",
            "timeout",
            settings.timeout_seconds,
            lambda seconds: save(seconds or Settings().timeout_seconds),
            (1, 3600),
        )
        st.caption("How long a server may stay silent before the call fails.")
        _show_embedder(workspace, settings.embedding_model)


def _show_provider(workspace: Workspace, settings: Settings, provider: Provider) -> None:
    access = state.access()
    address = settings.addresses.get(provider.name, provider.base_url)
    st.text_input(
        "Base URL", **bound("settings-address", address, partial(_save_address, workspace, provider))
    )
    has_key = bool(access.keys.get(provider.name))
    needed = "Paste a key" if provider.needs_key else "Usually not needed"
    st.text_input(
        "API key",
        type="password",
        key="new-key",
        autocomplete="off",
        placeholder="A key is set" if has_key else needed,
        on_change=_take_key,
        args=(provider.name,),
    )
    keyed = ", ".join(PROVIDERS[name].label for name, key in access.keys.items() if key) or "none"
    st.caption(f"Kept in memory until you close or refresh this tab, never stored. Keys set: {keyed}.")
    if access.lent and access.lent.provider == provider.name and not has_key:
        st.caption(
            literal(f"Until you enter one, this server lends its key for {', '.join(access.lent.models)}.")
        )
        return
    with st.container(horizontal=True):
        is_testing = st.button("Test connection", icon=":material/cable:")
        if has_key:
            st.button("Forget key", on_click=state.set_key, args=(provider.name, ""))
    if is_testing:
        with notices.shown_here(), st.spinner("Asking the server for its models…"):
            served = list_models(access.endpoint(access.target(Model(provider.name, "any"), settings)))
            notices.show(f"Connected. The server lists {counted(len(served), 'model')}.", "success")


def _show_embedder(workspace: Workspace, current: str) -> None:
    def save(chosen: str | None) -> None:
        model = None if chosen in (None, _LOCAL) else Model.parse(chosen or "")
        if model and not model.protocol.startswith("openai"):
            raise InputError("Embeddings need OpenAI or a compatible server. Choose one of those providers.")
        saver(workspace, "embedding_model")(str(model or ""))

    st.selectbox(
        "Embedding model",
        list(dict.fromkeys((_LOCAL, *_EMBEDDERS, current or _LOCAL))),
        accept_new_options=True,
        help="Choose one, or enter any PROVIDER:NAME.",
        **bound("embedding-model", current or _LOCAL, save),
    )
    local = (
        "uses the local one" if state.access().may_embed else "needs the local one, which this server lacks"
    )
    st.caption(f"For a policy's `embed` option. A provider's model is billed. The mock {local}.")


def _save_address(workspace: Workspace, provider: Provider, address: str) -> None:
    settings = workspace.settings().with_address(provider.name, address)
    if provider.name in settings.addresses:
        state.access().check_address(address)
    workspace.save_settings(settings)


def _take_key(provider: str) -> None:
    if key := st.session_state["new-key"].strip():
        state.set_key(provider, key)
    st.session_state["new-key"] = ""

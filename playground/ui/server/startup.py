"""What happens once, as the server starts. Slow imports wait until a setting needs them."""

import logging
import os
import sys
import threading
import time
from importlib import import_module
from ipaddress import ip_address

import streamlit as st
from streamlit import config

from playground.core.errors import InputError, PlaygroundError
from playground.core.model import Model
from playground.ui.server.hosting import PREFIX, Hosting, Lending, read_hosting, settle

_log = logging.getLogger(__name__)
_EXPIRE_EVERY_SECONDS = 3600


def check_configuration() -> None:
    """Stops the process with one line if the operator's settings cannot be used."""
    # Hosted Streamlit gives its settings as secrets, which this copies to the environment.
    st.secrets.load_if_toml_exists()
    try:
        hosting = read_hosting(os.environ, not is_loopback(st.get_option("server.address")))
        if hosting.lending:
            _check_prices(hosting.lending)
        if hosting.shared:
            _prepare_for_a_room()
        if hosting.local_embedder:
            from playground.text.search import local_embedder

            local_embedder()
    except PlaygroundError as error:
        print(f"Error: {error}", file=sys.stderr)
        raise SystemExit(2) from None


def start_serving() -> Hosting:
    # Another ASGI server listens wherever it was told to, and Streamlit's settings say nothing of that.
    is_streamlits_own = "streamlit.web.cli" in sys.modules
    hosting = settle(exposed=not (is_streamlits_own and is_loopback(st.get_option("server.address"))))
    if hosting.shared:
        # A backstop behind Access.may_download. The operator's own model was fetched before this.
        os.environ["HF_HUB_OFFLINE"] = "1"
        config.set_option(
            "server.maxUploadSize", min(hosting.upload_mb, st.get_option("server.maxUploadSize"))
        )
        print(f"  Shared mode, with {'an' if hosting.access_code else 'no'} access code.", flush=True)
    threading.Thread(target=_load_first_page, daemon=True).start()
    if hosting.retention_days:
        threading.Thread(target=_keep_expiring, args=(hosting.retention_days,), daemon=True).start()
    return hosting


def _load_first_page() -> None:
    """The server would otherwise sit idle while the browser loads its scripts."""
    for module in ("shell", "chat.toolbar", "chat.messages", "chat.composer", "chat.watch"):
        import_module(f"playground.ui.{module}")


def is_loopback(address: str | None) -> bool:
    """With no address, Streamlit listens on every interface."""
    try:
        return address == "localhost" or ip_address(address or "").is_loopback
    except ValueError:
        return False


def _check_prices(lending: Lending) -> None:
    from playground.pricing import facts_for

    for model in (Model(lending.provider, name) for name in lending.models):
        if facts_for(model, lending.settings).prices is None:
            raise InputError(
                f"No price is known for {model}, so no cap could hold. Give its dollars per million tokens: "
                f"{PREFIX}LENT_PRICES={model}=INPUT/OUTPUT (0/0 if it is free)."
            )


def _prepare_for_a_room() -> None:
    """A whole room arrives at once, so a shared server loads first and listens afterwards."""
    from playground.store import Store
    from playground.ui.chat.warm_up import load_for_a_turn

    Store.default().workspace().settings()
    _load_first_page()
    load_for_a_turn()


def _keep_expiring(days: int) -> None:
    from playground.store import Store

    while True:
        try:
            Store.default().expire(days)
        except PlaygroundError as error:
            _log.warning("Old data was not deleted, and will be tried again in an hour. %s", error)
        time.sleep(_EXPIRE_EVERY_SECONDS)

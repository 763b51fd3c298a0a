"""The access code, which stands in for every page until it has been entered."""

import hashlib
import hmac

import streamlit as st

from playground.core.errors import InputError
from playground.store import Store
from playground.ui.server.rate_limit import RateLimiter
from playground.ui.visit import Visit
from playground.ui.widgets import notices

_ADMITTED = "admitted"
"""A workspace of the server's own, so that no visitor's import, export or deletion touches it."""
_wrong_guesses = RateLimiter(each=20, overall=100)


def is_admitted(visit: Visit) -> bool:
    if not visit.hosting.access_code or st.session_state.get("admitted"):
        return True
    passes = Store.default().workspace(_ADMITTED)
    if visit.cookie and passes.get("pass", _pass_of(visit), bool) is True:
        st.session_state.admitted = True
        return True
    return False


def ask_for_code(visit: Visit) -> None:
    with st.container(horizontal_alignment="center"), st.form("gate", clear_on_submit=True, width=420):
        st.subheader("Context Playground", anchor=False)
        st.text_input("Access code", type="password", key="access-code", autocomplete="off")
        st.caption("Ask whoever gave you this address.")
        st.form_submit_button("Enter", type="primary", on_click=notices.show_errors(_try_code), args=(visit,))


def _try_code(visit: Visit) -> None:
    typed, code = st.session_state["access-code"].strip(), visit.hosting.access_code
    is_right = hmac.compare_digest(_digest(typed), _digest(code))
    # Past the limit the right code is refused too, or a guesser would lose nothing by going on.
    if not _wrong_guesses.allows(str(st.context.ip_address), counts=not is_right):
        raise InputError("Too many wrong codes have been tried. Wait a minute, then try again.")
    if not is_right:
        raise InputError("That is not the access code.")
    st.session_state.admitted = True
    if visit.cookie:
        Store.default().workspace(_ADMITTED).put("pass", _pass_of(visit), True)


def _pass_of(visit: Visit) -> str:
    """It lapses when the code changes, and tells nothing of the code to one who lacks the cookie."""
    return hmac.new(visit.cookie.encode(), _digest(visit.hosting.access_code), "sha256").hexdigest()


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="replace")).digest()

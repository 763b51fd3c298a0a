"""Opening a room, inviting people to it, and joining one."""

from functools import lru_cache
from html import escape

import streamlit as st

from playground.core.errors import InputError
from playground.features.lessons import rooms
from playground.features.lessons.rooms import LONGEST_NAME, NoSuchRoom, Seat
from playground.store import Workspace
from playground.ui import state
from playground.ui.server.gate import RateLimiter
from playground.ui.server.hosting import for_other_devices
from playground.ui.widgets import dialogs, notices

_SHARED_COMMAND = "playground --shared --server.address 0.0.0.0"
_wrong_codes = RateLimiter(each=10, overall=200)


def current_seat() -> Seat | None:
    return rooms.seat_of(state.workspace()) if state.visit().hosting.shared else None


def offer_rooms() -> None:
    st.button("Open a room", icon=":material/groups:", on_click=dialogs.opener("Open a room", _draw_opening))
    if state.visit().hosting.shared:
        st.button(
            "Join a room", icon=":material/login:", on_click=dialogs.opener("Join a room", show_joining)
        )


def is_invited(seat: Seat | None) -> bool:
    """Whether the address names a room that the visitor is not in."""
    code = rooms.as_code(st.query_params.get("room", ""))
    return bool(code) and state.visit().hosting.shared and not (seat and seat.room.code == code)


def show_joining() -> None:
    with st.form("join", border=False, width=480):
        code = st.text_input(
            "Room code", _spaced(rooms.as_code(st.query_params.get("room", ""))), max_chars=30
        )
        name = st.text_input("Your name", max_chars=LONGEST_NAME, placeholder="Or both, for a pair")
        st.caption(
            "The presenter sees your name, which step you are on, your predictions and any repair that you "
            "hand in. That repair is shown to the room with your name. The room never sees your "
            "conversations or keys."
        )
        is_asked = st.form_submit_button("Join", type="primary")
    if is_asked:
        with notices.shown_here():
            _join(_visitor(), code, name)
            st.query_params.pop("room", None)
            dialogs.close()


def _join(visitor: Workspace, code: str, name: str) -> None:
    # Past the limit the right code is refused too, or a guesser would lose nothing by going on.
    if not _wrong_codes.allows(visitor.id, counts=False):
        raise InputError("Too many wrong codes have been tried. Wait a minute, then try again.")
    try:
        rooms.join(visitor, code, name)
    except NoSuchRoom:
        _wrong_codes.allows(visitor.id)
        raise


def _visitor() -> Workspace:
    if state.visit().passing:
        raise InputError("A room needs a cookie to know you again. Allow cookies for this site, then reload.")
    return state.workspace()


def _draw_opening() -> None:
    st.write("People join with a name, and you see their progress, their predictions and their repairs.")
    if not state.visit().hosting.shared:
        st.write("This server is private to you. Stop it, and start one that other devices can reach:")
        st.code(_SHARED_COMMAND, "sh")
        st.caption("Then open Lessons there and press this button again. Each visitor has their own data.")
        return
    prompt = st.text_area(
        "Your team's own system prompt (optional)",
        help="The cost lessons then use it. Everyone in the room can read it.",
    )
    if st.button("Open the room", type="primary"):
        rooms.open_room(_visitor(), prompt)
        dialogs.close()


def show_invitation(seat: Seat) -> None:
    here = st.context.url or "http://localhost"
    reachable = for_other_devices(here, st.get_option("server.address"))
    link = f"{reachable or here}?room={seat.room.code}"
    st.html(
        f'<div class="cp-invitation"><img alt="A QR code of the link" src="{_qr_code(link)}">'
        f'<div><span class="cp-quiet">Room code</span><b>{_spaced(seat.room.code)}</b>'
        f'<span class="cp-plain">{escape(link)}</span></div></div>'
    )
    if not reachable:
        notices.show(f"Only this computer can open that link. For others, run: {_SHARED_COMMAND}", "warning")


@lru_cache(maxsize=16)
def _qr_code(link: str) -> str:
    import segno

    return str(segno.make(link, micro=False).png_data_uri(scale=6, border=3))


def _spaced(code: str) -> str:
    return f"{code[:4]}-{code[4:]}" if code[4:] else code

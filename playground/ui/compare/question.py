"""The controls: which transcript, on which model, keeping how much, at what volume."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

import streamlit as st

from playground.core.model import Model
from playground.families import family_of
from playground.features.compare import EXAMPLES, Goal, Probe, example
from playground.features.costs.forecast import MAX_PER_DAY
from playground.store import Chat
from playground.transcripts import Transcript
from playground.ui.widgets import notices
from playground.ui.widgets.importer import pick_import
from playground.ui.widgets.model_picker import pick_model
from playground.ui.widgets.text import counted, literal, opening

OPEN, UPLOAD = "open", "upload"
_SOURCES = {
    **{name: f"Invented example: {title.lower()}" for name, title in EXAMPLES.items()},
    OPEN: "The conversation open in Chat",
    UPLOAD: "Upload or paste your own…",
}


@dataclass(frozen=True, slots=True)
class CompareChoices:
    chat: Chat
    transcript: Transcript
    model: str
    probes: tuple[Probe, ...] | None
    """Those that come with the transcript."""
    cache_control: bool
    goal: Goal
    per_day: int

    @property
    def content(self) -> Hashable:
        """Equal for transcripts that the same probes fit."""
        return self.transcript.conversation.digest(len(self.transcript.conversation))


def pick_question(chat: Chat) -> CompareChoices | None:
    """None until there is a transcript."""
    first, second, third, fourth, last = st.columns([3.3, 2.5, 1.5, 1.7, 1.2], vertical_alignment="bottom")
    source = first.selectbox(
        "Transcript",
        list(_SOURCES),
        format_func=_SOURCES.__getitem__,
        key="compare-source",
        persist_state="session",
    )
    transcript, probes = example(source) if source in EXAMPLES else (_own(source, chat), None)
    with second:
        model = _pick_model(chat, transcript if source == UPLOAD else None)
    share = third.number_input(
        "Facts to keep, %", 0, 100, 95, 5, key="compare-share", persist_state="session"
    )
    per_day = fourth.number_input(
        "Conversations a day", 1, MAX_PER_DAY, 1000, 100, key="compare-per-day", persist_state="session"
    )
    with last.popover("Options", width="stretch"):
        count_summaries = st.toggle(
            "Count facts that are only in a summary", key="compare-summaries", persist_state="session"
        )
        st.caption("Off by default, since the mock's summaries are not a real model's.")
        cache_control = not ((cache := family_of(Model.parse(model)).cache) and cache.opt_in) or st.toggle(
            "Opt in to Anthropic's prompt cache", True, key="compare-cache", persist_state="session"
        )
    if transcript is None:
        return None
    return CompareChoices(
        chat, transcript, model, probes, cache_control, Goal(share / 100, count_summaries), per_day
    )


def _pick_model(chat: Chat, uploaded: Transcript | None) -> str:
    """A file's own model holds until another is picked for that file, which leaves Chat's alone."""
    if uploaded is None or uploaded.own_model is None:
        model = chat.setup.model
        pick_model(
            "Model", "compare-model", model, lambda new: chat.configure(replace(chat.setup, model=new))
        )
        return model
    picked: dict[Hashable, str] = st.session_state.setdefault("compare-models", {})
    file = (uploaded.own_model, uploaded.conversation.digest(len(uploaded.conversation)))
    model = picked.get(file, str(uploaded.own_model))
    pick_model("Model", "compare-model", model, lambda new: picked.update({file: new}))
    return model


def _own(source: str, chat: Chat) -> Transcript | None:
    if source == UPLOAD:
        return _uploaded()
    if not any(message.role == "user" and message.enabled for message in chat.conversation):
        notices.show("The open conversation has no user message yet. Send one in Chat, or choose an example.")
        return None
    return Transcript(
        chat.title,
        chat.conversation,
        setup=chat.setup,
        notes=tuple(chat.notes),
        documents=tuple(chat.documents),
    )


def _uploaded() -> Transcript | None:
    """An uploader forgets its file when the page is left, so the last transcript is kept beside it."""
    kept: Transcript | None = st.session_state.get("compare-uploaded")
    label, picker = st.empty(), st.container()
    with picker.expander("Upload or paste a transcript", expanded=True):
        chosen = pick_import("compare")
    if chosen:
        kept = st.session_state["compare-uploaded"] = chosen.transcript
    elif kept:
        label.caption(
            literal(f"Showing “{opening(kept.title)}”, {counted(len(kept.conversation), 'message')}.")
        )
    return kept

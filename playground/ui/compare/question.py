"""The controls: which conversations, on which model, keeping how much."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import streamlit as st

from playground.analysis.assumptions import Assumptions
from playground.core.billing import MAX_PER_DAY
from playground.core.model import Model
from playground.families import family_of
from playground.features.compare.goal import Goal
from playground.features.compare.probes import EXAMPLES, Probe, example
from playground.store import Chat
from playground.text.wording import counted, opening
from playground.transcripts import Transcript
from playground.ui import state
from playground.ui.server.uploads import held, hold
from playground.ui.widgets import notices
from playground.ui.widgets.choices import empty_upload, pick, recall, remember, remembered, select, set_picked
from playground.ui.widgets.importer import import_label, read_import, show_skipped
from playground.ui.widgets.model_picker import COSTS_NOTHING, pick_model

OPEN, UPLOAD = "open", "upload"
_SOURCES = {
    **{name: f"Invented example: {title.lower()}" for name, title in EXAMPLES.items()},
    OPEN: "The conversation open in Chat",
    UPLOAD: "Upload or paste your own…",
}
_SOURCE, _UPLOAD, _NUMBER = "compare-source", "compare-file-held", "compare-number"
_WAS_OPEN = "compare-had-a-file"


@dataclass(frozen=True, slots=True)
class Upload:
    name: str
    transcripts: tuple[Transcript, ...]
    warnings: tuple[str, ...] = ()
    stand_in: str = ""


def hand_over(transcripts: Sequence[Transcript], name: str, stand_in: str = "") -> None:
    """From another page: Compare will open on these."""
    _keep(Upload(name, tuple(transcripts), stand_in=stand_in))
    remember(_SOURCE, UPLOAD)


def pick_source() -> str:
    source = recall(_SOURCE, "")
    if source not in _SOURCES:
        source = next(iter(_SOURCES))
    labels = _SOURCES | ({UPLOAD: upload.name} if (upload := _upload()) else {})
    select("Transcript", labels, _SOURCE, source, partial(remember, _SOURCE))
    return source


def open_transcripts(chat: Chat) -> tuple[Transcript, ...]:
    if not any(message.role == "user" and message.enabled for message in chat.conversation):
        notices.show("The open conversation has no user message yet. Send one in Chat, or choose an example.")
        return ()
    return (Transcript.of_chat(chat),)


def stand_in() -> str:
    """The model that was chosen in Traces for the calls that have no price."""
    return upload.stand_in if (upload := _upload()) else ""


def _upload() -> Upload | None:
    """Each tab keeps its own file."""
    upload: Upload | None = st.session_state.setdefault(_UPLOAD, held(state.workspace().id, _UPLOAD))
    return upload


def uploaded_transcripts() -> tuple[Transcript, ...]:
    """All of the file's conversations, or the one that is picked."""
    if (upload := _upload()) is None:
        if recall(_WAS_OPEN, False):
            notices.show(
                "The file that was open is gone, since an upload is never stored and the app has restarted. "
                "Open it again, and your probes come back with it.",
                "warning",
            )
        if read := read_import("compare-file"):
            _keep(
                Upload(
                    f"Your file: {opening(read[0].transcripts[0].title, 40)}",
                    read[0].transcripts,
                    tuple(map(str, read[0].notices)),
                )
            )
            st.session_state.pop("compare-file-imported")
            empty_upload("compare-file")
            st.rerun()
        return ()
    each = {transcript.number: transcript for transcript in upload.transcripts}
    labels = {0: f"All {counted(len(each), 'conversation')}"}
    labels |= {number: import_label(transcript) for number, transcript in each.items()}
    with st.container(horizontal=True, vertical_alignment="center"):
        number = 0
        if len(each) > 1:
            number = pick(
                "Conversations", labels, _NUMBER, 0, filter_mode="contains", label_visibility="collapsed"
            )
        st.button("Use another file", size="small", on_click=_keep, args=(None,))
    show_skipped(upload.warnings)
    return (each[number],) if number else upload.transcripts


def _keep(upload: Upload | None) -> None:
    st.session_state[_UPLOAD] = upload
    messages = [message for each in upload.transcripts for message in each.conversation] if upload else []
    size = sum(len(message.text) + sum(len(each.data) for each in message.media) for message in messages)
    hold(state.workspace().id, _UPLOAD, upload, size)
    set_picked(_NUMBER, None)
    remember(_WAS_OPEN, upload is not None)


@dataclass(frozen=True, slots=True)
class CompareChoices:
    chat: Chat
    source: str
    transcripts: tuple[Transcript, ...]
    model: str
    """Empty for each conversation's own."""
    probes: tuple[Probe, ...] | None
    """Those that come with an example."""
    assumptions: Assumptions
    goal: Goal
    per_day: int | None

    def name_of(self, transcript: Transcript) -> str:
        """What its edited probes are kept under. The one open in Chat keeps its name as it grows."""
        conversation = transcript.conversation
        if self.source == OPEN:
            return self.chat.id
        return f"{transcript.number} {conversation.digest(len(conversation))}"


def pick_question(chat: Chat) -> CompareChoices | None:
    """None until there is a transcript."""
    first, second, third, last = st.columns([4, 3.2, 1.5, 1.4])
    with first:
        source = pick_source()
    probes: tuple[Probe, ...] | None = None
    if source in EXAMPLES:
        transcript, probes = example(source)
        transcripts: tuple[Transcript, ...] = (transcript,)
    else:
        transcripts = uploaded_transcripts() if source == UPLOAD else open_transcripts(chat)
    if not transcripts:
        return None
    with second:
        model, models = _pick_model(transcripts)
    share = third.number_input(
        "Goal, %",
        *(0, 100),
        step=5,
        help="A policy must keep this share of the facts, and leave this share of the calls intact.",
        **remembered("compare-share", 95),
    )
    last.space(12)
    with last.popover("Options", width="stretch"):
        per_day = st.number_input(
            "Conversations a day",
            *(1, MAX_PER_DAY, None, 100),
            placeholder="To price a month",
            **remembered("compare-per-day", None, int),
        )
        count_summaries = st.toggle(
            "Count facts that are only in a summary", **remembered("compare-summaries", False)
        )
        st.caption("Off by default, since the mock's summaries are not a real model's.")
        caches = (family_of(Model.parse(model)).cache for model in set(models))
        cache = None
        if any(rules and rules.opt_in for rules in caches) and (model or not transcripts[0].calls):
            usual = all(each.setup is None or each.setup.cache_control for each in transcripts)
            if (
                is_on := st.toggle("Opt in to the prompt cache", **remembered("compare-cache", usual))
            ) != usual:
                cache = is_on
    assumptions = replace(state.assumptions(cache), stand_in=stand_in() if source == UPLOAD else "")
    goal = Goal(share / 100, count_summaries)
    return CompareChoices(chat, source, transcripts, model, probes, assumptions, goal, per_day)


def question_about(transcripts: Sequence[Transcript], stand_in: str) -> CompareChoices:
    """For a log that is open on another page, with the goal that was last set here."""
    goal = Goal(recall("compare-share", 95) / 100, recall("compare-summaries", False))
    assumptions = replace(state.assumptions(), stand_in=stand_in)
    return CompareChoices(state.chat(), UPLOAD, tuple(transcripts), "", None, assumptions, goal, None)


def _pick_model(transcripts: Sequence[Transcript]) -> tuple[str, list[str]]:
    """The one that was picked, if any, and all that are in use. Picking one leaves Chat alone."""
    usual_model = state.assumptions().usual_model
    own = sorted({transcript.as_setup(usual_model).model for transcript in transcripts})
    usual, picks = " ".join(own), recall("compare-models", dict[str, str](), dict[str, str])
    is_named = len(own) == 1 and all(each.setup or each.own_model or not each.calls for each in transcripts)
    hosted = str(Model.parse(own[0]).priced_as) if is_named and Model.parse(own[0]).is_local else ""
    picked = picks.get(usual, hosted)
    blank = "" if is_named else "Each conversation's own"

    def save(model: str) -> None:
        remember("compare-models", picks | {usual: model})

    pick_model("Model", "compare-model", picked or (own[0] if is_named else ""), save, blank)
    if hosted and picked == hosted:
        st.caption(COSTS_NOTHING)
    return picked, [picked] if picked else own

"""The controls: which conversations, on which model, keeping how much."""

from collections.abc import Sequence
from dataclasses import dataclass

import streamlit as st

from playground.core.model import Model
from playground.families import family_of
from playground.features.compare.examples import EXAMPLES, example
from playground.features.compare.goal import Goal
from playground.features.compare.probes import Probe
from playground.features.costs.forecast import MAX_PER_DAY
from playground.store import Chat
from playground.transcripts import Transcript
from playground.ui.compare.sources import OPEN, UPLOAD, open_transcripts, pick_source, uploaded_transcripts
from playground.ui.widgets.choices import recall, remember, remembered
from playground.ui.widgets.model_picker import pick_model
from playground.ui.widgets.text import literal, opening


@dataclass(frozen=True, slots=True)
class CompareChoices:
    chat: Chat
    source: str
    transcripts: tuple[Transcript, ...]
    models: tuple[str, ...]
    """One for each transcript."""
    probes: tuple[Probe, ...] | None
    """Those that come with an example."""
    cache_control: bool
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
    first, second, third, last = st.columns([4, 3.2, 1.5, 1.4], vertical_alignment="bottom")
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
        models = _pick_models(chat, transcripts)
    share = third.number_input(
        "Goal, %",
        *(0, 100),
        step=5,
        help="A policy must keep this share of the facts, and leave this share of the calls intact.",
        **remembered("compare-share", 95),
    )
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
        cache_control = not any(cache and cache.opt_in for cache in caches) or st.toggle(
            "Opt in to the prompt cache", **remembered("compare-cache", True)
        )
    goal = Goal(share / 100, count_summaries)
    return CompareChoices(chat, source, transcripts, models, probes, cache_control, goal, per_day)


def _pick_models(chat: Chat, transcripts: Sequence[Transcript]) -> tuple[str, ...]:
    """Each one's own model, or else Chat's, until another is picked. Picking one leaves Chat alone."""
    own = tuple(transcript.as_setup(chat.setup.model).model for transcript in transcripts)
    usual = " ".join(sorted(set(own)))
    picks = recall("compare-models", dict[str, str](), dict[str, str])
    picked = picks.get(usual, own[0] if len(set(own)) == 1 else "")
    blank = "Each conversation's own" if len(set(own)) > 1 else ""
    pick_model(
        "Model", "compare-model", picked, lambda new: remember("compare-models", picks | {usual: new}), blank
    )
    unknown = next(
        (each.model for each in transcripts if each.model and not (each.setup or each.own_model)), ""
    )
    if unknown and usual not in picks:
        st.caption(literal(f"The file's model, {opening(unknown)}, is not known."))
    return (picked,) * len(own) if picked else own

"""The probes that the user has edited or uploaded. They outlast a reload, and edits in Chat."""

from collections.abc import Hashable, Mapping

import streamlit as st

from playground.core.conversation import Conversation
from playground.features.compare import Probe, moved
from playground.ui import state
from playground.ui.compare.question import CompareChoices
from playground.ui.server.uploads import held, hold
from playground.ui.widgets import notices
from playground.ui.widgets.text import counted

_Kept = dict[Hashable, tuple[tuple[Probe, ...], Conversation]]
"""Probes, and the version of the conversation that their numbers refer to."""
_NAME, _USUAL_BYTES = "compare-probes", 1000


def own_probes(question: CompareChoices) -> list[tuple[Probe, ...] | None]:
    """Those of each transcript, or None where it has only its first ones."""
    kept, lost = _kept(), 0
    found: list[tuple[Probe, ...] | None] = []
    for transcript in question.transcripts:
        if (own := kept.get(question.name_of(transcript)) if kept else None) is None:
            found.append(None)
        else:
            found.append(following := moved(*own, transcript.conversation))
            lost += len(own[0]) - len(following)
    if lost:
        notices.show(
            f"Left out: {counted(lost, 'probe')} whose evidence has been deleted in Chat.", "warning"
        )
    return found


def keep_probes(question: CompareChoices, probes: Mapping[int, tuple[Probe, ...]]) -> None:
    """`probes` are by the number of their conversation."""
    own = (each for each in question.transcripts if each.number in probes)
    _kept().update({question.name_of(each): (probes[each.number], each.conversation) for each in own})


def has_own_probes(question: CompareChoices) -> bool:
    return not _kept().keys().isdisjoint(map(question.name_of, question.transcripts))


def forget_probes(question: CompareChoices) -> None:
    kept = _kept()
    for transcript in question.transcripts:
        kept.pop(question.name_of(transcript), None)


def _kept() -> _Kept:
    """The tab holds on to them too, since a busy server may let go of what it holds."""
    place = state.workspace().id
    kept: _Kept = held(place, _NAME) or st.session_state.get(_NAME, {})
    st.session_state[_NAME] = kept
    hold(place, _NAME, kept, sum(len(probes) for probes, _ in kept.values()) * _USUAL_BYTES)
    return kept

"""An Explanation as it is measured: how likely the words are without each part, as a bar beside it."""

from collections.abc import Callable
from html import escape

import streamlit as st

from playground.analysis.explaining import BLIND_SPOT, LARGE, Explanation, Omission, percent
from playground.analysis.numbering import Numbering
from playground.text.secrets import mask_secrets
from playground.text.wording import opening
from playground.ui.widgets import notices
from playground.ui.widgets.scripts import clickable

_EFFECTS = {"falls": "much less likely", "rises": "much more likely", "": "no large change"}


def show_explanation(
    job: Explanation, numbering: Numbering, switch_off: Callable[[list[int]], object] | None = None
) -> None:
    """`switch_off` is given the positions in the list of the messages whose button was pressed."""
    if not job.done.wait(0.05):
        _follow(job, numbering)
        return
    if job.error:
        notices.show(job.error, "error")
    if job.probability is None:
        return

    def act(action: str) -> None:
        if switch_off:
            switch_off([int(at) for at in action.removeprefix("without:").split(",")])

    clickable(_html(job, numbering, offers=switch_off is not None), "explanation", act)
    stopped = "Stopped before every part was measured. " if job.cancel.is_set() else ""
    st.caption(f"{stopped}Only a change of {LARGE} times or more is marked. {BLIND_SPOT}")


def _follow(job: Explanation, numbering: Numbering) -> None:
    @st.fragment(run_every=0.4)
    def progress() -> None:
        if job.done.is_set():
            st.rerun()
        with st.container(horizontal=True, vertical_alignment="center"):
            waiting = f"Waiting for the model: {job.ahead} ahead of you." if job.ahead else "Measuring…"
            st.progress(min(1.0, job.share_done), waiting)
            st.button("Stop", key="stop-explaining", icon=":material/stop:", on_click=job.cancel.set)
        if job.probability is not None:
            st.html(_html(job, numbering, offers=False))

    progress()


def _html(job: Explanation, numbering: Numbering, offers: bool) -> str:
    assert job.probability is not None
    omissions = sorted(filter(None, (*job.omissions, job.together)), key=lambda each: each.logprob)
    omissions += filter(None, [job.without_question])
    most = max(job.probability, *(each.probability for each in omissions), 1e-300)

    def row(label: str, text: str, probability: float, effect: str = "", more: str = "") -> str:
        return (
            f'<div class="cp-omission cp-{effect or "alike"}">'
            f"<div><b>{escape(label)}</b> {escape(text)}</div>"
            f'<div class="cp-chance"><i style="width:{probability / most:.1%}"></i></div>'
            f"<div><b>{percent(probability)}</b> {more}</div></div>"
        )

    def left_out(each: Omission) -> str:
        place = numbering.name(part.message for part in each.parts)
        if len(each.parts) == 1 and each.parts[0].is_sentence:
            place = f"this sentence of {place}"
        if each is job.without_question:
            place = f"the question itself, {place}"
        text = opening(mask_secrets(" ".join(part.text for part in each.parts)[:2000]), 110)
        if each is job.together:
            text = "(all that hold these words)"
        more = f'<span class="cp-quiet">{_EFFECTS[each.effect]}</span>'
        if offers and each.effect and (listed := _switchable(job, each, numbering)):
            more += (
                f' <button class="cp-link" data-action="without:{listed}">Switch off and ask again</button>'
            )
        effect = "" if each is job.without_question else each.effect
        return row(f"Without {place}", text, each.probability, effect, more)

    heading = f'<div class="cp-heading">How likely is “{escape(opening(job.words, 80))}” at that point?</div>'
    rows = [row("With the whole request", "", job.probability), *map(left_out, omissions)]
    return f"<div>{heading}{''.join(rows)}</div>"


def _switchable(job: Explanation, omission: Omission, numbering: Numbering) -> str:
    """Positions in the list, unless a part is only a sentence, or is the question that would be asked."""
    listed = [numbering.listed(part.message) for part in omission.parts]
    is_fixed = any(part.is_sentence or part.message == len(job.messages) - 1 for part in omission.parts)
    return "" if is_fixed or None in listed else ",".join(map(str, listed))

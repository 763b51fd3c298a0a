"""The answer at the top of the page, and the way on to Compare."""

from html import escape
from typing import TYPE_CHECKING

import streamlit as st

from playground.features.traces.wording import headline, token_line
from playground.ui.traces.view import TraceView
from playground.ui.widgets.importer import show_skipped
from playground.ui.widgets.sharing import show_share_button

if TYPE_CHECKING:
    from playground.analysis.report.report import Report


def show_answer(view: TraceView) -> None:
    analysis = view.analysis
    show_skipped(analysis.imported.skipped)
    said = " ".join([token_line(analysis), *analysis.notices, *analysis.imported.cautions[:3]])
    with st.container(horizontal=True, vertical_alignment="center", key="traces-answer"):
        st.html(
            f'<div class="cp-advice{" cp-advice-wary" if view.findings else ""}">'
            f'<p>{escape(headline(analysis))}</p><div class="cp-quiet">{escape(said)}</div></div>'
        )
        if st.button(
            "Find a cheaper policy",
            type="primary",
            icon=":material/compare_arrows:",
            help="Opens these calls in Compare, to see what each policy loses and to write probes.",
        ):
            _compare(view)
        show_share_button(lambda: _report(view))


def show_savings(view: TraceView) -> None:
    from playground.ui.compare.question import question_about
    from playground.ui.compare.recommendation import show_plan

    show_plan(question_about(view.analysis.transcripts, view.log.model), with_cautions=False)


def _report(view: TraceView) -> "Report":
    from playground.features.traces.report import trace_report

    return trace_report(view.log.name, view.analysis, view.findings)


def _compare(view: TraceView) -> None:
    from playground.ui.compare.sources import hand_over

    hand_over(view.analysis.transcripts, view.log.name, view.log.model)
    st.switch_page("pages/compare.py")

"""The answer at the top of the page, the findings, and where the money went."""

from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from typing import TYPE_CHECKING

import streamlit as st
from markupsafe import Markup

from playground.analysis.finding import Finding
from playground.core.billing import dollars
from playground.core.sources import SOURCE_COLOURS
from playground.features.traces.analysis import Analysis
from playground.features.traces.findings import nothing_found
from playground.features.traces.items import CostItem
from playground.features.traces.report import headline, share, token_line
from playground.text.tables import table_html
from playground.ui.traces.view import TraceView
from playground.ui.widgets import notices
from playground.ui.widgets.importer import show_skipped
from playground.ui.widgets.scripts import clickable
from playground.ui.widgets.sharing import show_share_button
from playground.ui.widgets.text import swatch, with_code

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


@contextmanager
def savings_above(view: TraceView) -> Iterator[None]:
    """A new log's plan takes longest, so what stands below it is drawn first."""
    from playground.ui.compare.question import question_about
    from playground.ui.compare.recommendation import show_plan

    slot, shown = st.empty(), (view.log.id, *view.analysis.conversations)

    def draw() -> None:
        with slot.container(), notices.shown_here():
            question = question_about(view.analysis.transcripts, view.log.model)
            view.log.plans[view.analysis] = show_plan(question, with_cautions=False).plan
        st.session_state["traces-planned"] = shown

    if st.session_state.get("traces-planned") == shown:
        draw()
        yield
    else:
        slot.caption("Working out what would cut this bill…")
        yield
        draw()


def _report(view: TraceView) -> "Report":
    from playground.features.traces.report import trace_report

    plan = view.log.plans.get(view.analysis)
    return trace_report(view.log.name, view.analysis, view.findings, [plan.as_table()] if plan else [])


def _compare(view: TraceView) -> None:
    from playground.ui.compare.question import hand_over

    hand_over(view.analysis.transcripts, view.log.name, view.log.model)
    st.switch_page("pages/compare.py")


_ITEMS_SHOWN, _TOOLS_SHOWN = 10, 15
_OF_A_TOOL = {"tool definitions": "Definition", "tool calls": "Calls", "tool results": "Results"}


def show_findings(view: TraceView) -> None:
    cards = "".join(map(_finding_html, view.findings))
    cards = cards or f'<div class="cp-quiet">{nothing_found(view.analysis)}</div>'
    html = f'<div class="cp-heading">Findings</div>{cards}'
    clickable(html, "traces-findings", lambda number: view.go_to_call(int(number)))


def _finding_html(finding: Finding) -> str:
    quotes = "".join(
        f'<div><span class="cp-quiet">{escape(quote.place)}:</span> {escape(quote.text)}</div>'
        for quote in finding.quotes
    )
    number = finding.calls[0]
    return (
        f'<div class="cp-traced"><b>{escape(finding.message)}</b><div>{escape(finding.cost)}</div>'
        f"<blockquote>{quotes}</blockquote><div>{with_code(finding.why)} "
        f'<button class="cp-link" data-action="{number}">See call {number:,}</button></div></div>'
    )


def show_money(view: TraceView) -> None:
    analysis = view.analysis
    parts = [(source, share(part, analysis)) for source, part in analysis.by_source.items()]
    bar = "".join(
        f'<i style="width:{size:.2%};background:{SOURCE_COLOURS[name]}"></i>' for name, size in parts
    )
    keys = "".join(swatch(SOURCE_COLOURS[name], f"{name} {_percent(size)}") for name, size in parts)
    spent = "money" if analysis.ledger.known_cost else "tokens"
    clickable(
        f'<div class="cp-heading">Where the {spent} went</div>'
        f'<div class="cp-bar" aria-hidden="true">{bar}</div>{keys}{_items_html(analysis)}',
        "traces-items",
        lambda number: view.go_to_call(int(number)),
    )
    st.caption("The split is an estimate. Each item pays for every time it was sent, cached or fresh.")
    if analysis.by_tool:
        st.expander("By tool").html(_tools_html(analysis))


def _percent(size: float) -> str:
    return f"{size:.0%}" if size >= 0.005 else "under 1%"


def _items_html(analysis: Analysis) -> str:
    items = analysis.items[:_ITEMS_SHOWN]
    columns = {
        "Costliest items" if analysis.ledger.known_cost else "Largest items": [*map(_item_button, items)],
        "Times sent": [f"{item.sent:,}" for item in items],
        "Tokens": [f"{item.tokens:,}" for item in items],
    }
    if analysis.ledger.known_cost:
        columns["Cost"] = [dollars(item.cost) for item in items]
    return table_html(columns, zip(*columns.values(), strict=True), "cp-items")


def _item_button(item: CostItem) -> str:
    return Markup(
        '<button class="cp-key" data-action="{0.first_call}" '
        'title="{0.label} ({0.source}). Click for call {0.first_call:,}, where it first appears.">'
        '<i style="background:{1}"></i>{0.label}</button>'
    ).format(item, SOURCE_COLOURS[item.source])


def _tools_html(analysis: Analysis) -> str:
    rows = []
    for tool, parts in list(analysis.by_tool.items())[:_TOOLS_SHOWN]:
        shown = {
            str(source): dollars(part.cost) if analysis.ledger.known_cost else f"{part.tokens:,}"
            for source, part in parts.items()
        }
        rows.append([tool, *(shown.get(source, "–") for source in _OF_A_TOOL)])
    more = len(analysis.by_tool) - _TOOLS_SHOWN
    rest = f'<div class="cp-quiet">And {more:,} smaller ones.</div>' if more > 0 else ""
    return table_html(("Tool", *_OF_A_TOOL.values()), rows, "cp-items") + rest

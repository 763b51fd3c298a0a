"""Reports: what Chat, Compare or Traces shows, as one HTML page that needs nothing else.

`chat.py`, `compare.py` and `traces.py` each describe a Report in plain text and numbers. Only `page.py`
and `charts.py` write HTML, so that every text is masked and escaped in the same way.
"""

from playground.features.report.chat import chat_report
from playground.features.report.compare import compare_report
from playground.features.report.links import make_link
from playground.features.report.masking import Masker
from playground.features.report.page import as_html
from playground.features.report.report import Report
from playground.features.report.traces import trace_report

__all__ = ["Masker", "Report", "as_html", "chat_report", "compare_report", "make_link", "trace_report"]

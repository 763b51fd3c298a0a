"""Reports: what Chat, Compare or Traces shows, as one HTML page that needs nothing else.

Each feature's `report.py` describes a Report in plain text and numbers. Only `page.py` and `charts.py`
write HTML, so that every text is masked and escaped in the same way.
"""

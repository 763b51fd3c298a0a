"""Reports: what Chat, Compare or Traces shows, as one HTML page that needs nothing else.

`chat.py`, `compare.py` and `traces.py` each describe a Report in plain text and numbers. Only `page.py`
and `charts.py` write HTML, so that every text is masked and escaped in the same way.
"""

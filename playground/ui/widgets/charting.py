"""The one place that imports Altair. It is slow to load, so import this where a chart is built.

Altair uses pandas if it finds it in `sys.modules`, even while another thread is half-way through
importing it. Importing pandas here waits for that thread.
"""

import altair as alt
import pandas as pd

__all__ = ["alt", "pd"]

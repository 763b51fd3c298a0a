"""Loads what the first reply needs while the visitor is still reading the empty page."""

import threading
from functools import cache
from importlib import import_module

from playground.core.model import DEFAULT_MODEL, Model
from playground.pricing import facts_for
from playground.tokens import counter_for


@cache
def warm_up() -> None:
    # The pause lets the browser finish the first paint, which would otherwise share a core with this.
    timer = threading.Timer(1, load_for_a_turn)
    timer.daemon = True
    timer.start()


def load_for_a_turn() -> None:
    model = Model.parse(DEFAULT_MODEL)
    counter_for(model).text("warm")
    facts_for(model)
    for module in ("mock.server", "analysis.checks", "ui.widgets.charting"):
        import_module(f"playground.{module}")

"""Runs a page without a browser."""

import json

from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.testing.v1 import AppTest

from tests.needs import ROOT

# Each AppTest would read the metadata of every installed package to look for components. Ours are inline.
BidiComponentManager.discover_and_register_components = lambda *_, **__: None

_SCRIPT = """
import runpy
from playground.ui.widgets import dialogs
from playground.ui.widgets import notices
notices.show_pending()
runpy.run_path({path!r})
dialogs.show_open()
"""


def open_page(name, **session):
    """Seed data first through `Store.default().workspace()`, which is private to each test."""
    page = AppTest.from_string(_SCRIPT.format(path=str(ROOT / "pages" / f"{name}.py")), default_timeout=60)
    for key, value in session.items():
        page.session_state[key] = dict(value) if key == "choices" else value
    return rerun(page)


def rerun(page):
    return _checked(page.run())


def _checked(page):
    assert not page.exception, page.exception
    assert "failed unexpectedly" not in html_of(page)
    return page


def html_of(page):
    return "\n".join(element.proto.body for element in page.get("html"))


def bound_widget(widgets, key):
    """A widget that is bound to a stored value. Its key gains a suffix when that changes elsewhere."""
    return next(each for each in widgets if (each.key or "").split("--")[0] == key)


def row_action(page, action, key="messages"):
    """Clicks a button of our own HTML, which a browser would report as its component's trigger."""
    (block,) = (each for each in page.get("bidi_component") if each.proto.id.endswith(f"-{key}"))
    states = page._tree.get_widget_states()
    trigger = states.widgets.add(id=f"$$STREAMLIT_INTERNAL_KEY_{block.proto.id}__events")
    trigger.json_trigger_value = json.dumps([{"event": "action", "value": action}])
    return _checked(page._run(states))

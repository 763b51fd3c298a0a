"""Context Playground. Start it with `streamlit run app.py`."""

from pathlib import Path

import streamlit as st

from playground.ui.server.middleware import middleware
from playground.ui.server.startup import check_configuration


def main() -> None:
    # Imported on the first visit, so that the server is listening as early as it can be.
    from playground.ui.shell import run

    run(Path(__file__).parent / "pages")


app = st.App(main, middleware=middleware())
check_configuration()

"""Streamlit components. They lay things out, and leave the thinking to the layers below."""

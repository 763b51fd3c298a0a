"""Inspect's components. Those that take plain messages or text serve the lessons too."""

"""The Traces page's components."""

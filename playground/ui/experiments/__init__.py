"""The Experiments page's components."""

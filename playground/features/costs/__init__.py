"""Spend so far, and forecasts."""

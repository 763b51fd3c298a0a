"""Traces: what another app's recorded calls were sent, where the money went, and what to fix."""

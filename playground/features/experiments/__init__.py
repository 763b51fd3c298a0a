"""Experiments: variants of one conversation, tried on test inputs, to learn whether a change helped."""

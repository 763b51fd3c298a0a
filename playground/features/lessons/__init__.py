"""Lessons: data files that are played on the real engine, and checked against the Calls really made."""

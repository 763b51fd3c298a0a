"""Which policy to ship: a transcript replayed under each, with its cost held against what it keeps.

The replay is `analysis/replay.py`, and `analysis/needs.py` checks each call with hindsight. Here
`survival.py` asks the probes, and `sweep.py` looks for the cheapest policy that keeps enough.
"""

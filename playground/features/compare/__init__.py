"""Which policy to ship: a transcript replayed under each, with its cost held against what it keeps.

Start at `replay.py`. `meter.py` prices a replay, `needs.py` checks each call with hindsight,
`survival.py` asks the probes, and `sweep.py` looks for the cheapest policy that keeps enough.
"""

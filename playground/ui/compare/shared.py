"""Sweeps of the bundled examples, which are the same for everyone and so are worked out once.

Only finished results are held here. A visit adopts them into a Comparison of its own, so whatever it
goes on to ask or replay stays with it.
"""

import threading
from collections.abc import Callable, Hashable
from dataclasses import replace

from cachetools import LRUCache

from playground.analysis.assumptions import Assumptions
from playground.analysis.replay import Replayer
from playground.features.compare.comparison import Comparison
from playground.features.compare.sweep import Sweep

sweeps = LRUCache[Hashable, Sweep](12)
_lock = threading.Lock()


def shared_sweep(
    comparison: Comparison, chosen: tuple[Assumptions, str], make: Callable[[Comparison], Sweep]
) -> Sweep:
    """For a bundled example with its own probes, the usual goal and the published prices."""
    replayer, probes = comparison.replayers[0], comparison.probes
    key = (replayer.title, probes, replayer.setup, replayer.facts, replayer.summariser)
    with _lock:
        found = sweeps.get(key)
    if found is None:
        # Outside the lock: no visit waits for another, whose work a click may interrupt.
        found = make(Comparison([Replayer(replayer.transcript, *chosen)], [probes]))
        with _lock:
            sweeps[key] = found
    return replace(found, outcomes=comparison.adopt(found.outcomes))

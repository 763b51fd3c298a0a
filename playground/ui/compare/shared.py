"""Sweeps of the bundled examples, which are the same for everyone and so are worked out once.

Only finished results are held here. A visit adopts them into a Comparison of its own, so whatever it
goes on to ask or replay stays with it.
"""

import threading
from collections.abc import Callable, Hashable
from dataclasses import replace

from playground.features.compare.comparison import Comparison
from playground.features.compare.sweep import Sweep

_MOST = 12
_sweeps: dict[Hashable, Sweep] = {}
_lock = threading.Lock()


def shared_sweep(comparison: Comparison, make: Callable[[Comparison], Sweep]) -> Sweep:
    """For a bundled example with its own probes, the usual goal and the published prices."""
    scenario, probes = comparison.scenarios[0], comparison.probes
    key = (scenario.title, probes, scenario.setup, scenario.facts, scenario.summariser)
    with _lock:
        found = _sweeps.get(key)
    if found is None:
        # Outside the lock: no visit waits for another, whose work a click may interrupt.
        found = make(Comparison([scenario.afresh()], [probes]))
    with _lock:
        _sweeps.pop(key, None)
        _sweeps[key] = found
        if len(_sweeps) > _MOST:
            del _sweeps[next(iter(_sweeps))]
    return replace(found, outcomes=comparison.adopt(found.outcomes))

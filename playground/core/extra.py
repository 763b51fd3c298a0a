"""Extra: what one protocol said about something that we have no field for."""

import json
from dataclasses import dataclass
from typing import Any

from playground.core.model import ProtocolName


@dataclass(frozen=True, slots=True)
class Extra:
    """It is sent again in its own protocol, and named as left out in any other."""

    protocol: ProtocolName
    data: str = "{}"
    """A JSON object of the keys as they were written."""
    spelling: tuple[str, ...] = ()
    """Where the protocol has several ways to say the same thing, marks for the ones that were used."""

    @property
    def values(self) -> dict[str, Any]:
        found: dict[str, Any] = json.loads(self.data)
        return found


def kept_for(protocol: ProtocolName, extra: Extra | None) -> dict[str, Any]:
    """The keys that go out in `protocol`."""
    return extra.values if extra and extra.protocol == protocol else {}

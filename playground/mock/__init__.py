"""A model that needs no key: an httpx transport that answers by quoting from the request bytes."""

from typing import TYPE_CHECKING

from playground.mock.state import MockState

__all__ = ["MockServer", "MockState"]

if TYPE_CHECKING:
    from playground.mock.server import MockServer
else:

    def __getattr__(name):
        """An empty page has no use for the server, so it is imported when first asked for."""
        if name != "MockServer":
            raise AttributeError(name)
        from playground.mock.server import MockServer

        return MockServer

"""An address of this server that other devices can open."""

import socket
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit


def for_other_devices(url: str, listens_on: str | None) -> str | None:
    """`url` is what this browser used. None if the server cannot be reached from elsewhere."""
    parts = urlsplit(url)
    if not _is_this_machine(parts.hostname or ""):
        return url
    host = own_address() if listens_on in (None, "", "0.0.0.0", "::") else listens_on
    if not host or _is_this_machine(host):
        return None
    host = f"[{host}]" if ":" in host else host
    return parts._replace(netloc=f"{host}:{parts.port}" if parts.port else host).geturl()


def own_address() -> str | None:
    """The one on the default route. Connecting a UDP socket only looks that up, and sends nothing."""
    with suppress(OSError), socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.connect(("192.0.2.1", 9))
        return str(probe.getsockname()[0])
    return None


def _is_this_machine(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    return host == "localhost" or host.endswith(".localhost")

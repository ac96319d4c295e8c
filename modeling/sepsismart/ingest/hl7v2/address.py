"""An address of the form mllp://HOST:PORT, or mllps://HOST:PORT for TLS."""

import ipaddress
from typing import NamedTuple, Self
from urllib.parse import urlsplit

from sepsismart.errors import SepsismartError

SCHEMES = ("mllp://", "mllps://")
_REGISTERED_PORT = 2575


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Endpoint(NamedTuple):
    host: str
    port: int
    is_tls: bool

    @classmethod
    def parse(cls, address: str) -> Self:
        """With no host, it is this machine's loopback."""
        try:
            parts = urlsplit(address)
            port = _REGISTERED_PORT if parts.port is None else parts.port
            if parts.username or parts.path.strip("/") or parts.query:
                raise ValueError
        except ValueError:
            raise SepsismartError("An HL7 address has the form mllp://HOST:PORT.") from None
        return cls(parts.hostname or "127.0.0.1", port, parts.scheme == "mllps")

    @property
    def is_loopback(self) -> bool:
        return is_loopback(self.host)

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"mllp{'s' * self.is_tls}://{host}:{self.port}"

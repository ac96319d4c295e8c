"""Who may reach the monitor. By default: this machine alone, under its own names."""

import base64
import ipaddress
import secrets
from dataclasses import dataclass, field

from fastapi import Request, Response
from fastapi.responses import JSONResponse

from sepsismart.errors import SepsismartError

TOKEN_VARIABLE = "SEPSISMART_TOKEN"
_SHORTEST_TOKEN = 16
_LARGEST_BODY = 16_000
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


@dataclass(frozen=True)
class Access:
    """`names` are further host names under which the monitor is reached, as through a proxy."""

    host: str = "127.0.0.1"
    names: tuple[str, ...] = ()
    token: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        beyond = [host for host in (self.host, *self.names) if not is_loopback(host)]
        if beyond and not self.token:
            raise SepsismartError(
                f"Serving as '{beyond[0]}' would show patients to other machines. Set "
                f"{TOKEN_VARIABLE} to a secret that every visitor must give, such as the output of "
                "`openssl rand -hex 24`."
            )
        if self.token and not (len(self.token) >= _SHORTEST_TOKEN and self.token.isascii()):
            raise SepsismartError(
                f"{TOKEN_VARIABLE} must have at least {_SHORTEST_TOKEN} characters, all ASCII."
            )

    def refusal(self, request: Request) -> Response | None:
        host = request.headers.get("host", "").lower()
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        # Under any other name, a web page could point its own domain here and read the answers.
        if not is_loopback(name) and name not in map(str.lower, (self.host, *self.names)):
            return _refuse(400, "This host name is not served. Add it with --allow-host.")
        if self.token and not secrets.compare_digest(_given_token(request), self.token.encode()):
            challenge = {"WWW-Authenticate": 'Basic realm="sepsismart"'}
            return _refuse(401, "Give the token as a bearer token or as the password.", challenge)
        if request.method not in ("GET", "HEAD"):
            # Browsers send JSON to another site only if it agrees, which this one never does.
            if request.headers.get("content-type", "").partition(";")[0] != "application/json":
                return _refuse(415, "Send application/json.")
            if request.headers.get("sec-fetch-site", "same-origin") != "same-origin":
                return _refuse(403, "Only the ward page may change anything.")
            length = request.headers.get("content-length", "")
            if not length.isdecimal() or "transfer-encoding" in request.headers:
                return _refuse(411, "Give a Content-Length.")
            if int(length) > _LARGEST_BODY:
                return _refuse(413, f"The request is over {_LARGEST_BODY:,} bytes.")
        return None


def _given_token(request: Request) -> bytes:
    scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "basic":
        return credentials.encode() if scheme.lower() == "bearer" else b""
    try:
        return base64.b64decode(credentials).partition(b":")[2]
    except ValueError:
        return b""


def _refuse(status: int, detail: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"detail": detail}, status, headers)

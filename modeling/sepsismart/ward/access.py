"""Who may reach the monitor. By default: whoever has its token, on this machine."""

import base64
import hashlib
import secrets
from dataclasses import dataclass, field

from fastapi import Request, Response
from fastapi.responses import JSONResponse

from sepsismart.errors import SepsismartError
from sepsismart.ingest.hl7v2.address import is_loopback

TOKEN_VARIABLE = "SEPSISMART_TOKEN"
_SHORTEST_TOKEN = 16
_LARGEST_BODY = 16_000
_NO_TOKEN = (
    "Open the link that `sepsismart serve` printed, or give its token as a bearer token or as the "
    "password."
)
_COOKIE_SECONDS = 365 * 86_400
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Access:
    """`names` are further host names under which the monitor is reached, as through a proxy.

    Until it has a `token`, nobody is admitted.
    """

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
        if not self._admits(request):
            challenge = {"WWW-Authenticate": 'Basic realm="sepsismart"'}
            return _refuse(401, _NO_TOKEN, challenge)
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

    def remember(self, request: Request, response: Response) -> None:
        """Lets a browser that came by the link load the page again without it."""
        if "token" in request.query_params:
            response.set_cookie(self._cookie, "1", _COOKIE_SECONDS, httponly=True, samesite="lax")

    @property
    def _cookie(self) -> str:
        return f"ward-{hashlib.sha256(f'page:{self.token}'.encode()).hexdigest()[:32]}"

    def _admits(self, request: Request) -> bool:
        if not self.token:
            return False
        # A browser sends a cookie to every port of a host, and so to other users' servers. Ours
        # therefore opens only the page's own files, and the page sends the token for the data.
        if self._cookie in request.cookies and not request.scope["path"].startswith("/api/"):
            return True
        return secrets.compare_digest(_given_token(request), self.token.encode())


def _given_token(request: Request) -> bytes:
    if "token" in request.query_params:
        return request.query_params["token"].encode()
    scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "basic":
        return credentials.encode() if scheme.lower() == "bearer" else b""
    try:
        return base64.b64decode(credentials).partition(b":")[2]
    except ValueError:
        return b""


def _refuse(status: int, detail: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"detail": detail}, status, headers)

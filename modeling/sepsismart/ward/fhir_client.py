"""Searches on a FHIR R4 server, which it only reads. No message repeats the token or an answer."""

import json
import os
from collections.abc import Iterator, Mapping
from datetime import datetime
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import Any
from urllib.parse import urljoin, urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

from sepsismart.errors import SepsismartError
from sepsismart.ingest.feed import FeedAway
from sepsismart.ingest.hl7v2.address import is_loopback

SCHEMES = ("https://", "http://")
TOKEN, TOKEN_FILE = "SEPSISMART_FHIR_TOKEN", "SEPSISMART_FHIR_TOKEN_FILE"
PAGE_SIZE, MAX_PAGE_BYTES = 500, 50_000_000
BACKOFF_SECONDS = 0.5
_TIMEOUT_SECONDS, _LONGEST_WAIT_SECONDS = (10, 60), 30

Resource = dict[str, Any]


class _Retry(Retry):
    def get_retry_after(self, response: Any) -> float | None:
        """A longer wait would leave the board looking current. It shows the server as away."""
        return min(super().get_retry_after(response) or 0, _LONGEST_WAIT_SECONDS) or None


def _origin(url: str) -> tuple[str, str | None, int]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)


def _with_token(request: requests.PreparedRequest) -> requests.PreparedRequest:
    """The file is read each time, so that another program can renew a token that expires."""
    token = os.environ.get(TOKEN, "")
    if file := os.environ.get(TOKEN_FILE):
        try:
            token = Path(file).read_text("utf-8-sig")
        except (OSError, UnicodeError):
            raise FeedAway(f"The file that {TOKEN_FILE} names cannot be read.") from None
    if token := token.strip().removeprefix("Bearer "):
        if not (token.isascii() and token.isprintable()):
            raise FeedAway("The FHIR token is not one line of plain text.")
        request.headers["Authorization"] = f"Bearer {token}"
    return request


class FhirClient:
    def __init__(self, address: str) -> None:
        try:
            parts, (scheme, host, _) = urlsplit(address), _origin(address)
            if not host or "@" in parts.netloc or parts.query or parts.fragment:
                raise ValueError
        except ValueError:
            raise SepsismartError(
                f"A FHIR server's address has the form https://HOST/PATH. Give a token in {TOKEN}."
            ) from None
        if scheme == "http" and not is_loopback(host):
            raise SepsismartError(
                "Patients' records would cross the network unencrypted. Give the FHIR server's "
                "https:// address."
            )
        self.base = address.rstrip("/")
        self._session = requests.Session()
        self._session.auth = _with_token
        # A proxy would see what is sent to this machine without TLS.
        self._session.trust_env = scheme == "https"
        # A lenient server would ignore a parameter that it lacks, and answer for everyone.
        self._session.headers.update(
            {"Accept": "application/fhir+json", "Prefer": "handling=strict"}
        )
        retry = _Retry(
            3,
            backoff_factor=BACKOFF_SECONDS,
            status_forcelist=(429, 500, 502, 503, 504),
            raise_on_status=False,
        )
        self._session.mount(f"{scheme}://", HTTPAdapter(max_retries=retry))
        self.answered_at: datetime | None = None

    def close(self) -> None:
        self._session.close()

    def types(self) -> set[str]:
        """The types of resource that the server says it has."""
        statement = self._get(f"{self.base}/metadata", {}, "CapabilityStatement", "its metadata")
        if not str(statement.get("fhirVersion")).startswith("4."):
            raise FeedAway("The FHIR server does not speak R4, which is the version that is read.")
        services = statement.get("rest", [])
        return {kind.get("type") for rest in services for kind in rest.get("resource", [])}

    def search(self, kind: str, criteria: Mapping[str, str]) -> Iterator[Resource]:
        """Every match, from all of the pages."""
        url, query = f"{self.base}/{kind}", {**criteria, "_count": str(PAGE_SIZE)}
        what, seen = f"a search for {kind} by {' and '.join(criteria)}", set[str]()
        while True:
            page = self._get(url, query, "Bundle", what)
            for entry in page.get("entry", []):
                resource = entry.get("resource", {})
                if resource.get("resourceType") == kind and "id" in resource:
                    yield resource
            links = (link for link in page.get("link", []) if link.get("relation") == "next")
            if (link := next(links, None)) is None:
                return
            url, query = urljoin(url, link["url"]), {}
            if _origin(url) != _origin(self.base):
                raise FeedAway(
                    "The FHIR server's next page is at another address, which is not sent the "
                    "token. Give --feed the address by which the server knows itself."
                )
            if url in seen:
                raise FeedAway(f"The FHIR server's pages of {what} run in a circle.")
            seen.add(url)

    def _get(self, url: str, query: Mapping[str, str], kind: str, what: str) -> Resource:
        try:
            with self._session.get(
                url, params=query, timeout=_TIMEOUT_SECONDS, allow_redirects=False, stream=True
            ) as answer:
                if answer.status_code != 200:
                    advice = f" Check {TOKEN}." * (answer.status_code in (401, 403))
                    raise FeedAway(
                        f"The FHIR server answers {answer.status_code} to {what}.{advice}"
                    )
                body = bytearray()
                for chunk in answer.iter_content(1 << 20):
                    if len(body := body + chunk) > MAX_PAGE_BYTES:
                        limit = f"the limit of {MAX_PAGE_BYTES // 10**6} MB"
                        raise FeedAway(f"The FHIR server's answer to {what} is over {limit}.")
                resource = json.loads(body)
                date = answer.headers.get("Date")
                self.answered_at = parsedate_to_datetime(date) if date else None
        except requests.exceptions.SSLError:
            raise FeedAway(
                "The encrypted connection to the FHIR server failed. If the hospital signs its own "
                "certificates, name its authority's file in REQUESTS_CA_BUNDLE."
            ) from None
        except requests.RequestException:
            raise FeedAway("The FHIR server does not answer.") from None
        except ValueError:
            resource = None
        if not isinstance(resource, dict) or resource.get("resourceType") != kind:
            raise FeedAway(f"The FHIR server's answer to {what} is no {kind} in JSON.")
        return resource

"""A small FHIR R4 server on loopback, after https://hl7.org/fhir/R4/search.html and http.html."""

import json
import ssl
import threading
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

TYPES = """Patient Encounter Location Organization Observation DiagnosticReport Specimen Medication
    MedicationRequest MedicationAdministration Procedure"""
LARGEST_PAGE = 3


def _matches(resource, name, value):
    if name == "_lastUpdated":
        assert value.startswith("ge")
        updated = datetime.fromisoformat(resource["meta"]["lastUpdated"])
        return updated >= datetime.fromisoformat(value[2:])
    if name == "patient":
        return resource.get("subject", {}).get("reference") == f"Patient/{value}"
    return resource.get({"_id": "id", "status": "status"}[name]) in value.split(",")


class FhirServer(ThreadingHTTPServer):
    """Its clock is an hour behind the monitor's. `faults` are the next answers' status and body."""

    def __init__(self, clock, token, certificate=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.clock, self.token, self.types = clock, token, TYPES.split()
        if certificate:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(certificate)
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = self.own_url = f"http{'s' * bool(certificate)}://127.0.0.1:{self.server_port}/r4"
        self.resources, self.pages, self.faults, self.requests = {}, [], [], []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()

    def now(self):
        return datetime.fromtimestamp(60 * self.clock(), UTC) - timedelta(hours=1)

    def put(self, *resources, minutes_ago=0):
        meta = {"lastUpdated": (self.now() - timedelta(minutes=minutes_ago)).isoformat()}
        for resource in resources:
            resource = {"id": f"r{len(self.resources)}"} | resource | {"meta": meta}
            self.resources[resource["resourceType"], resource["id"]] = resource

    def answer(self, path, query):
        kind = path.removeprefix("/r4").strip("/")
        if kind == "metadata":
            rest = {"mode": "server", "resource": [{"type": name} for name in self.types]}
            return 200, {
                "resourceType": "CapabilityStatement",
                "fhirVersion": "4.0.1",
                "rest": [rest],
            }
        if "_page" in query:
            return 200, self.page(self.pages[int(query["_page"])])
        if kind not in self.types:
            return 404, {"resourceType": "OperationOutcome"}
        del query["_count"]
        found = [one for (own, _), one in self.resources.items() if own == kind]
        return 200, self.page(
            [one for one in found if all(_matches(one, *q) for q in query.items())]
        )

    def page(self, matches):
        entries = [{"resource": one, "search": {"mode": "match"}} for one in matches[:LARGEST_PAGE]]
        entries.append(
            {"resource": {"resourceType": "OperationOutcome"}, "search": {"mode": "outcome"}}
        )
        bundle = {"resourceType": "Bundle", "type": "searchset", "entry": entries}
        if rest := matches[LARGEST_PAGE:]:
            self.pages.append(rest)
            url = f"{self.own_url}?_page={len(self.pages) - 1}"
            bundle["link"] = [{"relation": "next", "url": url}]
        return bundle


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, parts = self.server, urlsplit(self.path)
        server.requests.append((self.headers["Host"], self.path))
        if server.faults:
            status, body = server.faults.pop(0)
        elif self.headers["Authorization"] != f"Bearer {server.token}":
            status, body = 401, {"resourceType": "OperationOutcome"}
        else:
            status, body = server.answer(parts.path, dict(parse_qsl(parts.query)))
        text = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response_only(status)
        self.send_header("Date", format_datetime(server.now(), usegmt=True))
        self.send_header("Content-Type", "application/fhir+json")
        self.send_header("Content-Length", str(len(text)))
        self.send_header("Location", f"{server.url}/elsewhere")
        self.end_headers()
        self.wfile.write(text)

"""Runs a monitor's cycles beside the server of its page."""

import logging
import socket
import ssl
import threading
from dataclasses import replace
from pathlib import Path

import uvicorn

from sepsismart.errors import SepsismartError
from sepsismart.ingest.hl7v2.address import is_loopback
from sepsismart.ward.access import Access
from sepsismart.ward.app import create_app
from sepsismart.ward.monitor import log
from sepsismart.ward.service import Settings, open_board


def serve(settings: Settings, access: Access, port: int) -> None:
    """Runs until interrupted. With a `certificate` in the settings, the page is HTTPS."""
    certificate = settings.certificate
    logging.basicConfig(format="%(asctime)s %(message)s")
    log.setLevel(logging.INFO)
    _check_certificate(certificate)
    with _listen(access.host, port) as listener, open_board(settings) as board:
        query = ""
        if not access.token:  # A token that the user chose is theirs to hand out, and is not shown.
            access = replace(access, token=board.monitor.state.token())
            query = f"?token={access.token}"
        # The access log would name stays.
        config = uvicorn.Config(
            create_app(board, access),
            access_log=False,
            log_level="warning",
            server_header=False,
            ssl_certfile=certificate,
        )
        host = f"[{access.host}]" if ":" in access.host else access.host
        address = f"http{'s' * bool(certificate)}://{host}:{listener.getsockname()[1]}/"
        folder = board.monitor.state.folder
        log.info("The ward is at %s%s and its state in %s", address, query, folder)
        if not certificate and not is_loopback(access.host):
            log.warning("Without --certificate, the token and the page travel unencrypted.")
        for endpoint in board.endpoints:
            log.info("Listening for HL7 at %s", endpoint)
        stop = threading.Event()
        threads = board.monitor.threads(stop, settings.interval, in_turn=bool(settings.replay))
        for thread in threads:
            thread.start()
        try:
            uvicorn.Server(config).run([listener])
        except KeyboardInterrupt:
            log.info("Stopping.")
        finally:
            stop.set()
            for thread in threads:
                thread.join()


def _check_certificate(certificate: Path | None) -> None:
    try:
        if certificate is not None:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate)
    except OSError as error:
        raise SepsismartError(f"{certificate} is no PEM file with a key and its chain.") from error


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise SepsismartError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Give another --port."
        ) from error

"""Puts a monitor together from a study's folder and a feed, and serves it."""

import hashlib
import logging
import os
import socket
import ssl
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import uvicorn
from rich.console import Console

from sepsismart.errors import SepsismartError
from sepsismart.extract.manifest import EVENTS
from sepsismart.scoring.model import Model, Redefined
from sepsismart.ward.access import Access, is_loopback
from sepsismart.ward.app import create_app
from sepsismart.ward.board import Board
from sepsismart.ward.features import LiveFeatures
from sepsismart.ward.feed import Clock, wall_minute
from sepsismart.ward.folder import FolderFeed
from sepsismart.ward.monitor import Monitor, log
from sepsismart.ward.postgres import PostgresFeed
from sepsismart.ward.replay import ReplayFeed
from sepsismart.ward.state import State
from sepsismart.warehouse.compiling import compile_features
from sepsismart.warehouse.project import Project

_AnyFeed = FolderFeed | PostgresFeed | ReplayFeed


@dataclass(frozen=True)
class Settings:
    """The options of `sepsismart serve`. With a warehouse to `replay`, `feed` is not read."""

    run_dir: Path
    feed: str = "feed"
    replay: Path | None = None
    state: Path | None = None
    source: str | None = None
    project: Path | None = None
    beds: int = 16
    step: int = 60
    interval: float = 5
    stale_minutes: int = 120
    keep_days: int | None = None


@contextmanager
def open_board(
    settings: Settings, clock: Clock = wall_minute, console: Console | None = None
) -> Iterator[Board]:
    """A monitor that is ready to cycle, as `board.monitor`."""
    model = Model(settings.run_dir)
    if not model.is_hourly:
        raise SepsismartError(
            f"The model in {model.folder} predicts once a stay, and a monitor needs an hourly one, "
            "such as the study early-warning gives. Use `sepsismart score` for this one."
        )
    study = model.study
    source, feeds = settings.source or EVENTS, study.provenance.feeds
    is_synthetic = study.provenance.is_synthetic
    with ExitStack() as stack:
        feed = _open_feed(settings, model, clock)
        stack.callback(feed.close)
        if isinstance(feed, ReplayFeed):
            # The facts are concepts already, so no source's own codes may apply to them.
            source, feeds = EVENTS, feed.store.complete_feeds([feed.source])
            is_synthetic |= feed.store.is_synthetic
        state = stack.enter_context(closing(_open_state(settings.state, model, feed)))
        project = Project(settings.project)
        compiled = compile_features(
            state.folder / "compiled",
            project,
            study.provenance.variables,
            console or Console(stderr=True),
        )
        features = LiveFeatures(compiled, state.folder / "work", source, feeds)
        stack.callback(features.close)
        monitor = Monitor(model, feed, state, features, settings.stale_minutes, settings.keep_days)
        patience = 60 + 2 * settings.interval
        yield Board(monitor, None if settings.replay else clock, is_synthetic, patience)


def _open_state(folder: Path | None, model: Model, feed: _AnyFeed) -> State:
    """Bound to its feed, so that one ward's patients never mix with another's, or with a trial."""
    if isinstance(feed, ReplayFeed):
        key = hashlib.sha256((feed.identity + model.fingerprint).encode()).hexdigest()
        folder = folder or Path("ward", f"replay-{key[:8]}")
    folder = folder or Path("ward", "live")
    if not isinstance(feed, FolderFeed):
        return State(folder, feed.identity)
    if folder.resolve().is_relative_to(feed.folder.resolve()):
        raise SepsismartError(
            f"The state {folder} would lie inside the feed. Give another --state."
        )
    # A relative path, so that the two folders can be moved together.
    way = os.path.relpath(feed.folder.resolve(), folder.resolve())
    return State(folder, way)


def _open_feed(settings: Settings, model: Model, clock: Clock) -> _AnyFeed:
    if settings.replay is not None:
        named = settings.source
        feed = ReplayFeed(
            settings.replay, [named] if named else model.study.sources, settings.beds, settings.step
        )
        try:
            if named and feed.source != named:
                raise SepsismartError(f"{settings.replay} has no stay of {named} with hours.")
            model.locate_features(feed.store.table("feature_catalog"), feed.source, True)
        except SepsismartError as error:
            feed.close()
            if isinstance(error, Redefined):
                raise Redefined(f"{error} {model.how_to_refit(settings.replay)}") from None
            raise
        return feed
    if settings.feed.startswith(("postgresql://", "postgres://")):
        return PostgresFeed(settings.feed, clock)
    # What is neither may be a mistyped address with a password in it, so it is not repeated.
    if not Path(settings.feed).expanduser().is_dir() and set(settings.feed) & set("@="):
        raise SepsismartError("The feed is neither a folder nor a postgresql:// address.")
    return FolderFeed(Path(settings.feed).expanduser(), clock)


def serve(settings: Settings, access: Access, port: int, certificate: Path | None = None) -> None:
    """Runs until interrupted. `certificate` is a PEM file with the key and the chain, for HTTPS."""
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
        stop = threading.Event()
        cycles = threading.Thread(target=board.monitor.run, args=(stop, settings.interval))
        cycles.start()
        try:
            uvicorn.Server(config).run([listener])
        except KeyboardInterrupt:
            log.info("Stopping.")
        finally:
            stop.set()
            cycles.join()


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

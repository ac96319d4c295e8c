"""Puts a monitor together from a study's folder and a feed."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console

from sepsismart.errors import SepsismartError
from sepsismart.ingest.address import SCHEMES
from sepsismart.ingest.feed import Clock, Feed, wall_minute
from sepsismart.ingest.folder import FolderFeed
from sepsismart.ingest.manifest import EVENTS
from sepsismart.scoring.model import Model, Redefined
from sepsismart.ward import require_extra
from sepsismart.ward.board import Board
from sepsismart.ward.features import LiveFeatures
from sepsismart.ward.monitor import Monitor
from sepsismart.ward.replay import ReplayFeed
from sepsismart.ward.state import State
from sepsismart.ward.task_features import marts_read
from sepsismart.warehouse.compiling import compile_features
from sepsismart.warehouse.project import Project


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
    time_zone: str | None = None


@contextmanager
def open_board(
    settings: Settings, clock: Clock = wall_minute, console: Console | None = None
) -> Iterator[Board]:
    """Open a monitor without a server, for a program that runs its cycles itself.

    Parameters
    ----------
    settings : Settings
        The study's folder, the feed and the other options of `sepsismart serve`.
    clock : callable
        Gives the present time, in minutes since 1970 in UTC. A replay keeps its own time.
    console : rich.console.Console, optional
        Where dbt's progress is shown at the first start.

    Returns
    -------
    Iterator[Board]
        A context manager. Its board answers as the API does, and `board.monitor.cycle()` reads the
        feed and scores what is due.

    Examples
    --------
    >>> settings = Settings(Path("runs/early"), replay=Path("warehouse.duckdb"), beds=4, step=120)
    >>> with open_board(settings) as board:
    ...     for _ in range(2):
    ...         has_more = board.monitor.cycle()
    ...     sorted(bed.bed for bed in board.ward().beds)
    ['1', '2', '3', '4']
    """
    model = Model(settings.run_dir)
    if not model.is_hourly:
        when = "at other times than each ICU hour" if model.task else "once a stay"
        raise SepsismartError(
            f"The model in {model.folder} predicts {when}, and a monitor needs an hourly one, "
            "such as the study early-warning gives. Use `sepsismart score` for this one."
        )
    study = model.study
    source, feeds = settings.source or EVENTS, study.provenance.feeds
    is_synthetic = study.provenance.is_synthetic
    with ExitStack() as stack:
        folder = settings.state or Path("ward", "live")
        feed: Feed
        if settings.replay is None:
            feed, identity = _live_feed(settings.feed, folder, clock, settings.time_zone)
            stack.callback(feed.close)
        else:
            sources = [settings.source] if settings.source else study.sources
            feed = replay = ReplayFeed(settings.replay, sources, settings.beds, settings.step)
            stack.callback(feed.close)
            _check_replay(replay, model, settings.source)
            # The facts are concepts already, so no source's own codes may apply to them.
            source, feeds = EVENTS, replay.store.complete_feeds([replay.source])
            is_synthetic |= replay.store.is_synthetic
            identity = replay.identity
            key = hashlib.sha256((identity + model.fingerprint).encode()).hexdigest()
            folder = settings.state or Path("ward", f"replay-{key[:8]}")
        state = stack.enter_context(closing(State(folder, identity)))
        project = Project(settings.project)
        compiled = compile_features(
            state.folder / "compiled",
            project,
            study.provenance.variables,
            console or Console(stderr=True),
            marts_read(model, settings.project is not None),
        )
        features = LiveFeatures(compiled, state.folder / "work", source, feeds, model)
        stack.callback(features.close)
        monitor = Monitor(model, feed, state, features, settings.stale_minutes, settings.keep_days)
        patience = 60 + 2 * settings.interval
        yield Board(monitor, None if settings.replay else clock, is_synthetic, patience)


def _live_feed(address: str, state: Path, clock: Clock, zone: str | None) -> tuple[Feed, str]:
    """A feed, and the identity that binds a state to it so that two wards' patients never mix."""
    if address.startswith(SCHEMES):
        require_extra("psycopg")
        from sepsismart.ward.postgres import PostgresFeed

        database = PostgresFeed(address, clock, zone)
        return database, database.identity
    folder = Path(address).expanduser()
    # What is neither may be a mistyped address with a password in it, so it is not repeated.
    if not folder.is_dir() and set(address) & set("@="):
        raise SepsismartError("The feed is neither a folder nor a postgresql:// address.")
    if state.resolve().is_relative_to(folder.resolve()):
        raise SepsismartError(f"The state {state} would lie inside the feed. Give another --state.")
    # A relative path, so that the two folders can be moved together.
    return FolderFeed(folder, clock, zone), os.path.relpath(folder.resolve(), state.resolve())


def _check_replay(feed: ReplayFeed, model: Model, source: str | None) -> None:
    if source and feed.source != source:
        raise SepsismartError(f"{feed.store.path} has no stay of {source} with hours.")
    catalog = feed.store.table("feature_catalog")
    if model.task:
        catalog = model.catalog_of_task(feed.store.describe_features)
    try:
        model.locate_features(catalog, feed.source, True)
    except Redefined as error:
        raise Redefined(f"{error} {model.how_to_refit(feed.store.path)}") from None

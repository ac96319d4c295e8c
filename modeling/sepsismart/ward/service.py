"""Puts a monitor together from studies' folders and feeds."""

import hashlib
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from rich.console import Console

from sepsismart.errors import SepsismartError
from sepsismart.ingest import fhir
from sepsismart.ingest.address import SCHEMES
from sepsismart.ingest.feed import Clock, Feed, wall_minute
from sepsismart.ingest.folder import FolderFeed
from sepsismart.ingest.hl7v2.address import SCHEMES as HL7_SCHEMES
from sepsismart.ingest.hl7v2.address import Endpoint
from sepsismart.ingest.manifest import EVENTS
from sepsismart.scoring.model import Model, Redefined
from sepsismart.ward import mllp, require_extra
from sepsismart.ward.board import Board
from sepsismart.ward.features import LiveFeatures, LiveTables, marts_read
from sepsismart.ward.fhir import FhirFeed
from sepsismart.ward.fhir_client import SCHEMES as FHIR_SCHEMES
from sepsismart.ward.fhir_records import MODELS as FHIR_MODELS
from sepsismart.ward.glance import Glance
from sepsismart.ward.mllp import Listeners, MllpFeed
from sepsismart.ward.monitor import Monitor
from sepsismart.ward.replay import ReplayFeed
from sepsismart.ward.scorer import Scorer
from sepsismart.ward.served import Served
from sepsismart.ward.state import Identity, State
from sepsismart.warehouse.compiling import compile_features, compile_models
from sepsismart.warehouse.project import Project


@dataclass(frozen=True)
class Settings:
    """The options of `sepsismart serve`. With a warehouse to `replay`, `feed` is not read.

    `run_dir` and `feed` each take one, or a list of several.
    """

    run_dir: Path | Sequence[Path]
    feed: str | Sequence[str] = "feed"
    replay: Path | None = None
    state: Path | None = None
    source: str | None = None
    project: Path | None = None
    beds: int = 16
    step: int = 60
    interval: float | None = None
    stale_minutes: int = 120
    keep_days: int | None = None
    time_zone: str | None = None
    care_units: Mapping[str, str] = field(default_factory=dict)
    senders: Sequence[str] = ()
    certificate: Path | None = None
    sender_authority: Path | None = None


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
    models = _models(settings.run_dir)
    first, source = models[0].model, settings.source or EVENTS
    is_synthetic = any(served.model.study.provenance.is_synthetic for served in models)
    with ExitStack() as stack:
        folder, feeds, endpoints = settings.state or Path("ward", "live"), dict[str, Feed](), []
        if settings.replay is None:
            for address in [settings.feed] if isinstance(settings.feed, str) else settings.feed:
                if address.startswith(HL7_SCHEMES):
                    endpoints.append(Endpoint.parse(address))
                    continue
                feed, identity = _live_feed(address, folder, clock, settings.time_zone)
                feeds[identity] = stack.enter_context(closing(feed))
        else:
            sources = [settings.source] if settings.source else first.study.sources
            replay = ReplayFeed(settings.replay, sources, settings.beds, settings.step)
            feeds[replay.identity] = stack.enter_context(closing(replay))
            for served in models:
                _check_replay(replay, served.model, settings.source)
                served.feeds, served.grain = tuple(replay.store.complete_feeds([replay.source])), 1
            # The facts are concepts already, so no source's own codes may apply to them.
            source, is_synthetic = EVENTS, is_synthetic or replay.store.is_synthetic
            key = replay.identity + "".join(served.model.fingerprint for served in models)
            name = f"replay-{hashlib.sha256(key.encode()).hexdigest()[:8]}"
            folder = settings.state or Path("ward", name)
        listeners = Listeners(
            endpoints, settings.senders, settings.certificate, settings.sender_authority
        )
        identities = [*feeds, *[mllp.IDENTITY] * bool(endpoints)]
        state = stack.enter_context(closing(State(folder, *identities)))
        scorer, glance = _scoring(settings, models, state, source, stack, console)
        for number, feed in enumerate(feeds.values()):
            if isinstance(feed, FhirFeed):
                work = state.folder / f"fhir-{number}"
                feed.use(LiveTables(_fhir_adapter(settings, first, state, console), work, source))
        if endpoints:
            options = settings.time_zone, settings.care_units, settings.keep_days
            feeds[mllp.IDENTITY] = hl7 = MllpFeed(state.folder, clock, *options)
            stack.enter_context(closing(hl7))
            stack.enter_context(closing(listeners)).start(hl7)
        numbered = {state.feed_numbers[identity]: feed for identity, feed in feeds.items()}
        monitor = Monitor(numbered, scorer, glance, settings.keep_days)
        patience = 60 + 2 * (settings.interval or max(feed.interval for feed in feeds.values()))
        live_clock = None if settings.replay else clock
        yield Board(monitor, live_clock, is_synthetic, patience, listeners.endpoints)


def _models(run_dirs: Path | Sequence[Path]) -> list[Served]:
    models: dict[str, Served] = {}
    for model in map(Model, [run_dirs] if isinstance(run_dirs, str | Path) else run_dirs):
        if not model.is_hourly:
            when = "at other times than each ICU hour" if model.task else "once a stay"
            raise SepsismartError(
                f"The model in {model.folder} predicts {when}, and a monitor needs an hourly one, "
                "such as the study early-warning gives. Use `sepsismart score` for this one."
            )
        name, trained = model.folder.resolve().name, model.study.provenance
        if name in models or any(s.model.fingerprint == model.fingerprint for s in models.values()):
            raise SepsismartError(
                f"{model.folder} has the name or the model of another folder that you gave. The "
                "board shows each model once, under its folder's name."
            )
        models[name] = Served(model, name, tuple(trained.feeds), trained.vital_sign_minutes)
    return list(models.values())


def _scoring(
    settings: Settings,
    models: list[Served],
    state: State,
    source: str,
    stack: ExitStack,
    console: Console | None,
) -> tuple[Scorer, Glance]:
    compiled = compile_features(
        state.folder / "compiled",
        Project(settings.project),
        models[0].model.study.provenance.variables,
        console or Console(stderr=True),
        marts_read([served.model for served in models], settings.project is not None),
    )
    features = stack.enter_context(closing(LiveFeatures(compiled, state.folder / "work", source)))
    identities = []
    for served in models:
        served.prepare(features, state)
        definitions = None if served.is_outdated else features.definitions
        identities.append(
            Identity(served.name, served.outcome or "", served.model.fingerprint, definitions)
        )
    for served, number in zip(models, state.bind(identities), strict=True):
        served.number = number
    tables = partial(LiveTables, compiled, state.folder / "glance", source, "observation_steps")
    glance = stack.enter_context(closing(Glance(state, tables)))
    # A replay's clock jumps, and its alarms are to be those of `score`.
    return Scorer(models, state, features, settings.stale_minutes, not settings.replay), glance


def _fhir_adapter(settings: Settings, model: Model, state: State, console: Console | None) -> Path:
    return compile_models(
        state.folder / "compiled-fhir",
        Project(settings.project),
        model.study.provenance.variables,
        console or Console(stderr=True),
        fhir.ADAPTER,
        {"steps": FHIR_MODELS},
    )


def _live_feed(address: str, state: Path, clock: Clock, zone: str | None) -> tuple[Feed, str]:
    """A feed, and the identity that binds a state to it so that two wards' patients never mix."""
    if address.startswith(SCHEMES):
        require_extra("psycopg")
        from sepsismart.ward.postgres import PostgresFeed

        database = PostgresFeed(address, clock, zone)
        return database, database.identity
    if address.startswith(FHIR_SCHEMES):
        server = FhirFeed(address, clock, zone)
        return server, server.identity
    folder = Path(address).expanduser()
    # What is neither may be a mistyped address with a password in it, so it is not repeated.
    if not folder.is_dir() and set(address) & set("@="):
        raise SepsismartError(
            "The feed is neither a folder nor an mllp://, https:// or postgresql:// address."
        )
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

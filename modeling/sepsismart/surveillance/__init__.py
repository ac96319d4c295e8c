"""One offline page for a hospital's sepsis committee. It holds no id and no small count."""

from datetime import date

import polars as pl

from sepsismart.errors import SepsismartError
from sepsismart.report.page import (
    DASH,
    Block,
    Facts,
    Highlights,
    Note,
    Section,
    render_page,
)
from sepsismart.store import Store
from sepsismart.surveillance import care, counts
from sepsismart.surveillance.admissions import Admissions, read
from sepsismart.surveillance.disclosure import ROUNDING, Disclosure

LEAST = 11
_HEADLINES = (
    ("died_hospital", "Died in hospital", "died"),
    ("hour1_met", "Hour-1 bundle", "met it"),
)
_MARTS = ("label_encounter_sepsis", "sepsis_episodes", "sepsis_bundle", "sepsis_microbiology")


def surveillance_page(
    store: Store,
    *,
    source: str | None = None,
    site: str | None = None,
    definition: str = "sepsis3",
    since: date | None = None,
    until: date | None = None,
    least: int = LEAST,
) -> str:
    """Cases, deaths, bundles, antibiotics, organisms and definitions, as one HTML document.

    Parameters
    ----------
    store : Store
    source, site : str, optional
        Only this source, or this hospital. Otherwise each source has its own sections.
    definition : str
        A definition of `sepsis_episodes`.
    since, until : datetime.date, optional
        Days of the first and the last month to cover.
    least : int
        The smallest count that is shown, other than zero.

    Returns
    -------
    str

    Examples
    --------
    >>> "Sepsis surveillance" in surveillance_page(store, source="mimic3")
    True
    """
    if not {f"marts.{mart}" for mart in _MARTS} <= set(store.tables):
        raise SepsismartError(f"{store.path} has no episodes of sepsis. Build it again.")
    labels = store.sql(
        "select distinct source, definition from label_encounter_sepsis order by all"
    )
    if labels.is_empty():
        raise SepsismartError("Surveillance needs a source with times, and a registry has none.")
    for column, given in (("source", source), ("definition", definition)):
        if given is not None and given not in labels[column]:
            known = ", ".join(labels[column].unique().sort())
            raise SepsismartError(f"No episodes have the {column} '{given}'. Try {known}.")
    names = [source] if source else labels["source"].unique().sort()
    found = {name: _chosen(read(store, name, definition), site, since, until) for name in names}
    if not (found := {name: rows for name, rows in found.items() if rows.height}):
        raise SepsismartError(
            "No admission is of that hospital and those months. `encounters.site` has the "
            "hospitals' names, and --since and --until need a source with real dates."
        )
    sections = [
        Section(f"{name}: {title}" if len(found) > 1 else title, blocks)
        for name, rows in found.items()
        for title, blocks in _sections(store, name, definition, Admissions(rows, Disclosure(least)))
    ]
    subtitle = f"{site or ', '.join(found)}. Warehouse {store.fingerprint[:12]}"
    return render_page("Sepsis surveillance", subtitle, [*sections, _reading(least)])


def _chosen(
    rows: pl.DataFrame, site: str | None, since: date | None, until: date | None
) -> pl.DataFrame:
    return rows.filter(
        pl.lit(True) if site is None else pl.col("site") == site,
        pl.lit(True) if since is None else pl.col("month") >= since.replace(day=1),
        pl.lit(True) if until is None else pl.col("month") <= until,
    )


def _sections(
    store: Store, source: str, definition: str, admissions: Admissions
) -> list[tuple[str, list[Block]]]:
    """What is counted first has the first claim to be exact."""
    disclosure = admissions.disclosure
    cases = disclosure.count(admissions.cases)
    summary = _summary(store, source, definition, admissions)
    if cases.is_hidden or not cases.high:
        return [("Summary", [*summary, "The cases are too few for anything more to be shown."])]
    over_time, places = counts.over_time(admissions), counts.places(admissions)
    organisms = counts.organisms(admissions)
    definitions = counts.definitions(admissions, store, source, definition, cases)
    antibiotics, growth = care.antibiotics(admissions), care.growth(admissions)
    return [
        ("Summary", summary),
        ("Cases over time", over_time),
        ("Where sepsis began", places),
        ("Observed and expected deaths", care.mortality(admissions)),
        ("Bundles", care.bundles(admissions)),
        ("Time to antibiotics", antibiotics),
        ("Organisms", [*organisms, growth]),
        ("Other definitions", definitions),
    ]


def _summary(store: Store, source: str, definition: str, admissions: Admissions) -> list[Block]:
    disclosure, rows = admissions.disclosure, admissions.rows
    untold = admissions.yes(pl.col("is_septic").is_null())
    cases = disclosure.count(admissions.cases)
    judged = cases + disclosure.count(admissions.no("is_septic"))
    items = [("Cases", str(cases) if (~untold).any() else DASH, f"in {judged} admissions")]
    for flag, label, verb in _HEADLINES if cases.low else ():
        share = care.overall(admissions, flag)
        detail = f"{share.yes} {verb}, {share.no} did not" if share.total.high else "cannot be told"
        items.append((label, care.in_percent(share), detail))
    if disclosure.fits()(known := care.timed(admissions)):
        median = care.quartiles(admissions, known).value
        items.append(("First antibiotic", f"{median:,.0f} min", "median, from suspicion"))
    query = "select description from seeds.sepsis_definitions where definition = ?"
    rule = f"{definition} ({store.sql(query, [definition]).item()})"
    facts = {"A case": f"An admission with sepsis by {rule}. It counts once, at its first episode."}
    if admissions.has_calendar and judged.low >= disclosure.least:
        first, last = rows["month"].drop_nulls().sort()[[0, -1]]
        facts["When"] = f"Admissions from {first:%B %Y} to {last:%B %Y}."
    if (repeats := disclosure.count(admissions.yes(pl.col("episodes") > 1))).high:
        facts["Repeats"] = f"{repeats} cases had a further episode."
    if untold.any():
        reason = rows.filter(untold)["reason"].mode().min()
        is_common = disclosure.fits()(admissions.yes(pl.col("reason") == reason))
        why = f" The commonest reason: {reason!s}." * bool(is_common)
        facts["Left out"] = f"{disclosure.count(untold)} admissions cannot be judged.{why}"
    query = "select bool_or(is_synthetic) from meta.sources where source = ?"
    made_up = Note("These patients are synthetic. Their figures prove nothing clinical.", "warning")
    return [*[made_up] * bool(store.sql(query, [source]).item()), Highlights(items), Facts(facts)]


def _reading(least: int) -> Section:
    hiding = (
        f"No count from 1 to {least - 1} is shown. Small units are pooled, and short periods "
        "joined. Where an exact count would give a small one away by subtraction, it is rounded "
        f"to the nearest {ROUNDING} and marked ~, or given as a range. Percentages follow from the "
        "counts as shown. Two pages that cover nearly the same patients can still be subtracted."
    )
    return Section(
        "Reading this page",
        [
            hiding if least > 1 else Note("Small counts are shown. Do not share this page.", "bad"),
            "Cases are found by rules from the electronic record, and nobody has reviewed their "
            "charts. What a record cannot tell is left out, and never counted as a failure.",
        ],
    )

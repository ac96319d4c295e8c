"""The sections that count cases: when and where, what grew, and by which definition."""

import polars as pl

from sepsismart.report.page import DASH, Block, Note, Table, percent
from sepsismart.store import Store
from sepsismart.surveillance import plots
from sepsismart.surveillance.admissions import NOT_RECORDED, Admissions, either, period_name
from sepsismart.surveillance.disclosure import Count, Mask, pooled


def breakdown(
    admissions: Admissions, name: str, heading: str, groups: dict[str, Mask], caption: str
) -> list[Block]:
    """A table of the groups' cases. One group alone would only repeat the total."""
    if len(groups) < 2:
        return []
    counts = admissions.disclosure.counts(list(groups.values()))
    total = sum(count.value for count in counts)
    rows = [
        {heading: label, "Cases": str(count)}
        | {"Share": DASH if count.is_hidden else percent(count.value / total, 0)}
        for label, count in zip(groups, counts, strict=True)
    ]
    return [Table(name, caption, rows)]


def over_time(admissions: Admissions) -> list[Block]:
    disclosure, blocks = admissions.disclosure, list[Block]()
    if not admissions.has_calendar:
        why = (
            "This source shifts each patient's dates"
            if admissions.rows["is_shifted"][0]
            else "This source has no dates"
        )
        blocks.append(Note(f"{why}, so nothing is given by month."))
    judged = admissions.yes(pl.col("is_septic").is_not_null())
    periods = admissions.by_period(judged, disclosure.fits(admissions.cases))
    if len(periods) < 2:
        return blocks or ["The cases are too few, or their time too short, to show a trend."]
    cases = disclosure.counts([mask & admissions.cases for _, mask in periods])
    totals = disclosure.counts([mask for _, mask in periods])
    rows = [
        {"Period": period_name(names), "Cases": str(own), "Admissions": str(total)}
        | {"Per 100": DASH if own.is_hidden else f"{100 * own.value / total.value:.1f}"}
        for (names, _), own, total in zip(periods, cases, totals, strict=True)
    ]
    caption = "Cases by the month of admission, among those that could be judged"
    if not admissions.has_calendar:
        return [*blocks, Table("periods", "Cases by the source's own periods", rows)]
    heights = [0 if count.is_hidden else count.value for count in cases]
    return [
        plots.cases([names for names, _ in periods], heights),
        Table("periods", caption, rows),
    ]


def places(admissions: Admissions) -> list[Block]:
    cases, fits = admissions.cases, admissions.disclosure.fits()
    settings = admissions.by_setting(cases, fits)
    # Units are pooled within their setting, so that the two tables cannot be subtracted.
    units = {
        f"{setting}: {unit}" if unit not in ("", setting, NOT_RECORDED) else setting: mask
        for setting, own in settings.items()
        for unit, mask in (
            admissions.by("care_unit", own, fits, "other units") or {"": own}
        ).items()
    }
    sites = admissions.by("site", cases, fits, "Other hospitals")
    origins = admissions.by("onset_setting", cases, fits, "Other")
    origins = {name.capitalize(): mask for name, mask in origins.items()}
    tables = [
        ("settings", "Setting", settings, "Where the patient was at the onset"),
        ("units", "Unit", units if len(units) > len(settings) else {}, "The unit at the onset"),
        ("sites", "Hospital", sites, "Cases by hospital"),
        (
            "origins",
            "Onset",
            origins,
            "Sepsis that the patient came with, or that began in hospital",
        ),
    ]
    blocks = [block for table in tables for block in breakdown(admissions, *table)]
    return blocks or ["The cases are in one place, or too few to be divided."]


def organisms(admissions: Admissions) -> list[Block]:
    cases, fits = admissions.cases, admissions.disclosure.fits()
    grew = cases & admissions.yes(pl.col("organism").is_not_null())
    nothing = cases & admissions.yes("grew_nothing")
    if not (grew | nothing).any():
        return ["No case has a culture with a recorded organism or result."]
    groups = admissions.by("organism", grew, fits, "Other organisms") or {"A pathogen": grew}
    rest = [(["No pathogen"], nothing), (["No result"], cases & ~grew & ~nothing)]
    pools = pooled(rest, fits) or [(["No pathogen", "No result"], cases & ~grew)]
    groups |= {either(names): mask for names, mask in pools if mask.any()}
    sites = admissions.by("infection_site", cases, fits, "Other sites")
    tables = [
        (
            "organisms",
            "Organism",
            groups,
            "Each case's likeliest pathogen. Screens and likely contaminants do not count",
        ),
        (
            "infection_sites",
            "Site",
            sites,
            "The likely site of infection, from cultures or diagnosis codes",
        ),
    ]
    blocks = [
        block
        for name, heading, own, caption in tables
        for block in breakdown(
            admissions, name, heading, {_in_words(k): v for k, v in own.items()}, caption
        )
    ]
    return blocks or ["The cases are too few to be divided by organism."]


def _in_words(name: str) -> str:
    return name[0].upper() + name[1:].replace("_", " ")


def definitions(
    admissions: Admissions, store: Store, source: str, chosen: str, base: Count
) -> list[Block]:
    """Totals follow from the counts beside them, so they cannot give a hidden one away."""
    # A definition by diagnosis codes, or of the ICU's first day, is kept for stays only.
    labels = store.sql(
        """
        select definition, encounter_id, is_septic, false as of_stays
        from label_encounter_sepsis where source = $source and is_septic is not null
        union all
        select definition, encounter_id, bool_or(is_septic), true
        from label_sepsis join stays using (source, stay_id)
        where source = $source and definition not in (select definition from label_encounter_sepsis)
        group by all having bool_or(is_septic) or count(is_septic) = count(*)
        """,
        {"source": source},
    )
    meanings = store.sql("select definition, description from seeds.sepsis_definitions").rows()
    disclosure, ids = admissions.disclosure, admissions.rows["encounter_id"]
    in_icu = ids.is_in(labels.filter("of_stays")["encounter_id"].implode()).to_numpy()
    tables: dict[bool, list[dict[str, str]]] = {False: [], True: []}
    bases = {False: base, True: disclosure.count(admissions.cases & in_icu)}
    for name, meaning in sorted(meanings, key=lambda row: (row[0] != chosen, row[0])):
        own = labels.filter(definition=name)
        if own.is_empty() or name == chosen:
            continue
        of_stays = own["of_stays"][0]
        septic = ids.is_in(own.filter("is_septic")["encounter_id"].implode()).to_numpy()
        cases = admissions.cases & (in_icu | (not of_stays))
        gained = disclosure.count(septic & ~cases)
        if (cases & septic).sum() < (cases & ~septic).sum():
            kept = disclosure.count(cases & septic)
            lost = bases[of_stays] - kept
        else:
            lost = disclosure.count(cases & ~septic)
            kept = bases[of_stays] - lost
        cells = {"Cases": kept + gained, "Gained": gained, "Lost": lost}
        tables[of_stays].append(
            {"Definition": name} | {k: str(v) for k, v in cells.items()} | {"Meaning": meaning}
        )
    captions = {
        False: f"All admissions, of which {chosen} finds {bases[False]}",
        True: f"Admissions with an ICU stay, of which {chosen} finds {bases[True]}",
    }
    return [
        f"A gained admission is septic by the other definition alone. A lost one is septic by "
        f"{chosen} alone: by the other it is negative, or cannot be told.",
        *(Table(f"definitions_{int(k)}", captions[k], rows) for k, rows in tables.items() if rows),
    ]

"""One source's admissions, each with its first episode of sepsis, and ways to group them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import polars as pl

from sepsismart.store import Store
from sepsismart.surveillance.disclosure import Disclosure, Group, Mask, in_runs, pooled

SETTINGS = {
    "ed": "Emergency room",
    "ward": "Ward",
    "step_down": "Step-down",
    "icu": "ICU",
    "theatre": "Theatre",
}
NOT_RECORDED = "Unknown"
# MIMIC, in any format, moves each patient's dates to some year after 2100.
_FIRST_SHIFTED_YEAR = 2090

_QUERY = """
    with first_stays as (
        select source, encounter_id, sapsii
        from stays join scores_first_day using (source, stay_id)
        where source = $source and setting = 'icu'
        qualify row_number() over (partition by encounter_id order by stay_number, stay_id) = 1
    ),
    {firsts}
    select encounters.encounter_id, encounters.site, encounters.period, encounters.age_years,
        encounters.sex = 'male' as is_male, encounters.died_hospital, encounters.admitted_at,
        labels.is_septic, labels.reason, labels.episodes, first_stays.sapsii,
        cases.setting, cases.care_unit, cases.onset_setting, cases.sofa,
        date_trunc('month', coalesce(encounters.admitted_at, cases.onset_at))::date as month,
        bundle.first_antibiotic, bundle.minutes_to_antibiotic, bundle.antibiotic_is_order,
        bundle.hour1_met, bundle.sep1_approx_met, bundle.blood_culture_before_antibiotic,
        bundle.minutes_to_antibiotic <= 60 as antibiotic_in_an_hour,
        bundle.fluids_met, bundle.lactate_repeated,
        growth.organism, growth.infection_site, growth.has_bacteraemia, growth.is_covered,
        growth.reason = 'no pathogen grew' as grew_nothing
    from encounters
    join label_encounter_sepsis as labels using (source, encounter_id)
    left join first_stays using (source, encounter_id)
    left join cases using (source, encounter_id)
    left join bundle using (source, encounter_id)
    left join growth using (source, encounter_id)
    where source = $source and labels.definition = $definition
    order by encounter_id
""".format(
    firsts=", ".join(
        f"{name} as (from {mart} where definition = $definition and episode_number = 1)"
        for name, mart in [
            ("cases", "sepsis_episodes"),
            ("bundle", "sepsis_bundle"),
            ("growth", "sepsis_microbiology"),
        ]
    )
)


def read(store: Store, source: str, definition: str) -> pl.DataFrame:
    """`month` is that of the admission. It is null if the source has no real dates."""
    rows = store.sql(_QUERY, {"source": source, "definition": definition})
    is_real = pl.col("month").dt.year().median() < _FIRST_SHIFTED_YEAR
    return rows.with_columns(
        month=pl.when(is_real).then("month"), is_shifted=(~is_real).fill_null(False)
    )


@dataclass
class Admissions:
    rows: pl.DataFrame
    disclosure: Disclosure

    def yes(self, flag: str | pl.Expr) -> Mask:
        return self.rows.select(flag).to_series().fill_null(False).to_numpy()

    def no(self, flag: str) -> Mask:
        return self.yes(~pl.col(flag))

    def numbers(self, *columns: str) -> np.ndarray:
        return self.rows.select(pl.col(columns).cast(float)).to_numpy()

    @cached_property
    def cases(self) -> Mask:
        return self.yes("is_septic")

    @cached_property
    def has_calendar(self) -> bool:
        return self.rows["month"].count() > 0

    def groups(
        self, column: str, among: Mask, names: Mapping[str, str] | None = None
    ) -> list[Group]:
        texts = self.rows[column].cast(str).replace(names or {}).fill_null(NOT_RECORDED)
        return [
            ([name], among & (texts == name).to_numpy()) for name in texts.filter(among).unique()
        ]

    def by(
        self, column: str, among: Mask, fits: Callable[[Mask], bool], others: str
    ) -> dict[str, Mask]:
        """A rare name could point to a patient, so a pool names only the large groups in it."""
        groups = self.groups(column, among)
        large = {name for [name], mask in groups if self.disclosure.fits()(mask)}
        named: dict[str, Mask] = {}
        for names, mask in pooled(groups, fits):
            own = ", ".join(name for name in names if name in large)
            label = own if large.issuperset(names) else f"{own} and others" if own else others
            label = others if len(large.intersection(names)) > 2 else label
            named[label] = mask | named.get(label, False)
        return named if len(named) > 1 or len(groups) == 1 else {}

    def by_setting(self, among: Mask, fits: Callable[[Mask], bool]) -> dict[str, Mask]:
        groups = pooled(self.groups("setting", among, SETTINGS), fits)
        return {either(names): mask for names, mask in groups}

    def by_period(self, among: Mask, fits: Callable[[Mask], bool], most: int = 60) -> list[Group]:
        """By month, quarter, half-year or year: the shortest that are few and mostly fit."""
        if not self.has_calendar:
            periods = self.groups("period", among & self.yes(pl.col("period").is_not_null()))
            return in_runs(sorted(periods, key=lambda group: group[0]), fits)
        months = self.rows["month"].dt.year() * 12 + self.rows["month"].dt.month() - 1
        numbers = months.fill_null(-1).to_numpy()
        if not (dated := numbers[among & (numbers >= 0)]).size:
            return []
        span = np.arange(dated.min(), dated.max() + 1)
        for step in (1, 3, 6, 12):
            periods = [
                ([_month_name(n) for n in own], among & (numbers >= own[0]) & (numbers <= own[-1]))
                for own in np.split(span, np.flatnonzero(span[1:] % step == 0) + 1)
            ]
            share = np.mean([fits(mask) for _, mask in periods if mask.any()])
            if share >= 0.7 and len(periods) <= most:
                break
        return in_runs(periods, fits)


def either(names: list[str]) -> str:
    """The name of a pool of our own categories."""
    *first, last = [names[0], *(name if name.isupper() else name.lower() for name in names[1:])]
    return f"{', '.join(first)} or {last}" if first else last


def _month_name(number: int) -> str:
    return f"{date(number // 12, number % 12 + 1, 1):%b %Y}"


def period_name(names: list[str]) -> str:
    first, last = names[0], names[-1]
    if first == last:
        return first
    if first[-5:] == last[-5:]:
        return f"{first[:-5]}\N{EN DASH}{last}"
    return f"{first} to {last}"

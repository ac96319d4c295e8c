"""`sepsismart explain`: one stay's label, told from `marts.sepsis_evidence`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import polars as pl

from sepsismart.errors import SepsismartError
from sepsismart.quality.admission import VERDICTS, admission_blocks, hours, source_row
from sepsismart.report.page import Table
from sepsismart.store import Store

_SOFA_PARTS = ("respiration", "coagulation", "liver", "cardiovascular", "cns", "renal")
_ORGAN_RULES = {
    "threshold": "SOFA of {sofa_points} or more",
    "rise": "a rise in SOFA of {sofa_points} over its lowest so far",
    "rise_within_24h": "a rise in SOFA of {sofa_points} within 24 h",
    "first_day": "a first-day SOFA of {sofa_points} or more",
    "sofa2": "SOFA-2 of {sofa_points} or more",
}


@dataclass(frozen=True)
class Explanation:
    """`label` and `rule` are the chosen definition's; `labels` has every definition."""

    stay: dict[str, Any]
    label: dict[str, Any]
    rule: dict[str, Any]
    labels: pl.DataFrame
    evidence: pl.DataFrame
    sofa: pl.DataFrame
    admission: list[str | Table]

    @property
    def headline(self) -> str:
        label = self.label
        return (
            f"{label['source']} stay {label['stay_id']}, by {label['definition']}: "
            f"{VERDICTS[label['is_septic']]} ({label['reason']})."
        )

    @property
    def score(self) -> str:
        return "SOFA-2" if self.rule["organ_failure"] == "sofa2" else "SOFA"

    def blocks(self) -> list[str | Table]:
        tables = [self._infection(), self._organs(), self._codes(), self._definitions()]
        return [self.headline, *self._story(), *tables, *self.admission]

    @property
    def _raises_suspicion(self) -> pl.Expr:
        return pl.any_horizontal(
            (pl.col("kind") == kind)
            & pl.col("event_minute").eq_missing(self.label[f"{kind}_minute"])
            for kind in ("antibiotic", "culture")
        )

    def _story(self) -> Iterator[str]:
        label, rule = self.label, self.rule
        yield f"Definition: {rule['description']}."
        if self.stay["is_timed"]:
            icu_hours = self.stay["icu_hours"]
            length = "" if icu_hours is None else f" The stay lasted {icu_hours:.1f} h."
            yield f"Times are hours from ICU admission.{length}"
        if label["suspicion_minute"] is not None:
            pair = [
                f"{row['kind']} {'in' if row['precision_minutes'] > 1 else 'at'} {_when(row)}"
                for row in self.evidence.filter(self._raises_suspicion)
                .unique("kind", keep="first", maintain_order=True)
                .to_dicts()
            ]
            yield f"Suspicion at {hours(label['suspicion_minute'])}: {', '.join(pair)}."
            needed = _ORGAN_RULES.get(rule["organ_failure"], "organ failure").format_map(rule)
            if rule["method"] == "cdc_ase":
                needed = "an organ dysfunction within two calendar days of the blood culture"
            if rule["hours_before"] is not None:
                needed += (
                    f", from {rule['hours_before']} h before suspicion "
                    f"to {rule['hours_after']} h after"
                )
            yield f"Needed: {needed}."
            if label["organ_failure_minute"] is None:
                yield "That was not found."
            elif label["sofa"] is None:
                yield f"Found at {hours(label['organ_failure_minute'])}."
            else:
                yield (
                    f"Found at {hours(label['organ_failure_minute'])}: "
                    f"{self.score} {label['sofa']}, against a baseline of {label['baseline_sofa']}."
                )
        if label["onset_minute"] is not None:
            yield f"Onset at {hours(label['onset_minute'])}."
        if label["shock_minute"] is not None:
            yield f"Septic shock at {hours(label['shock_minute'])}."

    def _infection(self) -> Table:
        """Each drug's first dose, every culture, and the pair that raised the suspicion."""
        kind = pl.col("kind")
        events = (
            self.evidence.filter(kind.is_in(["antibiotic", "culture"]))
            .with_columns(decides=self._raises_suspicion)
            .filter(pl.col("decides") | (kind == "culture") | pl.col("item").is_first_distinct())
        )
        rows = [
            {
                "time": _when(row),
                "kind": row["kind"],
                "item": row["item"],
                "role": "suspicion" if row["decides"] else "",
                "source row": source_row(row),
            }
            for row in events.to_dicts()
        ]
        return Table("infection", "Cultures, and the start of each antibiotic", rows)

    def _dysfunctions(self) -> Table:
        rows = [
            {
                "dysfunction": row["item"],
                "value": "new" if row["value"] is None else f"{row['value']:.4g} {row['unit']}",
                "time": hours(row["event_minute"]),
                "source row": source_row(row),
            }
            for row in self.evidence.filter(kind="organ").to_dicts()
        ]
        return Table("organs", "The first sign of each organ dysfunction", rows)

    def _organs(self) -> Table:
        if self.rule["method"] == "cdc_ase":
            return self._dysfunctions()
        organs = self.evidence.filter(kind="organ").sort("component", "item")
        rows = [
            {
                "organ": row["component"],
                "points": row["points"],
                "from": row["item"],
                "value": "dose unknown" if row["value"] is None else f"{row['value']:.4g}",
                "unit": row["unit"],
                "time": hours(row["event_minute"]),
                "source row": source_row(row),
            }
            for row in organs.to_dicts()
        ]
        hour = organs["sofa_hour"].max()
        when = ", its highest" if self.label["organ_failure_minute"] is None else ""
        when = " (the first day)" if self.rule["organ_failure"] == "first_day" else when
        if self.score == "SOFA-2":
            when = " (urine, dialysis, SpO2 and support count too, and have no row here)"
        caption = f"{self.score} at hour {hour!s}{when}; an organ not listed counts 0"
        return Table("organs", caption, rows)

    def _codes(self) -> Table:
        codes = self.evidence.filter(kind="code").to_dicts()
        rows = [{"code": row["item"], "source row": source_row(row)} for row in codes]
        return Table("codes", "Diagnosis codes", rows)

    def _definitions(self) -> Table:
        rows = [
            {
                "definition": row["definition"],
                "label": VERDICTS[row["is_septic"]],
                "onset": hours(row["onset_minute"]),
                "reason": row["reason"],
            }
            for row in self.labels.to_dicts()
        ]
        return Table("definitions", "By every definition (choose one with --definition)", rows)


def explain(store: Store, source: str, stay_id: str, definition: str) -> Explanation:
    if source not in store.sources:
        known = ", ".join(store.sources)
        raise SepsismartError(f"{store.path} has no source '{source}'. It has {known}.")

    def of_stay(mart: str, order: str) -> pl.DataFrame:
        query = f"select * from marts.{mart} where source = ? and stay_id = ? order by {order}"
        return store.sql(query, [source, stay_id])

    stays, labels = of_stay("stays", "stay_id"), of_stay("label_sepsis", "definition")
    if stays.is_empty():
        raise SepsismartError(
            f"{source} has no stay '{stay_id}'. Give a stay_id or an encounter_id of the marts."
        )
    if definition not in labels["definition"]:
        known = ", ".join(labels["definition"])
        raise SepsismartError(f"There is no definition '{definition}'. There are {known}.")
    evidence = of_stay("sepsis_evidence", "event_minute, item, origin, row_id")
    if "marts.treatments" in store.tables:
        evidence = _with_drug_names(evidence, store, source, stays["encounter_id"][0])
    rule = store.table("seeds.sepsis_definitions").filter(definition=definition).row(0, named=True)
    if rule["organ_failure"] == "sofa2":
        scores = of_stay("scores_hourly", "hour").select("hour", "^sofa2_.*$")
        scores = scores.rename(lambda name: name.removeprefix("sofa2_"))
    else:
        scores = of_stay("sofa_hourly", "hour").select("hour", *_SOFA_PARTS)
    return Explanation(
        stay=stays.row(0, named=True),
        label=labels.filter(definition=definition).row(0, named=True),
        rule=rule,
        labels=labels,
        evidence=evidence.filter(pl.col("definition").fill_null(definition) == definition),
        sofa=scores,
        admission=admission_blocks(store, source, stays["encounter_id"][0], definition),
    )


def _with_drug_names(
    evidence: pl.DataFrame, store: Store, source: str, encounter_id: str
) -> pl.DataFrame:
    """The evidence has only the code of a drug that was recognised by its code."""
    names = store.sql(
        """
        select class as kind, origin, row_id, min(coalesce(name, ingredient)) as drug
        from marts.treatments where source = ? and encounter_id = ? and class = 'antibiotic'
        group by all having count(distinct ingredient) = 1
        """,
        [source, encounter_id],
    )
    named = evidence.join(names, ["kind", "origin", "row_id"], "left", maintain_order="left")
    return named.with_columns(item=pl.coalesce("drug", "item")).drop("drug")


def _when(row: dict[str, Any]) -> str:
    time = hours(row["event_minute"])
    return f"the day from {time}" if row["precision_minutes"] > 1 else time

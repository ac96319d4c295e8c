"""What the bundled training sets predict, and why a source may be missing from one."""

from dataclasses import dataclass

from sepsismart.store import Store


@dataclass(frozen=True)
class TrainingSet:
    """`cohort` is the one that its stays come from, and `death` its column of label_mortality."""

    outcome: str
    cohort: str | None = None
    death: str | None = None


_BUNDLED = {
    "train_mortality_30d": TrainingSet("death within 30 days", "cohort_sepsis3", "died_30d"),
    "train_mortality_28d": TrainingSet("death within 28 days", "cohort_sepsis3", "died_28d"),
    "train_mortality_hospital": TrainingSet("death in hospital", "cohort_sepsis3", "died_hospital"),
    "train_mortality_coded_hospital": TrainingSet(
        "death in hospital", "cohort_sepsis_coded", "died_hospital"
    ),
    "train_mortality_coded_icu": TrainingSet("death in the ICU", "cohort_sepsis_coded", "died_icu"),
    "train_later_sepsis": TrainingSet("sepsis at any later time in the ICU stay", "cohort_at_risk"),
    "train_onset": TrainingSet("the onset of sepsis within the next 5 hours", "cohort_at_risk"),
}


def about(name: str) -> TrainingSet:
    """Nothing is assumed of a user's own training set, whatever it is called."""
    return _BUNDLED.get(name, TrainingSet(f"the label of {name}"))


def training_sets(store: Store) -> list[str]:
    return [t.removeprefix("marts.") for t in store.tables if t.startswith("marts.train_")]


def sources_in(store: Store, name: str) -> list[str]:
    query = f"select distinct source from {store.marts.rows(name)} order by source"
    return store.sql(query)["source"].to_list()


def follow_up(store: Store, name: str, sources: list[str]) -> tuple[int, int]:
    """How many of the stays that a mortality set is for have a known outcome, out of how many."""
    kind, points = about(name), store.marts.rows("mortality_points")
    if kind.death is None or points is None:
        return 0, 0
    return store.sql(
        f"select count({kind.death}), count(*) from {points}"
        " join marts.label_mortality using (source, stay_id)"
        " where cohort = ? and list_contains(?, source)",
        ["coded" if kind.cohort == "cohort_sepsis_coded" else "sepsis", sources],
    ).row(0)


def why_missing(store: Store, names: list[str], source: str) -> str:
    """Why none of these training sets has the source's rows, and which others do."""
    cause = f"marts.cohort_attrition shows where the stays of {source} were left out."
    for name in names:
        known, members = follow_up(store, name, [source])
        if known < members:
            cause = f"{source} does not record {about(name).outcome}."
        if 0 < known < members:
            cause = (
                f"{source} knows the outcome, {about(name).outcome}, for only {known:,} of its "
                f"{members:,} patients ({100 * known // members}%), and a training set needs 90%. "
                "Deaths are the likeliest outcomes to be known, so a model would be biased."
            )
            break
    present = [name for name in training_sets(store) if source in sources_in(store, name)]
    if not present:
        return f"{cause} No other training set has its rows either."
    options = ", ".join(f"{about(name).outcome} (--set training_set={name})" for name in present)
    return f"{cause} The outcomes that it does have are: {options}."

import re

import polars as pl
import pytest

from sepsismart.quality.explain import explain
from sepsismart.synthetic.bundled import ROOT


def planted(**which):
    truth = pl.read_csv(ROOT / "truth.csv").filter(is_metavision=True, baseline_sofa=0)
    return truth.filter(**which).row(0, named=True)


def test_a_septic_stay_is_traced_to_its_raw_rows(demo_warehouse, run, tmp_path):
    stay = planted(story="sepsis_in_icu")
    plot = tmp_path / "timeline.svg"
    text = run(
        *("explain", "mimic3", stay["stay_id"], "--warehouse", demo_warehouse, "--plot", plot)
    ).output
    assert text.startswith(f"mimic3 stay {stay['stay_id']}, by sepsis3: septic")
    assert f"Suspicion at {stay['suspicion_minute'] / 60:+.1f} h" in text
    assert f"Found at +{stay['organ_failure_hour']}.0 h" in text
    value, row_id = re.search(r"creatinine +([\d.]+) +mg/dL .* labevents (\d+)", text).groups()
    raw = pl.read_parquet(ROOT / "mimic3" / "labevents").filter(row_id=int(row_id))
    assert raw.select("itemid", "valuenum").row(0) == ("50912", float(value))
    assert all(word in plot.read_text() for word in ("suspicion", "onset", "Vancomycin"))


@pytest.mark.parametrize(
    ("source", "which", "says"),
    [
        ("mimic3", {"story": "infection_only"}, "That was not found."),
        ("mimic3", {"story": "uncomplicated"}, "by sepsis3: not septic"),
        ("eicu", {"hospital": 904}, "cannot be told (the hospital records no cultures)"),
    ],
)
def test_other_stays_say_why_not(demo_warehouse, run, source, which, says):
    stay_id = planted(**which)["stay_id"]
    assert says in run("explain", source, stay_id, "--warehouse", demo_warehouse).output


def test_a_drug_that_is_charted_by_its_item_id_is_shown_by_its_name(real_store):
    """In MIMIC-III's D_ITEMS, 225798 is Vancomycin, and this raw row has that item."""
    evidence = explain(real_store, "mimic3", "298685", "sepsis3").evidence
    drugs = evidence.filter(kind="antibiotic")
    assert drugs.filter(origin="inputevents_mv", row_id=470580)["item"].to_list() == ["Vancomycin"]
    assert not drugs["item"].str.contains(r"^\d+$").any()


def test_every_reason_of_every_source_and_definition_can_be_told(real_store):
    cases = real_store.sql(
        "select source, min(stay_id), definition, reason from label_sepsis group by all"
    )
    assert cases.height > 30
    for source, stay_id, definition, reason in cases.rows():
        blocks = explain(real_store, source, stay_id, definition).blocks()
        assert reason in blocks[0]
        assert not any("None" in block for block in blocks if isinstance(block, str))


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["mimic", "200001"], "has no source 'mimic'. It has eicu, ksa, mimic3."),
        (["mimic3", "1' or '1"], "mimic3 has no stay '1' or '1'"),
        (["mimic3", "200001", "--definition", "sepsis4"], "no definition 'sepsis4'. There are"),
        (["mimic3", "200001", "--plot", "plot.doc"], "must end in .png or .svg"),
        (["ksa", "K000001", "--plot", "plot.png"], "no hourly record"),
    ],
)
def test_a_wrong_request_says_what_there_is(demo_warehouse, run, arguments, says):
    result = run("explain", *arguments, "--warehouse", demo_warehouse)
    assert result.exit_code == 1 and says in result.output

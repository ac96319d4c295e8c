"""The OMOP files that differ from an ordinary CSV file."""

import polars as pl

from sepsismart.ingest import extract
from sepsismart.synthetic import simulate, write_omop


def test_athenas_vocabulary_has_tabs_and_quotes_nothing(tmp_path):
    write_omop(simulate(1), tmp_path / "cdm")
    (tmp_path / "cdm" / "CONCEPT.csv").write_text(
        "concept_id\tconcept_name\tvocabulary_id\tconcept_code\n"
        '1\t"Butterfly needle\tSNOMED\ta\n'
        "2\tvancomycin 1000 MG\tRxNorm\tb\n"
        '3\tGauze 2" wide\tSNOMED\tc\n'
    )
    extract({"omop": tmp_path / "cdm"}, tmp_path / "root")
    names = pl.read_parquet(tmp_path / "root" / "omop" / "concept")["concept_name"]
    assert names.to_list() == ["Butterfly needle", "vancomycin 1000 MG", "Gauze 2 wide"]

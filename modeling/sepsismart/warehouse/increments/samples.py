"""An extract root that holds only some patients' rows."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from sepsismart.ingest.cache import link
from sepsismart.warehouse.increments.changes import NO_COLUMN, Patients, RawTable


def write_samples(
    tables: Mapping[str, list[RawTable]],
    patients: Mapping[str, Patients],
    roots: Mapping[Path, Path],
) -> dict[Path, Path]:
    """Writes a sample of each of the `roots` to its folder, and returns each file's sample.

    The sources without `tables` get no rows.
    """
    samples = {
        file: folder / file.relative_to(root)
        for root, folder in roots.items()
        for file in root.glob("*/*/*.parquet")
    }
    alike: dict[tuple[str, str, str], list[Path]] = {}
    for table in (table for own in tables.values() for table in own):
        for file, key in (table.before | table.after).items():
            alike.setdefault((table.source, table.name, key), []).append(file)
    ids = {(t.source, t.name): t.ids for own in tables.values() for t in own}
    for sample in samples.values():
        sample.parent.mkdir(parents=True, exist_ok=True)

    def write(part: tuple[str, str, str]) -> None:
        first, *others = alike[part]
        if columns := ids[part[:2]]:
            _filter(first, samples[first], columns, patients[part[0]])
        else:
            link(first, samples[first])
        for other in others:
            link(samples[first], samples[other])

    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        list(pool.map(write, alike))
    for file, sample in samples.items():
        if file.parts[-3] == "meta":
            link(file, sample)
        elif not sample.exists():
            pq.write_table(pq.read_schema(file).empty_table(), sample, store_schema=False)
    return samples


def _filter(file: Path, sample: Path, columns: list[str], patients: Patients) -> None:
    """Reads a row group's other columns only if its ids name one of the patients."""
    wanted = {name: pa.array(patients.get(name, []), pa.string()) for name in columns}
    schema = pq.read_schema(file)
    texts = [field.name for field in schema if field.type == pa.string()]
    with (
        pq.ParquetFile(file, read_dictionary=texts) as part,
        pq.ParquetWriter(sample, schema, store_schema=False) as writer,
    ):
        for group in range(part.num_row_groups):
            ids = part.read_row_group(group, columns, use_threads=False).combine_chunks()
            tests = [_is_among(ids[name].combine_chunks(), wanted[name]) for name in columns]
            if NO_COLUMN in patients:
                tests.append(reduce(pc.and_, (ids[name].is_null() for name in columns)))
            if pc.any(is_chosen := reduce(pc.or_, tests)).as_py():
                writer.write_table(part.read_row_group(group).filter(is_chosen).cast(schema))


def _is_among(ids: pa.Array, wanted: pa.Array) -> pa.Array:
    coded = ids.dictionary_encode()
    found = pc.is_in(coded.dictionary.cast(pa.string()), wanted)
    return found.take(coded.indices).fill_null(False)

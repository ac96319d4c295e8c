"""The page that `sepsismart check` writes. It holds aggregates only, so that it can be shared."""

import re
from collections import Counter

import polars as pl

from sepsismart.quality import plots
from sepsismart.report.page import Block, Highlights, Note, Section, Table, percent, render_page
from sepsismart.store import Store
from sepsismart.warehouse.checks.results import Results

# A quantile of fewer patients, or the name of a smaller site, could point to one of them.
LEAST_GROUP = 10
_SHOWN_OPEN, _MOST_FILES = 15, 40
_STATUSES = ("kept", "repaired", "rejected", "unmapped")


def check_page(store: Store, results: Results, proof: Note | None) -> str:
    """`proof` is the verdict on look-ahead, if that was asked for."""
    sections = [
        Section("Result", _result(store, results, proof)),
        Section("What is missing", [*_lacking_feeds(store), *_unread(store)]),
        Section("Cohort flow", _cohorts(store)),
        Section("Every raw row", _accounting(store)),
        Section("Coverage", _coverage(store)),
        Section("Distributions", _distributions(store)),
        Section("Rejections", _rejections(store)),
    ]
    return render_page("Data quality", f"Warehouse {store.fingerprint[:12]}", sections)


def _result(store: Store, results: Results, proof: Note | None) -> list[Block]:
    blocks: list[Block] = [Note(str(finding), "bad") for finding in results.findings]
    if not blocks:
        blocks.append(Note("Every expectation is met.", "good"))
    if proof:
        blocks.append(proof)
    synthetic = store.sql("select source from meta.sources where is_synthetic order by source")
    if synthetic.height:
        names = ", ".join(synthetic["source"])
        blocks.append(Note(f"Synthetic: {names}. Their figures prove nothing clinical.", "warning"))
    stays = store.sql("select count(*) from marts.stays").item()
    by_status = "select status, sum(raw_rows)::bigint from quality.row_accounting group by status"
    fates = Counter(dict(store.sql(by_status).rows()))
    rows, dropped = fates.total(), fates["rejected"] + fates["unmapped"]
    why = f"{fates['rejected']:,} rejected and {fates['unmapped']:,} unmapped"
    met = sum(verdict.passed for verdict in results.verdicts)
    verdicts = [
        {"suite": v.suite, "expectation": v.subject, "groups": v.rows_checked, "met": v.passed}
        for v in results.verdicts
    ]
    return [
        *blocks,
        Highlights(
            [
                ("Expectations met", f"{met} of {len(verdicts)}", "listed below"),
                ("Stays", f"{stays:,}", ", ".join(store.sources)),
                ("Raw rows", f"{rows:,}", "each accounted for below"),
                ("Dropped rows", f"{dropped:,}", f"{percent(dropped / (rows or 1))}: {why}"),
            ]
        ),
        Table("expectations", "Every expectation", verdicts, folded=not results.findings),
    ]


def _lacking_feeds(store: Store) -> list[Block]:
    """Hospitals that lack the same feeds share a row."""
    lacking = store.sql(
        """
        with hospitals as (
            select source, site, max(encounters) as encounters,
                string_agg(replace(feed, '_', ' '), ', ' order by feed) as feeds,
                max(encounters) >= $least or site = source as is_named
            from clinical.site_feeds
            where not is_recorded
                and source not in (select source from meta.sources where adapter = 'registry')
            group by source, site
        )
        select source, feeds as "lacks", concat_ws(
            ', and ',
            string_agg(site, ', ' order by length(site), site) filter (is_named),
            nullif(count_if(not is_named), 0) || ' with under ' || $least || ' encounters'
        ) as hospitals, sum(encounters)::bigint as encounters
        from hospitals group by source, feeds order by source, encounters desc, feeds
        """,
        {"least": LEAST_GROUP},
    )
    about = (
        "A feed is a kind of record, such as cultures. Where a hospital lacks one, the labels and "
        "scores that need it are NULL, and not negative."
    )
    table = Table("feeds", "Feeds that hospitals do not record", lacking.to_dicts())
    return [about, table] if lacking.height else []


def _unread(store: Store) -> list[Block]:
    def listed(query: str, heading: str) -> list[dict[str, str]]:
        rows = []
        for source, names in store.sql(f"{query} group by source order by source").rows():
            # A file may be named after a patient's number.
            shown = sorted({re.sub(r"\d{5,}", "#", name) for name in names})
            more = [f"and {len(shown) - _MOST_FILES:,} more"] * (len(shown) > _MOST_FILES)
            rows.append({"source": source, heading: ", ".join(shown[:_MOST_FILES] + more)})
        return rows

    absent = listed(
        "select source, list(table_name) from meta.tables where not is_present", "tables"
    )
    tables = [Table("absent_tables", "Optional tables that were not found", absent)]
    if "meta.unread_files" in store.tables:
        files = listed("select source, list(file) from meta.unread_files", "files")
        caption = "Files that were not read, since no table of the manifest has their name"
        tables.insert(0, Table("unread_files", caption, files))
    return [table for table in tables if table.rows]


def _cohorts(store: Store) -> list[Block]:
    steps = store.sql("""
        select source, cohort, step, description, excluded, remaining
        from marts.cohort_attrition order by source, cohort, step
    """)
    by_source = steps.partition_by("source", maintain_order=True)
    table = Table("cohort_flow", "Cohort flow in numbers", steps.to_dicts(), folded=True)
    return [*map(plots.cohort_flow, by_source), table]


def _accounting(store: Store) -> list[Block]:
    counts = store.sql(f"""
        select source, origin as "table", sum(raw_rows)::bigint as "raw rows", {
        ", ".join(f"sum(if(status = '{s}', raw_rows, 0))::bigint as {s}" for s in _STATUSES)
    }
        from quality.row_accounting group by all having sum(raw_rows) > 0 order by all
    """)
    if counts.is_empty():
        return []
    total = counts.select(pl.lit("Total").alias("source"), pl.exclude(pl.String).sum())
    rows = pl.concat([counts, total], how="diagonal").fill_null("")
    rows = rows.with_columns(dropped=pl.col("rejected") + pl.col("unmapped"))
    return [
        "A dropped row is either rejected, for a reason that is given below, or unmapped: it "
        "records something that is no concept of ours.",
        plots.row_fates(counts, _STATUSES),
        Table("row_accounting", "Rows by table", rows.to_dicts(), folded=len(rows) > _SHOWN_OPEN),
    ]


def _coverage(store: Store) -> list[Block]:
    by_source = store.sql("""
        select source, concept, sum(stays_with_concept)::double / sum(stays) as share
        from quality.coverage join seeds.concepts using (concept)
        group by source, concept, family order by family != 'vitals', family, concept, source
    """)
    by_site = store.sql(
        """
        select source, site, concept, share from quality.coverage
        where stays >= ? and list_contains(?, concept) order by source, stays desc, site
        """,
        [LEAST_GROUP, list(plots.KEY_CONCEPTS)],
    )
    sites = by_site.filter(pl.col("site").n_unique().over("source") > 1)
    blocks: list[Block] = [*plots.coverage(by_source)] if by_source.height else []
    blocks += map(plots.coverage_by_site, sites.partition_by("source", maintain_order=True))
    return blocks


def _distributions(store: Store) -> list[Block]:
    quantiles = store.sql(
        """
        with patients as (
            select source, concept, avg(value) as value
            from core.observations where value is not null group by source, concept, encounter_key
        )
        select source, concept, unit, count(*) as encounters,
            quantile_cont(value, [0.1, 0.25, 0.5, 0.75, 0.9]) as quantiles
        from patients join seeds.concepts using (concept)
        where kind = 'measurement'
        group by source, concept, unit, family having count(*) >= ?
        order by family != 'vitals', family, concept, source
        """,
        [LEAST_GROUP],
    )
    if quantiles.is_empty():
        return [f"No measurement has {LEAST_GROUP} or more encounters."]
    return [*plots.distributions(quantiles)]


def _rejections(store: Store) -> list[Block]:
    reasons = store.sql("""
        select source, origin as "table", status, reason, raw_rows as "raw rows"
        from quality.row_accounting where status in ('rejected', 'repaired') and raw_rows > 0
        order by raw_rows desc, source, origin, reason
    """)
    values = store.sql("""
        select source, if(reason similar to '.*(range|unit|number).*', concept, origin) as what,
            reason, count(*) as "values"
        from quality.rejected_values
        where status = 'rejected' group by all order by count(*) desc, source, what, reason
        limit 20
    """)
    # A code or a drug's name is whatever someone typed into a cell, so the page only counts them.
    unmapped = store.sql("""
        select source, origin as "table", reason, count(*) as codes, sum(facts)::bigint as facts
        from quality.unmapped_codes group by all order by 5 desc, 1, 2, 3
    """)
    tables = [
        Table("rejections", "Rejected and repaired rows, by reason", reasons.to_dicts(), True),
        Table(
            "unmapped",
            "Unmapped codes, which quality.unmapped_codes lists",
            unmapped.to_dicts(),
            True,
        ),
    ]
    plot = plots.rejections(values) if values.height else "No value was rejected."
    return [plot, *(table for table in tables if table.rows)]

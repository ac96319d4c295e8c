"""Reads numbers as people type them, and refuses those that could mean two things."""

import polars as pl

from sepsismart.ingest.schema import Reading

_GAP = " '\u2019"
_TYPED = (
    r"^(?<bound><=|>=|[<>≤≥])?\s*(?<sign>[-+\u2212\u2013])?\s*"
    rf"(?<digits>[.,]?[0-9](?:[0-9.,]|[{_GAP}][0-9]{{3}})*)(?<exponent>[eE][-+]?[0-9]{{1,3}})?"
    r"\s*(?<unit>(?:[\p{L}%°/*(\u00d7↑↓]|10[\^*]).{0,20})?$"
)


def _parts(texts: pl.Series) -> pl.DataFrame:
    """The pieces of each number, and under `.` and `,` its digits if that is the decimal mark."""

    def under(mark: str, group: str) -> pl.Expr:
        whole = rf"[0-9]*|[1-9][0-9]{{0,2}}(?:[{group}{_GAP}][0-9]{{3}})+"
        digits = pl.col("digits")
        plain = digits.str.replace_all(f"[^0-9{mark}]", "").str.replace(",", ".")
        return pl.when(digits.str.contains(rf"^(?:{whole})(?:[{mark}][0-9]*)?$")).then(plain)

    # A power of ten in a unit would otherwise lose its height, and join the digits before it.
    texts = texts.str.replace_all("[⁰¹²³⁴-⁹]+", "^$0").str.normalize("NFKC")
    parts = texts.str.extract_groups(_TYPED).struct.unnest()
    no_exponent = pl.col("exponent").is_null() | ~pl.col("digits").str.contains(".", literal=True)
    return parts.with_columns(
        under(".", ",").alias("."), pl.when(no_exponent).then(under(",", ".")).alias(",")
    )


def _proven(parts: pl.DataFrame) -> frozenset[str]:
    only = parts.filter(
        pl.col(".").is_null() != pl.col(",").is_null(), pl.col("exponent").is_null()
    )
    # A stray 2,5 among hundreds of decimal points casts no doubt on them.
    return frozenset(mark for mark in ".," if only[mark].count() > only.height / 20)


def decimal_marks(texts: pl.Series) -> frozenset[str]:
    """The marks that these cells prove to be decimal: 1,5 does, and 1,500 does not."""
    return _proven(_parts(texts))


def read(
    texts: pl.Series, options: Reading, marks: frozenset[str], trusts_points: bool
) -> pl.DataFrame:
    """Each text's `value`, `bound` and `unit`; or its `doubt`; and the text with a decimal point.

    What settles 1,500 is the manifest, or the column's other cells, or the file's `marks`.
    With none of them, 1.500 is one and a half if the file `trusts_points`.
    """
    parts = _parts(texts)
    marks = frozenset(options.decimal or _proven(parts) or marks)
    point, comma = pl.col("."), pl.col(",")
    is_trusted = pl.lit(trusts_points and not marks) & ~pl.col("digits").str.contains(",")
    settled = pl.col(min(marks)) if len(marks) == 1 else pl.when(is_trusted).then(point)
    digits = pl.when(point != comma).then(settled).otherwise(pl.coalesce(point, comma))
    sign = pl.when(pl.col("sign") != "+").then(pl.lit("-")).otherwise(pl.lit(""))
    parts = parts.with_columns(number=sign + digits + pl.col("exponent").fill_null(""))
    value = pl.col("number").cast(pl.Float64, strict=False)
    both = pl.min_horizontal(point, comma), pl.max_horizontal(point, comma)
    advice = "Write it without a thousands mark" + options.or_say('decimal: ","')
    is_respelled = (digits != pl.col("digits")) | texts.str.contains("[\u2212\u2013\uff0e-\uff19]")
    respelled = pl.concat_str("bound", "number", " " + pl.col("unit"), ignore_nulls=True)
    return parts.select(
        "bound",
        "unit",
        value=pl.when(value.is_finite()).then(value),
        doubt=pl.when(digits.is_null(), point != comma).then(
            pl.format("could be {} or {}. {}", *both, pl.lit(advice))
        ),
        text=pl.when(is_respelled, digits.is_not_null()).then(respelled).otherwise(texts),
    )

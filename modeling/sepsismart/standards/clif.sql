-- What the files clif_*.sql share. They read record.sql, and leave NULL a column that the warehouse has nothing for.
-- A view named sepsismart_* holds what CLIF has no place for, in the shape of the input contract.
create temp macro utc(minute) as to_timestamp(minute * 60);

create temp macro category_of(wanted, words) as (
    select arg_min(category, priority) from categories where field = wanted and regexp_matches(lower(words), pattern)
);

{# Everything that SQL engines spell differently. Each has a version for Spark in spark.sql. #}

{% macro minutes(timestamp) -%}
    {{ adapter.dispatch('minutes', 'sepsismart')(timestamp) }}
{%- endmacro %}

{% macro duckdb__minutes(timestamp) -%}
    {{ sepsismart.bounded_minute('floor(epoch(' ~ timestamp ~ ') / 60)') }}
{%- endmacro %}


{% macro replace_every(text, pattern, replacement) -%}
    {{ adapter.dispatch('replace_every', 'sepsismart')(text, pattern, replacement) }}
{%- endmacro %}

{% macro duckdb__replace_every(text, pattern, replacement) -%}
    regexp_replace({{ text }}, '{{ pattern }}', '{{ replacement }}', 'g')
{%- endmacro %}


{# What a clock in `zone` shows at a minute since 1970. #}
{% macro local_time(minute, zone="'UTC'") -%}
    {{ adapter.dispatch('local_time', 'sepsismart')(minute, zone) }}
{%- endmacro %}

{% macro duckdb__local_time(minute, zone) -%}
    timezone({{ zone }}, to_timestamp(cast({{ minute }} as bigint) * 60))
{%- endmacro %}


{# The moment at which a clock in `zone` shows a local time. #}
{% macro moment_of(local, zone) -%}
    {{ adapter.dispatch('moment_of', 'sepsismart')(local, zone) }}
{%- endmacro %}

{% macro duckdb__moment_of(local, zone) -%}
    timezone({{ zone }}, {{ local }})
{%- endmacro %}


{# The types of a `local` time, and of a `moment`, which is the same in every zone. #}
{% macro time_types() -%}
    {{ return(adapter.dispatch('time_types', 'sepsismart')()) }}
{%- endmacro %}

{% macro duckdb__time_types() -%}
    {{ return({'local': 'timestamp', 'moment': 'timestamp with time zone'}) }}
{%- endmacro %}


{# In a select list: one row for each integer from `first` to `last`. Filter out first > last. #}
{% macro each_integer(first, last) -%}
    {{ adapter.dispatch('each_integer', 'sepsismart')(first, last) }}
{%- endmacro %}

{% macro duckdb__each_integer(first, last) -%}
    cast(unnest(generate_series({{ first }}, {{ last }})) as integer)
{%- endmacro %}


{# Exact decimals make sums independent of row order, and thresholds such as 0.1 exact. #}
{% macro exact(expression) -%}
    {{ adapter.dispatch('exact', 'sepsismart')(expression) }}
{%- endmacro %}

{% macro duckdb__exact(expression) -%}
    cast({{ expression }} as decimal(12, 4))
{%- endmacro %}


{% macro hex_to_integer(digits) -%}
    {{ adapter.dispatch('hex_to_integer', 'sepsismart')(digits) }}
{%- endmacro %}

{% macro duckdb__hex_to_integer(digits) -%}
    cast(concat('0x', {{ digits }}) as bigint)
{%- endmacro %}


{% macro parquet_folder(folder) -%}
    {{ adapter.dispatch('parquet_folder', 'sepsismart')(folder) }}
{%- endmacro %}

{% macro duckdb__parquet_folder(folder) -%}
    read_parquet('{{ folder | replace("'", "''") }}/*.parquet', hive_partitioning = false)
{%- endmacro %}


{% macro has_parquet(folder) -%}
    {{ return(adapter.dispatch('has_parquet', 'sepsismart')(folder)) }}
{%- endmacro %}

{% macro duckdb__has_parquet(folder) -%}
    {{ return(run_query("select 1 from glob('" ~ folder ~ "/*.parquet')") | length > 0) }}
{%- endmacro %}


{# A source's table, with NULL in each of these `columns` that its extracts lack, and no rows if they lack the table. #}
{% macro optional_source(source_name, table_name, columns) -%}
    {%- set rows = sepsismart.source(source_name, table_name) -%}
    {{ adapter.dispatch('optional_source', 'sepsismart')(rows, source_name ~ '/' ~ table_name, columns) }}
{%- endmacro %}

{% macro duckdb__optional_source(rows, folder, columns) -%}
    (
        {% if execute and sepsismart.has_parquet(sepsismart.extract_root() ~ '/' ~ folder) -%}
            select * from {{ rows }} union all by name
        {% endif -%}
        select
            {%- for name, type in columns.items() %}
                cast(null as {{ type }}) as {{ name }}{{ ',' if not loop.last }}
            {%- endfor %}
        where false
    )
{%- endmacro %}


{# An aggregate with a row for the group's first minute, and for each that lies `gap` or more after the last one kept. #}
{% macro spaced_minutes(minute, gap) -%}
    {{ adapter.dispatch('spaced_minutes', 'sepsismart')(minute, gap) }}
{%- endmacro %}

{% macro duckdb__spaced_minutes(minute, gap) -%}
    unnest(list_reduce(
        list_sort(list([{{ minute }}])),
        lambda kept, later: case when later[1] >= kept[-1] + {{ gap }} then list_concat(kept, later) else kept end
    ))
{%- endmacro %}


{# An aggregate: the texts in order, with `separator` between them. dbt's own listagg ignores the order on Spark. #}
{% macro sorted_list(text, separator) -%}
    {{ adapter.dispatch('sorted_list', 'sepsismart')(text, separator) }}
{%- endmacro %}

{% macro duckdb__sorted_list(text, separator) -%}
    string_agg({{ text }}, '{{ separator }}' order by {{ text }})
{%- endmacro %}

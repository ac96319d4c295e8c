{# Spark's versions of the macros in engines.sql. #}

{% macro spark__minutes(timestamp) -%}
    {{ sepsismart.bounded_minute('floor(unix_micros(cast(' ~ timestamp ~ ' as timestamp)) / 60e6)') }}
{%- endmacro %}

{% macro spark__replace_every(text, pattern, replacement) -%}
    regexp_replace({{ text }}, '{{ pattern }}', '{{ replacement }}')
{%- endmacro %}

{% macro spark__local_time(minute, zone) -%}
    convert_timezone('UTC', {{ zone }}, timestampadd(minute, {{ minute }}, timestamp_ntz '1970-01-01 00:00:00'))
{%- endmacro %}

{% macro spark__moment_of(local, zone) -%}
    cast(convert_timezone({{ zone }}, 'UTC', {{ local }}) as timestamp)
{%- endmacro %}

{% macro spark__time_types() -%}
    {{ return({'local': 'timestamp_ntz', 'moment': 'timestamp'}) }}
{%- endmacro %}

{% macro spark__each_integer(first, last) -%}
    explode(sequence(cast({{ first }} as integer), cast({{ last }} as integer)))
{%- endmacro %}

{# Scaled before it is rounded, as DuckDB does, so that a value near a tie falls on the same side. #}
{% macro spark__exact(expression) -%}
    cast(cast(({{ expression }}) * 10000 as decimal(12, 0)) * 0.0001 as decimal(12, 4))
{%- endmacro %}

{% macro spark__hex_to_integer(digits) -%}
    cast(conv({{ digits }}, 16, 10) as bigint)
{%- endmacro %}

{% macro spark__parquet_folder(folder) -%}
    {%- set adapter_name, table = folder.split('/')[-2:] -%}
    {%- if table in var('listed_extracts', {}).get(adapter_name, []) -%}
        extracts.`{{ adapter_name }}__{{ table }}`
    {%- else -%}
        parquet.`{{ folder | replace('`', '``') }}`
    {%- endif -%}
{%- endmacro %}

{# Spark lists a bare folder and reads its schema wherever a query names it, but a table's only once. #}
{% macro register_extracts() %}
    {% for adapter_name, tables in var('listed_extracts', {}).items() %}
        {% do run_query('create schema if not exists extracts') %}
        {% for table in tables %}
            {# A location starts from the schema's folder, which is spark-warehouse/extracts.db. #}
            {% do run_query('create table extracts.`' ~ adapter_name ~ '__' ~ table ~ "` using parquet location '../../"
                ~ sepsismart.extract_root() ~ '/' ~ adapter_name ~ '/' ~ table ~ "'") %}
        {% endfor %}
    {% endfor %}
{% endmacro %}

{# Spark's SQL cannot ask whether a folder exists, and a guess could build the synthetic extract instead. #}
{% macro spark__has_parquet(folder) -%}
    {% do exceptions.raise_compiler_error("On Spark, name the extracts: --vars '{extracts: warehouse.extracts/current}'") %}
{%- endmacro %}


{% macro spark__optional_source(rows, folder, columns) -%}
    {{ rows }}
{%- endmacro %}


{% macro spark__spaced_minutes(minute, gap) -%}
    explode(aggregate(
        array_sort(collect_list(cast({{ minute }} as integer))),
        cast(array() as array<integer>),
        (kept, later) -> case when later < array_max(kept) + {{ gap }} then kept else concat(kept, array(later)) end
    ))
{%- endmacro %}


{% macro spark__sorted_list(text, separator) -%}
    case when count({{ text }}) > 0 then array_join(array_sort(collect_list({{ text }})), '{{ separator }}') end
{%- endmacro %}


{#
    dbt-spark's own loader writes a blank as the text 'None', and does not escape quotes.
    The rows go as one JSON text, which Spark reads far faster than a list of values.
#}
{% macro spark__load_csv_rows(model, agate_table) %}
    {% set types = model['config'].get('column_types', {}) %}
    {% set rows = [] %}
    {% for row in agate_table.rows %}
        {% set cells = [] %}
        {% for cell in row %}
            {% do cells.append(none if cell is none else cell | string) %}
        {% endfor %}
        {% do rows.append(cells) %}
    {% endfor %}
    {% set sql %}
        insert into {{ this.render() }}
        select
            {%- for column in agate_table.column_names %}
                cast(cells[{{ loop.index0 }}] as {{ types.get(column, adapter.convert_type(agate_table, loop.index0)) }})
                {{- ',' if not loop.last }}
            {%- endfor %}
        from explode(from_json(r'{{ tojson(rows) | replace("'", '\\u0027') | replace('$', '\\u0024') }}', 'array<array<string>>'))
            as given (cells)
    {% endset %}
    {% do adapter.add_query(sql, abridge_sql_log=true) %}
    {{ return(sql) }}
{% endmacro %}

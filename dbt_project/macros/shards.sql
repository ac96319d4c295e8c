{# In a sharded model, this filters an input to the stays being built. Anywhere else it keeps every row. #}
{% macro in_shard(stay_key='stay_key') -%}
    {{ stay_key }} between {{ sepsismart.every_shard() }}
{%- endmacro %}

{% macro every_shard() -%}
    0 and 2147483647
{%- endmacro %}

{% macro in_shard_of_encounters(encounter_key='encounter_key') -%}
    {{ encounter_key }} between {{ sepsismart.every_encounter() }}
{%- endmacro %}

{# A timeline's key is its stay's, or else the negative of its encounter's. #}
{% macro in_shard_of_timelines(timeline_key='timeline_key') -%}
    ({{ sepsismart.in_shard(timeline_key) }} or {{ sepsismart.in_shard_of_encounters('-' ~ timeline_key) }})
{%- endmacro %}

{# Ranges are put in by replacing these two texts, so neither may occur in a range of the other. #}
{% macro every_encounter() -%}
    0 and 2147483646
{%- endmacro %}

{# When a build only adds sources, `kept_sources` names those whose rows are already there. #}
{% macro is_new_source() -%}
    {% for source in var('kept_sources', []) -%}
        source != '{{ escape_single_quotes(source) }}' and
    {% endfor %}true
{%- endmacro %}

{# Numbers this model's rows. An added source or an increment continues the count, so that no kept row changes its key. #}
{% macro next_key(key, order_by) -%}
    cast(
        row_number() over (order by {{ order_by }}) + {{ var('last_keys', {}).get(key, 0) | int }}
        {%- if var('kept_sources', []) %} + (select coalesce(max({{ key }}), 0) from {{ this }}){% endif %}
        as integer
    )
{%- endmacro %}

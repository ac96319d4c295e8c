{#
    Some charts give only the amount of a drug that ran each hour. Such amounts show that it runs, at an unknown dose,
    unless a rate of the last 5 hours says more. One amount alone may be a single dose.
    The first macro adds the two columns that the others read.
#}
{% macro amounts_in_context(key, minute) -%}
    min(case when not is_amount_only then greatest({{ minute }}, known_minute) end) over (
        partition by {{ key }}, concept order by {{ minute }} range 300 preceding
    ) as rate_seen_minute,
    min(case when is_amount_only then known_minute end) over (
        partition by {{ key }}, concept order by {{ minute }} range between 120 preceding and 30 preceding
    ) as earlier_amount_seen_minute
{%- endmacro %}

{% macro amount_known_minute() -%}
    greatest(known_minute, case when not is_total then earlier_amount_seen_minute end)
{%- endmacro %}

{% macro amount_shows_a_drip() -%}
    (
        (is_total or earlier_amount_seen_minute is not null)
        and coalesce(rate_seen_minute > {{ sepsismart.amount_known_minute() }}, true)
    )
{%- endmacro %}

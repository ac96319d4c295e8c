{{ config(materialized=long_view()) }}

{% set hours %}
    select timeline_key, 60 * first_hour as first_minute, 60 * last_hour as last_minute
    from {{ stored('feature_timelines') }} as spans
    where first_hour is not null
{% endset %}

-- macros/scores defines the columns.
select features.* from ({{ scores_of(score_names(), hours, is_grid=true, as_mart=true) }}) as features

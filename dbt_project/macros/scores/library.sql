{#
    The features that only `features_scores` holds. They are written as in macros/features/statistics.sql, and stored
    apart from those, so that a change to a score changes the hash of no other feature.
#}

{% macro score_definition_rows() %}
    {{ return(sepsismart.statements_of([
        ('arrival', sepsismart.score_arrival_definitions()),
        ('named', sepsismart.kidney_definitions()),
        ('named', sepsismart.coagulation_definitions()),
        ('named', sepsismart.circulation_definitions()),
        ('named', sepsismart.sofa2_definitions()),
    ])) }}
{% endmacro %}


{% macro score_arrival_definitions() %}
    min(case when {concept}__fact > 0 then known_minute end) as {concept}__first_on;
    -- One number that orders facts by value, and then puts the latest first.
    min((cast({concept}__fact * {scale} as bigint) << 23) + 4194304 - (recency >> 41)) as {concept}__lowest_and_when;
{% endmacro %}


{% macro library_with_scores() %}
    {% set library = sepsismart.feature_library() %}
    {% for row in sepsismart.rows_of('select * from ' ~ ref('sepsismart', 'score_definitions')) %}
        {% do library.definitions.update({(row.applies_to, row.name): row.sql}) %}
    {% endfor %}
    {{ return(library) }}
{% endmacro %}


{# As features_of(), with the scores among the names. #}
{% macro scores_of(names, points, is_grid=false, clock='known', as_mart=false) %}
    {{ return(sepsismart.features_of(names, points, is_grid, clock, as_mart, sepsismart.library_with_scores())) }}
{% endmacro %}


{#
    Every hour of every stay by when things happened, with the scores `names`. Those that look back over whole hours start
    `hours_before` the stay, so that what held on admission is carried in.
#}
{% macro scores_as_they_happened(names, hours_before=24) %}
    select scores.*, cast(scores.minute / 60 as integer) as hour
    from ({{ sepsismart.scores_of(names, '
        select timeline_key, 60 * least(first_hour, ' ~ -hours_before ~ ') as first_minute, 60 * last_hour as last_minute
        from ' ~ sepsismart.stored('feature_timelines') ~ ' as spans where first_hour is not null and ' ~ sepsismart.in_shard(), true, 'event') }}
    ) as scores
    inner join {{ sepsismart.stored('feature_timelines') }} as stays on scores.timeline_key = stays.timeline_key
    where scores.minute >= 60 * stays.first_hour
{% endmacro %}


{# The latest of a score of one digit within an hourly frame. With `by`, the highest among the hours of the latest `by`. #}
{% macro carried(points, frame, by='minute') -%}
    max(10 * ({{ by }} + 10000000) + {{ points }}) over {{ frame }} % 10
{%- endmacro %}


{% macro score_names() %}
    {{ return(sepsismart.rows_of(
        'select feature from ' ~ ref('sepsismart', 'named_features') ~ " where mart = 'features_scores' order by feature"
    ) | map(attribute='feature') | list) }}
{% endmacro %}


{# Why a row of `stays` has no hours to judge. #}
{% macro without_hours(stays) -%}
    case
        when not {{ stays }}.is_timed then 'the source has no timed record'
        when {{ stays }}.problem is not null then concat('the stay has unusable times: ', {{ stays }}.problem)
    end
{%- endmacro %}

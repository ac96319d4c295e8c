{# With the var `as_of`, the input contract's tables hold only what was known at that time. #}

{#
    For each table: the minute at which a row becomes `known`, the columns that this `reads`, and the columns that are
    known only `later`, with their values until then. `horizon` is the minute of `as_of`, and `closed_minute` the
    discharge, if that had come.
#}
{% macro as_of_rules() %}
    {% set end_of_day = 'case when precision_minutes > 1 then precision_minutes else 0 end' %}
    {% set runs_on = 'end_minute > horizon' %}
    {% set period = {'known': 'start_minute', 'reads': ['start_minute'], 'later': {'end_minute': (runs_on, 'null')}} %}
    {% set is_pending = 'coalesce(known_minute, closed_minute, horizon + 1) > horizon' %}
    {% set is_recent = 'closed_minute + 30 * 1440 > horizon' %}
    {{ return({
        'encounters': {
            'known': 'admit_minute', 'reads': ['admit_minute'],
            'later': {'discharge_minute': ('discharge_minute > horizon', 'null')},
        },
        'stays': period,
        'locations': period,
        'observations': {
            'known': 'greatest(event_minute, coalesce(known_minute, event_minute + ' ~ end_of_day ~ ' + usual_lag,'
                ~ ' case when has_concept then coalesce(closed_minute, horizon + 1) end))',
            'reads': ['encounter_id', 'code', 'event_minute', 'known_minute', 'precision_minutes'],
        },
        'intervals': {
            'known': 'greatest(known_minute, start_minute + ' ~ end_of_day ~ ')',
            'reads': ['start_minute', 'known_minute', 'precision_minutes'],
            'later': {'end_minute': (runs_on, 'null'), 'amount': (runs_on, 'null')},
        },
        'microbiology': {
            'known': 'event_minute + ' ~ end_of_day, 'reads': ['encounter_id', 'event_minute', 'precision_minutes'],
            'later': {
                'organism': (is_pending, "'pending'"), 'antibiotic': (is_pending, 'null'),
                'interpretation': (is_pending, 'null'), 'known_minute': (is_pending, 'null'),
            },
        },
        'attributes': {
            'known': 'coalesce(known_minute, closed_minute, horizon + 1)', 'reads': ['encounter_id', 'known_minute'],
        },
        'outcomes': {
            'known': 'coalesce(closed_minute, horizon + 1)', 'reads': ['encounter_id', 'stay_id'],
            'later': {
                'death_minute': ('not coalesce(died_hospital, false) and death_minute + death_precision_minutes - 1 > horizon', 'null'),
                'followed_minute': ('followed_minute > horizon or death_minute > horizon', 'horizon'),
                'died_28d': (is_recent, 'null'), 'died_30d': (is_recent, 'null'),
            },
        },
    }) }}
{% endmacro %}


{# Each source, and the minute of `as_of` on its clock. A time with no offset is the hospital's local time. #}
{% macro horizons() %}
    {% set time = modules.datetime.datetime.fromisoformat(var('as_of') | string) %}
    {% set local = "cast('" ~ time.replace(tzinfo=none).isoformat(' ') ~ "' as " ~ sepsismart.time_types().local ~ ')' %}
    select
        source,
        {{ (time.timestamp() // 60) | int if time.tzinfo
            else sepsismart.minutes(sepsismart.moment_of(local, "coalesce(time_zone, 'UTC')")) }} as horizon
    from {{ sepsismart.extract('meta', 'sources') }}
{% endmacro %}


{# A table's rows, with what its rule needs. A row with no time is kept, to be rejected as such. #}
{% macro judged_as_of(table, rows) %}
    {% set rule = sepsismart.as_of_rules()[table] %}
    select placed.*, coalesce({{ rule.known }} <= horizon, true) as was_known
    from (
        select
            given.*,
            horizons.horizon
            {%- if 'encounter_id' in rule.reads %}, encounters.closed_minute{% endif %}
            {%- if table == 'observations' %}, concepts.lag_minutes as usual_lag, codes.concept is not null as has_concept{% endif %}
        from ({{ rows }}) as given
        left join ({{ sepsismart.horizons() }}) as horizons on given.source = horizons.source
        {%- if table == 'outcomes' %}
        left join (
            select source, stay_id, min(encounter_id) as encounter_id from {{ ref('all_stays') }} group by source, stay_id
        ) as stays on given.source = stays.source and given.stay_id = stays.stay_id
        {%- elif table == 'observations' %}
        left join {{ ref('code_map') }} as codes on given.source = codes.source and given.code = codes.code
        left join {{ ref('all_concepts') }} as concepts on codes.concept = concepts.concept
        {%- endif %}
        {%- if 'encounter_id' in rule.reads %}
        left join (
            select source, encounter_id, max(discharge_minute) as closed_minute
            from {{ ref('all_encounters') }}
            group by source, encounter_id
        ) as encounters
            on given.source = encounters.source
            and {{ 'coalesce(stays.encounter_id, given.encounter_id)' if table == 'outcomes' else 'given.encounter_id' }}
            = encounters.encounter_id
        {%- endif %}
    ) as placed
{% endmacro %}


{% macro rows_as_of(table, columns) %}
    {% set later = sepsismart.as_of_rules()[table].get('later', {}) %}
    select
        {%- for name in columns %}
        {% if name in later %}case when {{ later[name][0] }} then {{ later[name][1] }} else {{ name }} end as {% endif -%}
        {{ name }}{{ ',' if not loop.last }}
        {%- endfor %}
    from ({{ sepsismart.judged_as_of(table, sepsismart.given_rows(table, columns)) }}) as judged
    where was_known
{% endmacro %}


{# The raw rows that were left out, for the row accounting. #}
{% macro rows_known_later() %}
    {% for table, rule in sepsismart.as_of_rules().items() %}
        {% set columns = {'source': ['string', none], 'origin': ['string', "'" ~ table ~ "'"], 'part': ['integer', '1']} %}
        {% for name in rule.reads %}
            {% do columns.update({name: ['integer' if '_minute' in name else 'string', 'null']}) %}
        {% endfor %}
        union all

        select source, origin, 'unmapped', 'not yet known at the time given by --as-of', count(*)
        from ({{ sepsismart.judged_as_of(table, sepsismart.given_rows(table, columns, are_all=false)) }}) as judged
        where part = 1 and not was_known
        group by source, origin
    {% endfor %}
{% endmacro %}


{# Minutes from a source's own origin lie before any date, so nothing of such a source would be left out. #}
{% macro refuse_as_of_without_calendar(timelines) %}
    {% set sources = sepsismart.rows_of(
        'select source, coalesce(max(abs(minutes_to_calendar)) <= 1440, false) as has_calendar from ' ~ timelines ~ ' group by source'
    ) %}
    {% for row in sources if not row.has_calendar %}
        {% do exceptions.raise_compiler_error('--as-of needs dates, and the times of ' ~ row.source ~ ' are not on a calendar.') %}
    {% endfor %}
    {% if execute and not sources %}
        {% do exceptions.raise_compiler_error('Nobody had been admitted by ' ~ var('as_of') ~ '. Give a later --as-of.') %}
    {% endif %}
{% endmacro %}

{#
    An adapter's rows, with `x_minute` in place of each timestamp `x_time` among its `types`.
    A local time is placed by its source's `time_zone`. A row is refused if that zone's clocks show its time twice, or never.
#}
{% macro with_minutes(relation, types, times) %}
    {% set zone = "coalesce(zones.time_zone, 'UTC')" %}
    {% set values, doubts = {}, [] %}
    {% for name in times %}
        {% set time = 'given.' ~ name %}
        {% if types[name] == sepsismart.time_types().moment %}
            {% set minute = sepsismart.minutes(time) %}
            {% set local = sepsismart.local_time(minute, zone) %}
        {% elif types[name].startswith('timestamp') %}
            {% set local = 'cast(' ~ time ~ ' as ' ~ sepsismart.time_types().local ~ ')' %}
            {% set minute = sepsismart.minutes(sepsismart.moment_of(local, zone)) %}
            {% for shift, comparison in [(0, '!='), (-60, '='), (60, '=')] %}
                {% set shown = sepsismart.minutes(sepsismart.local_time(minute ~ ' + ' ~ shift, zone)) %}
                {% do doubts.append(shown ~ comparison ~ sepsismart.minutes(local)) %}
            {% endfor %}
        {% else %}
            {% do exceptions.raise_compiler_error(relation.name ~ '.' ~ name ~ ' is of type ' ~ types[name]
                ~ '. Cast it to a timestamp, with a time zone if it has a UTC offset.') %}
        {% endif %}
        {% do values.update({name[:-4] ~ 'minute': minute}) %}
        {% if name in ('start_time', 'admit_time') and not relation.name.endswith('__intervals') and 'admitted_at' not in types %}
            {% do values.update({'admitted_at': local, 'time_zone': 'zones.time_zone'}) %}
        {% endif %}
    {% endfor %}
    {% if doubts %}
        {% set doubt = 'case when zones.time_zone is not null and (' ~ doubts | join(' or ')
            ~ ") then 'a time that its zone repeats or skips when the clocks change' end" %}
        {% do values.update({'rejection': 'coalesce(given.rejection, ' ~ doubt ~ ')' if 'rejection' in types else doubt}) %}
    {% endif %}
    {% set kept = types | reject('in', times) | reject('in', values) | list %}
    {% set query %}(
        select
            given.{{ kept | join(', given.') }}
            {%- for name, value in values.items() %},
                {{ value }} as {{ name }}
            {%- endfor %}
        from {{ relation }} as given
        left join {{ sepsismart.extract('meta', 'sources') }} as zones on given.source = zones.source
    ) as timed{% endset %}
    {{ return((query, kept + values | list)) }}
{% endmacro %}

{# The local time at a minute of a stay, which is a row of `core_stays`. NULL where its source has no calendar. #}
{% macro time_in_stay(stay, minute) -%}
    case
        when {{ stay }}.admitted_at is null then null
        when {{ stay }}.time_zone is null then {{ sepsismart.local_time(sepsismart.minutes(stay ~ '.admitted_at') ~ ' + ' ~ minute) }}
        else {{ sepsismart.local_time(stay ~ '.start_minute + ' ~ minute, stay ~ '.time_zone') }}
    end
{%- endmacro %}

{# What turns a minute into minutes since 1970, given the `minute` of `admitted_at`. With a zone, they already are. #}
{% macro minutes_to_calendar(minute) -%}
    case
        when admitted_at is null then null
        when time_zone is null then {{ sepsismart.minutes('admitted_at') }} - {{ minute }}
        else 0
    end
{%- endmacro %}

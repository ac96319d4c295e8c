{#
    Assembles one query from the definitions of the features asked for. The Python package renders this file too, so it
    uses nothing of dbt's but `modules.re`, and calls no macro of another file.

    A timeline is a stay, or an encounter outside its stays, with minutes that count from its start. The query lays each
    timeline's facts and points out in order of time. A definition can aggregate over these frames:

        so_far, last_90m, until_90m_ago    all that was known by then; what became known in the window; or before it
        icu_last_90m                       the window, less any part before ICU admission
        hourly, hours_360m                 the point, and the points that lie whole hours before it in the ICU
        hours_so_far, earlier_hours        the same, back to ICU admission; and without the point itself
#}

{#
    Fills `plan` with the definition of each name and of all that it needs, in an order in which they can be computed.
    `library` has `definitions` by (applies_to, name), `concepts` by name, and `own`, which holds a user's SQL by name.
    `worked_out` keeps the definitions for the next call with the same library and options.
#}
{% macro plan_features(plan, names, library, is_grid=false, on_hours=false, engine='duckdb', clock='known', worked_out=none) %}
    {%- set re = modules.re %}
    {%- set longest_first = library.concepts | sort(reverse=true) | join('|') %}
    {%- set parts = re.compile('(' ~ longest_first ~ ')_(\\w+?)(?:_([1-9][0-9]{0,5})([mhd]))?$') %}
    {%- set words = re.compile("'[^']*'|--.*|[\\w.]+") %}
    {%- set frames = re.compile('\\bover (\\w+)') %}
    {%- set one_hour = re.compile('(?:min|max|sum)\\((\\w+)\\) over last_60m|list_median.*list\\((\\w+)__values\\) over last_60m.*') %}
    {%- set shortcuts = ['in_order'] * (clock == 'event') + ['shortcut'] * (not on_hours) if engine == 'duckdb' else [] %}
    {%- set seen, written_out, worked_out = {}, {}, {} if worked_out is none else worked_out %}
    {%- for name in names if name not in seen recursive %}
        {%- do seen.update({name: true}) %}
        {%- if name in worked_out %}
            {%- set found, uses, is_short = worked_out[name] %}
            {{- loop(uses) if uses else '' }}
            {%- do (written_out if is_short else plan).update({name: dict(found)}) %}
        {%- else %}
            {#- A user's SQL may end in a comment. #}
            {%- set found = {'sql': library.own[name] ~ '\n' if name in library.own else library.definitions.get(('named', name))} %}
            {%- set split = parts.match(name) if not found.sql %}
            {%- if split %}
                {%- set concept, statistic, count, unit = split.groups() %}
                {%- set subject = library.concepts[concept] %}
                {%- set minutes = (count or 1) | int * {'m': 1, 'h': 60, 'd': 1440}[unit or 'h'] %}
                {%- set windowed = '{concept}_' ~ statistic ~ '_{window}' %}
                {%- set is_column = name[concept | length + 1:] in subject.hourly_statistics.split() %}
                {%- for pattern in ([] if count else ['{concept}_' ~ statistic]) + [windowed] %}
                    {%- for applies_to in (['hourly'] if is_column or statistic[0] == '_' else []) + shortcuts + subject.applies.split() %}
                        {%- if not found.sql and (applies_to, pattern) in library.definitions %}
                            {%- do found.update(
                                concept=concept, scale=subject.scale, statistic=statistic, applies_to=applies_to, pattern=pattern,
                                minutes=minutes if pattern == windowed else none,
                                sql=library.definitions[(applies_to, pattern)]
                                | replace('{concept}', concept) | replace('{feed}', subject.feed)
                                | replace('{carry}', subject.carry_minutes) | replace('{scale}', subject.scale)
                                | replace('{window}', count ~ unit if count else '1h')
                                | replace('{minutes}', minutes) | replace('{hours}', minutes // 60),
                            ) %}
                        {%- endif %}
                    {%- endfor %}
                {%- endfor %}
            {%- endif %}
            {%- if found.sql %}
                {#- On whole hours, the last hour is the row itself. #}
                {%- set own_row = one_hour.fullmatch(found.sql) if on_hours %}
                {%- if own_row %}
                    {%- do found.update(sql=own_row[1] or own_row[2] ~ '__middle') %}
                {%- elif on_hours and engine == 'duckdb' and name.endswith('__mean_1h') %}
                    {%- do found.update(sql=found.concept ~ '__average') %}
                {%- endif %}
                {%- set used = [] if found.applies_to == 'arrival' else words.findall(found.sql | lower) | unique | list %}
                {{- loop(used) }}
                {#- A concept's working value that needs no frame is written out where it is used, which saves a step. __shown has too many uses. #}
                {%- set needs = used | select('in', plan) | list %}
                {%- for need in used if need in written_out %}
                    {%- do needs.extend(written_out[need].needs) %}
                    {%- do found.update(sql=re.sub('\\b' ~ need ~ '\\b', '(' ~ written_out[need].sql ~ ')', found.sql)) %}
                {%- endfor %}
                {#- A user's SQL sees the points alone, and so has no frames. #}
                {%- set over = [] if name in library.own else frames.findall(found.sql) | unique | list %}
                {#- Each pass sorts the rows once for its frames, and then takes steps that need no frame. #}
                {%- set place = {'at': (0, 0), 'reach': 0} %}
                {%- for need in needs %}
                    {%- do place.update(at=[place.at, plan[need].at] | max, reach=[place.reach, plan[need].reach] | max) %}
                {%- endfor %}
                {%- for frame in over %}
                    {%- set is_hourly = 'hour' in frame %}
                    {%- set earliest = 2 if is_hourly or (is_grid and frame.startswith('icu')) else 1 %}
                    {%- do found.update(at=([place.at[0] + 1, earliest] | max, 0)) %}
                    {%- if is_hourly %}
                        {%- do found.update(reach=place.reach + (frame[6:-1] | int or 10000000)) %}
                    {%- endif %}
                {%- endfor %}
                {%- do found.setdefault('at', (0, 0) if found.applies_to == 'arrival' else (place.at[0], place.at[1] + 1)) %}
                {%- do found.setdefault('reach', place.reach) %}
                {%- do found.update(needs=needs, frames=over, columns=re.findall('timeline__(\\w+)', found.sql)) %}
                {%- set is_short = found.concept and '__' in name and not over and found.applies_to != 'arrival'
                    and not name.endswith('__shown') %}
                {%- do (written_out if is_short else plan).update({name: dict(found)}) %}
                {%- do worked_out.update({name: (found, used | select('in', worked_out) | list, is_short)}) %}
            {%- endif %}
        {%- endif %}
    {%- endfor %}
    {#- What nothing else needs waits for the last pass, so that the steps between carry few columns. #}
    {%- set needed = {}.fromkeys(plan.values() | map(attribute='needs') | sum(start=[])) %}
    {%- set last = ([(0, 0)] + plan.values() | map(attribute='at') | list) | max %}
    {%- for name, found in plan.items() if name not in needed and found.at > (1, 0) %}
        {%- do found.update(at=(last[0], 0) if found.frames else last if last[1] else (last[0], 1)) %}
    {%- endfor %}
{%- endmacro %}


{#
    `points` is a query of timeline_key and minute. With `is_grid` it has first_minute and last_minute in place of minute,
    and stands for every whole hour between them. `on_hours` says that every point and window is in whole hours.
    The result has timeline_key, source, stay_id, minute and a column for each of `names`, or with `as_mart` an hourly
    mart's columns. `is_stored` says that it fills a table, and so meets no reader's filter.
#}
{% macro features_query(plan, names, points, timelines, facts, is_grid=false, on_hours=false, clock='known', engine='duckdb', as_mart=false, is_stored=false) %}
    {%- set each_hour = ('explode(sequence' if engine == 'spark' else 'unnest(generate_series')
        ~ '(0, cast(floor((last_minute - first_minute) / 60e0) as integer)))' %}
    {%- set definitions = plan.values() | list %}
    {%- set arrivals = plan.items() | selectattr('1.at', 'eq', (0, 0)) | list %}
    {%- set reach = 0 if is_grid else ([0] + definitions | map(attribute='reach') | list) | max %}
    {#- A reader's filter on a view reaches the facts only through columns that every step groups by. #}
    {%- set key = 'source, stay_id, timeline_key' if is_grid and not is_stored else 'timeline_key' %}
    {%- set steps = plan.items() | rejectattr('1.at', 'eq', (0, 0)) | groupby('1.at') %}
    {%- set in_icu = 'coalesce(minute > 60 * (first_hour - 1), false)' %}
    {%- set spans %}
        {%- if is_grid %}{{ points }}
        {%- else %}select timeline_key, max(minute) as last_minute from ({{ points }}) as points group by timeline_key
        {%- endif %}
    {%- endset %}
    {%- set concepts = arrivals | map(attribute='1.concept') | unique | list %}
    {%- set timeline_columns = definitions | map(attribute='columns') | sum(start=[]) | unique | list %}
    {%- set coarse = arrivals | selectattr('1.scale', 'eq', 100) | map(attribute='1.concept') | unique | list %}
    {%- set recency = 'cast(event_minute as bigint) * 2199023255552 + 34359738368'
        ~ ' + cast(least(31, floor((known_minute - event_minute) / 60e0)) as bigint) * 68719476736' %}
    {%- set packed = recency ~ " + cast(value * case when concept in ('" ~ coarse | join("', '")
        ~ "') then 100 else 10000 end as bigint)" %}
    {#- A frame that ends at ICU admission then needs no sort of its own. Spark's frames have fixed lengths. #}
    {%- set clips = engine == 'duckdb' and not is_grid %}
    {#- A last step with no frame is the result itself. #}
    {%- set last_at = steps[-1][0] if steps and steps[-1][0][1] else none %}
    {%- set last_use = {} %}
    {%- for name in names %}
        {%- do last_use.update({name: (99, 0)}) %}
    {%- endfor %}
    {%- for at, members in steps | reverse %}
        {%- for need in members | map(attribute='1.needs') | sum(start=[]) %}
            {%- do last_use.setdefault(need, at) %}
        {%- endfor %}
    {%- endfor %}
    with timeline_rows as (
        select
            {{ key }},
            {{ 'cast(60 * ceil(known_minute / 60e0) as integer)' if on_hours else 'known_minute' }} as minute,
            false as is_point,
            concept,
            known_minute,
            value,
            {{ recency }} as recency,
            {{ packed }} as packed,
            {%- if on_hours %}
            null
            {%- else %}
            case when {{ packed }} = max({{ packed }}) over (
                partition by timeline_key, concept order by known_minute rows unbounded preceding
            ) then {{ packed }} end
            {%- endif %} as news
        from (
            select
                timelines.source,
                timelines.stay_id,
                timelines.timeline_key,
                spans.last_minute,
                facts.concept,
                facts.event_minute - timelines.start_minute as event_minute,
                facts.{{ clock }}_minute - timelines.start_minute as known_minute,
                facts.value
            from {{ facts }} as facts
            inner join {{ timelines }} as timelines on facts.encounter_key = timelines.encounter_key
            inner join ({{ spans }}) as spans on timelines.timeline_key = spans.timeline_key
            where
                coalesce(facts.only_clock, '{{ clock }}') = '{{ clock }}'
                and facts.concept in ('{{ concepts | join("', '") }}')
        ) as placed
        -- A time years from the stay is a placeholder, such as 1900.
        where known_minute <= last_minute and event_minute between -2000000 and 2000000

        union all

        select {{ key }}, minute, true, null, null, null, null, null, null
        from (
            {%- if is_grid %}
            select {{ key }}, cast(first_minute + 60 * hours as integer) as minute
            from (
                select timelines.source, timelines.stay_id, spans.*, {{ each_hour }} as hours
                from ({{ points }}) as spans
                inner join {{ timelines }} as timelines on spans.timeline_key = timelines.timeline_key
            ) as spans
            {%- elif reach %}
            select timeline_key, cast(last_minute - 60 * hours as integer) as minute
            from (
                select timeline_key, last_minute, {{ each_hour }} as hours
                from (
                    select
                        timeline_key,
                        max(minute) as last_minute,
                        case
                            when {{ in_icu }} then greatest(min(minute) - {{ reach }}, 60 * (min(first_hour) - 1) + 1)
                            else min(minute) - {{ [reach, 4380] | min }}
                        end as first_minute
                    from ({{ points }}) as points
                    inner join {{ timelines }} as timelines using (timeline_key)
                    group by timeline_key, (minute % 60 + 60) % 60, {{ in_icu }}
                ) as spans
            ) as spans
            {%- else %}
            {{ points }}
            {%- endif %}
        ) as points
    )

    {#- Each step selects from the one before. Named steps would be easier to read, but take a third longer to plan. #}
    {%- set step = namespace() %}
    {%- set step.sql %}
        select
            arrivals.*,
            {{ 'timelines.source, timelines.stay_id,' if key == 'timeline_key' }}
            timelines.encounter_id,
            arrivals.minute - timelines.admit_minute as hospital_minute,
            {{ in_icu }} as in_icu
            {%- if clips %},
            case when {{ in_icu }} then minute - 60 * (first_hour - 1) else 2147483647 end as icu_minutes
            {%- endif %}
            {%- for column in timeline_columns %},
            timelines.{{ column }} as timeline__{{ column }}
            {%- endfor %}
        from (
            select
                {{ key }},
                minute,
                max(is_point) as is_point
                {%- for name, definition in arrivals %},
                {{ definition.sql }} as {{ name }}
                {%- endfor %}
            from (
                select
                    *
                    {%- for concept in concepts %},
                    case when concept = '{{ concept }}' then value end as {{ concept }}__fact
                    {%- endfor %}
                from timeline_rows
            ) as by_concept
            group by {{ key }}, minute
        ) as arrivals
        inner join {{ timelines }} as timelines on arrivals.timeline_key = timelines.timeline_key
    {%- endset %}
    {%- for at, members in steps if at != last_at %}
        {%- set step.sql %}
        select
            timeline_key, source, stay_id, encounter_id, minute, hospital_minute, in_icu, is_point
            {{- ', icu_minutes' if clips }}
            {%- for column in timeline_columns %}, timeline__{{ column }}{% endfor %}
            {%- for name, definition in plan.items() if definition.at < at and last_use.get(name, at) > at %}, {{ name }}{% endfor %}
            {%- for name, definition in members %},
            ({{ definition.sql }}) as {{ name }}
            {%- endfor %}
        from ({{ step.sql }}
        ) as point
        {%- if at > (1, 0) %}
        where is_point
        {%- endif %}
        {%- for frame in members | map(attribute='1.frames') | sum(start=[]) | unique %}
            {%- set minutes = modules.re.sub('\\D', '', frame) | int %}
        {{ 'window' if loop.first else ',' }} {{ frame }} as (
            partition by {{ key }}
            {%- if not is_grid and ('hour' in frame or ('icu' in frame and not clips)) %}, in_icu{% endif %}
            {%- if not on_hours and 'hour' in frame %}, (minute % 60 + 60) % 60{% endif %}
            order by minute
            {% if frame.endswith('so_far') %}rows unbounded preceding
            {%- elif frame == 'earlier_hours' %}rows between unbounded preceding and 1 preceding
            {%- elif frame.startswith('until') %}range between unbounded preceding and {{ minutes }} preceding
            {%- elif frame.startswith('hours') or (is_grid and 'icu' in frame) %}rows {{ minutes // 60 - 1 }} preceding
            {%- elif clips and 'icu' in frame %}range least({{ minutes }}, icu_minutes) - 1 preceding
            {%- elif minutes %}range {{ minutes - 1 }} preceding
            {%- endif %}
        )
        {%- endfor %}
        {%- endset %}
    {%- endfor %}

    select
        {{ 'source, stay_id, cast(minute / 60 as integer) as hour' if as_mart else 'timeline_key, source, stay_id, minute' }}
        {%- for name in names %},
        {{ 'cast(' if as_mart }}{{ '(' ~ plan[name].sql ~ ')' if plan[name].at == last_at else name }}{{ ' as float)' if as_mart }} as {{ name }}
        {%- endfor %}
        {{- ', timeline_key as stay_key' if as_mart }}
    from ({{ step.sql }}
    ) as point
    where is_point
    {#- This adds no row. Without it DuckDB takes minutes to plan a join, as it moves each expression across it. #}
    {%- if engine == 'duckdb' %}
    union all by name
    select source from {{ timelines }} where reverse(source) = ''
    {%- endif %}
{%- endmacro %}


{# Adds to each point its timeline, and its minute there. An encounter's point belongs to the last stay that had begun. #}
{% macro placed_points(points, key, timelines) %}
    select
        points.*,
        timelines.timeline_key,
        {%- if key == 'stay_id' %}
        cast(floor(points.minute) as integer) as timeline_minute
        {%- else %}
        cast(floor(points.minute) as integer) + timelines.admit_minute as timeline_minute
        {%- endif %}
    from {{ points }} as points
    left join {{ timelines }} as timelines
        on points.source = timelines.source and cast(points.{{ key }} as string) = timelines.{{ key }}
        {%- if key != 'stay_id' %}
        and floor(points.minute) >= timelines.from_hospital_minute and floor(points.minute) < timelines.to_hospital_minute
        {%- endif %}
{%- endmacro %}

{# FHIR and OMOP record visits of every kind, one inside or after another. These make admissions of them. #}

{#
    Each visit with its `role` and its admission's `encounter_id`. A row of `visits` has source, visit_id, parent_id,
    patient_id, kind (ward, ed, icu, outpatient or NULL), start_minute, end_minute and rejection. A row of `places`
    has source, visit_id, and the setting that it is known to be.
#}
{% macro visits_in_admissions(visits, places) %}
    {% set handover_minutes = 240 %}
    with usable as (
        select * from {{ visits }} where rejection is null
    ),

    rooted as (
        select visits.*, coalesce(third.visit_id, second.visit_id, first.visit_id, visits.visit_id) as root_id
        from usable as visits
        {% for parent, child in [('first', 'visits'), ('second', 'first'), ('third', 'second')] %}
            left join usable as {{ parent }}
                on {{ child }}.source = {{ parent }}.source and {{ child }}.parent_id = {{ parent }}.visit_id
        {% endfor %}
    ),

    settings as (
        select source, root_id, max(setting != 'ed') as is_admitted
        from (
            select rooted.source, rooted.root_id, places.setting
            from rooted
            inner join {{ places }} as places on rooted.source = places.source and rooted.visit_id = places.visit_id
            where places.setting is not null and places.rejection is null
            union all
            select source, root_id, kind from rooted where kind != 'outpatient'
        ) as known
        group by source, root_id
    ),

    -- A visit's kind often tells only how it began, so the places where the patient lay outrank it.
    roots as (
        select
            rooted.*,
            case
                when rooted.kind = 'icu' then 2
                when settings.is_admitted then 3
                when not settings.is_admitted then 1
                when rooted.kind is null and rooted.end_minute > rooted.start_minute + 1440 then 3
            end as weight
        from rooted
        left join settings on rooted.source = settings.source and rooted.root_id = settings.root_id
        where rooted.visit_id = rooted.root_id
    ),

    -- A visit to the emergency room or the ICU belongs to the admission that it lies in, or that soon follows it.
    handovers as (
        select
            lesser.source,
            lesser.visit_id,
            min_by(greater.visit_id, concat(cast(3000000000 + greater.start_minute as string), greater.visit_id))
                as next_id
        from roots as lesser
        inner join roots as greater on lesser.source = greater.source and lesser.patient_id = greater.patient_id
        where
            lesser.weight < greater.weight
            and lesser.start_minute <= coalesce(greater.end_minute, greater.start_minute + 30 * 1440)
            and greater.start_minute <= coalesce(lesser.end_minute, lesser.start_minute + 1440) + {{ handover_minutes }}
        group by lesser.source, lesser.visit_id
    ),

    placed as (
        select
            rooted.source,
            rooted.visit_id,
            rooted.start_minute,
            rooted.end_minute,
            rooted.visit_id = rooted.root_id as is_root,
            roots.weight,
            case when roots.weight is not null then coalesce(again.next_id, handovers.next_id, rooted.root_id) end
                as encounter_id
        from rooted
        left join roots on rooted.source = roots.source and rooted.root_id = roots.visit_id
        left join handovers on rooted.source = handovers.source and rooted.root_id = handovers.visit_id
        left join handovers as again on handovers.source = again.source and handovers.next_id = again.visit_id
    ),

    admissions as (
        select
            source,
            encounter_id,
            min(start_minute) as arrival_minute,
            min(case when is_root and (weight > 1 or visit_id = encounter_id) then start_minute end) as admit_minute,
            case
                when max(visit_id = encounter_id and end_minute is null) then null
                else max(case when is_root then end_minute end)
            end as discharge_minute
        from placed
        group by source, encounter_id
    )

    select
        visits.*,
        placed.encounter_id,
        case
            when visits.rejection is not null then 'rejected'
            when placed.encounter_id is null then 'outpatient'
            when placed.encounter_id = visits.visit_id then 'admission'
            else 'part'
        end as role,
        admissions.arrival_minute,
        admissions.admit_minute,
        admissions.discharge_minute
    from {{ visits }} as visits
    left join placed on visits.source = placed.source and visits.visit_id = placed.visit_id and visits.rejection is null
    left join admissions on placed.source = admissions.source and placed.encounter_id = admissions.encounter_id
{% endmacro %}


{# The accounting of the visits that are no row of `encounters`. #}
{% macro other_visits(visits, origin) %}
    select source, '{{ origin }}' as origin, status, reason, count(*) as raw_rows
    from (
        select
            source,
            case role when 'part' then 'kept' when 'outpatient' then 'unmapped' else role end as status,
            case role when 'part' then 'part of an admission' else coalesce(rejection, 'no stay in hospital') end
                as reason
        from {{ visits }}
        where role != 'admission'
    ) as others
    group by source, status, reason
{% endmacro %}


{#
    The contract's locations. A place takes what it lacks from its visit, and a visit with no place is one itself,
    unless it is an admission whose parts say where the patient was.
#}
{% macro locations_of_visits(visits, places, origin) %}
    with visits as (
        select * from {{ visits }}
    ),

    places as (
        select * from {{ places }} as places
    ),

    given as (
        select
            places.source,
            visits.encounter_id,
            coalesce(places.start_minute, visits.start_minute) as start_minute,
            coalesce(places.end_minute, case when places.start_minute is null then visits.end_minute end) as end_minute,
            visits.end_minute as visit_end_minute,
            coalesce(places.setting, nullif(visits.kind, 'outpatient'), 'ward') as setting,
            places.care_unit,
            visits.time_zone,
            coalesce(places.utc_offset, visits.utc_offset) as utc_offset,
            places.origin,
            places.row_id,
            places.part,
            coalesce(places.rejection,
                case when visits.role = 'outpatient' then {{ sepsismart.outside_hospital() }} end)
                as rejection
        from places
        left join visits on places.source = visits.source and places.visit_id = visits.visit_id
            and visits.rejection is null
        where places.part = 1 or visits.encounter_id is not null

        union all

        select
            source, encounter_id, start_minute, end_minute, end_minute, coalesce(kind, 'ward'), null, time_zone,
            utc_offset,
            '{{ origin }}', row_id, 2, null
        from visits
        where
            (role = 'admission' or (role = 'part' and kind is not null))
            and kind is distinct from 'outpatient'
            and not exists (
                select 1 from places
                where places.source = visits.source and places.visit_id = visits.visit_id and places.rejection is null
            )
    ),

    -- A place that was never left ends at the next move, or with its visit.
    ended as (
        select
            given.*,
            coalesce(end_minute, least(visit_end_minute, min(start_minute) over (
                partition by source, encounter_id, rejection order by start_minute
                range between 1 following and unbounded following
            ))) as left_minute
        from given
    ),

    -- The same time is often listed for the bed and for its ward, or for the admission and for its part.
    compared as (
        select
            ended.*,
            max(coalesce(left_minute, 2147483647)) over (
                partition by source, encounter_id, setting, rejection,
                coalesce(setting != 'icu' and care_unit is null, false)
                order by start_minute asc, left_minute desc nulls first, care_unit asc nulls last, row_id asc, part asc
                rows between unbounded preceding and 1 preceding
            ) >= coalesce(left_minute, 2147483647) and encounter_id is not null as is_repeat
        from ended
    )

    select
        source,
        encounter_id,
        start_minute,
        left_minute as end_minute,
        setting,
        care_unit,
        {{ sepsismart.visit_time('start_minute') }} as admitted_at,
        time_zone,
        origin,
        row_id,
        part,
        coalesce(rejection, case when is_repeat then 'repeats another row' end) as rejection
    from compared
    where part = 1 or is_repeat is not true
{% endmacro %}


{# A minute on the hospital's clock: that of the row's `time_zone`, or else the one that is `utc_offset` ahead. #}
{% macro visit_time(minute, row='') -%}
    {{ sepsismart.local_time(
        minute ~ ' + case when ' ~ row ~ 'time_zone is null then coalesce(' ~ row ~ 'utc_offset, 0) else 0 end',
        'coalesce(' ~ row ~ "time_zone, 'UTC')"
    ) }}
{%- endmacro %}


{% macro outside_hospital() -%}
    'lies outside every stay in hospital'
{%- endmacro %}


{#
    Joins `facts` to `named`, the visit that it refers to, and to `windows`, the admission that it falls in or up to
    `hours_before`. The second serves a fact that names no visit. Where `hours_before` is above 0 it also serves one
    of an outpatient visit, under which laboratories often file results. `visits` has a row for each `visit_key`, and
    `admissions` one for each `patient_key`.
#}
{% macro join_admissions(visits, admissions, visit_key, patient_key, minute, hours_before) %}
    left join {{ visits }} as named on facts.source = named.source and {{ visit_key }} = named.visit_key
    left join ({{ sepsismart.admission_windows(
        "(select concat(source, '/', patient_key) as patient_id, encounter_id, "
        ~ 'arrival_minute as admit_minute, discharge_minute from '
        ~ admissions ~ " as admissions where role = 'admission') as admissions", hours_before
    ) }}) as windows
        on
            case
                when {{ visit_key }} is null {{ "or named.role = 'outpatient'" if hours_before }}
                    then concat(facts.source, '/', {{ patient_key }})
            end = windows.patient_id
            and {{ minute }} >= windows.from_minute
            and {{ minute }} <= coalesce(windows.discharge_minute, 2147483647)
{% endmacro %}


{# Why a fact has no admission after `join_admissions`. #}
{% macro unplaced_reason(visit_key, minute, visit_word) -%}
    case
        when coalesce(named.encounter_id, windows.encounter_id) is not null then null
        when named.role = 'rejected' then 'refers to {{ visit_word }} that was rejected'
        when {{ visit_key }} is not null and named.role is null then 'refers to {{ visit_word }} that is missing'
        when {{ minute }} is not null or named.role is not null then {{ sepsismart.outside_hospital() }}
    end
{%- endmacro %}


{# How each admission of `visits` began and ended, as attributes. #}
{% macro attributes_of_visits(visits, origin) %}
    {% for name, known_minute in [
        ('admission_urgency', 'admit_minute'), ('admitted_from', 'admit_minute'), ('discharged_to', 'null'),
    ] %}
        union all

        select source, encounter_id, '{{ name }}', {{ name }}, {{ known_minute }}, '{{ origin }}', row_id, 2, null
        from {{ visits }}
        where role = 'admission' and {{ name }} is not null
    {% endfor %}
{% endmacro %}

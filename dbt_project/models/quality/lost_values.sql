-- One row per source and concept: how many of its values could not be read. Rows that are left out on purpose,
-- such as cancelled orders, are not counted.
with judged as (
    {% for model in ['core_observations', 'core_intervals'] %}
        select source, concept, case when status = 'rejected' then reason end as fault, count(*) as facts
        from {{ ref(model) }}
        where status != 'rejected' or reason in {{ unreadable_reasons() }} or reason in {{ untimed_reasons() }}
        group by source, concept, case when status = 'rejected' then reason end

        union all
    {% endfor %}

    {% for concept, given, fault in [('age_years', 'given_age', 'age_fault'), ('sex', 'given_sex', 'sex_fault')] %}
        select source, '{{ concept }}', {{ fault }}, count(*)
        from {{ ref('stay_demographics') }}
        where {{ given }} is not null
        group by source, {{ fault }}
        {{ 'union all' if not loop.last }}
    {% endfor %}
)

select
    source,
    concept,
    cast(sum(facts) as bigint) as facts,
    cast(sum(case when fault is not null then facts else 0 end) as bigint) as lost_facts,
    max_by(fault, case when fault is not null then concat(lpad(cast(facts as string), 20, '0'), fault) end)
        as main_reason
from judged
group by source, concept

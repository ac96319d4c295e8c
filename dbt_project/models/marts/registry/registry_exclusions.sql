-- An empty cell fails a requirement (`is`, or a range), and passes an exclusion (`is_not`).
with judged as (
    select
        patients.stay_key,
        patients.source,
        patients.stay_id,
        rules.step,
        rules.description,
        rules.rule,
        max(case
            when {{ has_level('cells.level', 'rules.level') }} then 1
            when
                rules.rule = 'range'
                and cells.value between coalesce(rules.low, cells.value) and coalesce(rules.high, cells.value)
                then 1
            else 0
        end) = 1 as matches
    from {{ ref('registry_patients') }} as patients
    inner join {{ ref('registry_rules') }} as rules on patients.source = rules.source
    left join {{ ref('registry_values') }} as cells
        on patients.stay_key = cells.stay_key and rules.column_name = cells.column_name
    group by patients.stay_key, patients.source, patients.stay_id, rules.step, rules.description, rules.rule
)

select
    stay_key,
    source,
    stay_id,
    min(step) as step,
    min_by(description, step) as description
from judged
where case when rule = 'is_not' then matches else not matches end
group by stay_key, source, stay_id

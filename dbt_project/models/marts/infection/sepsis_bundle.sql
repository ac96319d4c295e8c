{# Each element of a bundle is its condition, the reason if that fails, and the SQL of the reason if it is unknown. #}
{% set elements = {'hour1': [], 'sep1': []} %}
{% for bundle, limit, words, vasopressor_due in [
    ('hour1', 60, 'an hour', 'greatest(hour1_care.done_minute, 0) + 60'),
    ('sep1', 180, '3 hours', 'greatest(sep1_care.trigger_minute, 0) + 360'),
] %}
    {% set drugs, care = bundle ~ '_drugs', bundle ~ '_care' %}
    {% set antibiotic %}
        case
            when {{ drugs }}.latest_minute <= {{ limit }} then true
            when coalesce({{ drugs }}.earliest_minute > {{ limit }}, true) then false
        end
    {% endset %}
    {% set lactate %}
        case when {{ care }}.has_lactate then coalesce({{ care }}.lactate_minute <= {{ limit }}, false) end
    {% endset %}
    {% set fluids_doubt %}
        case
            when {{ care }}.needs_fluids is null then 'no blood pressure is recorded'
            when {{ care }}.has_unread_fluids then 'a fluid could not be read'
            when not {{ care }}.has_fluids then 'the hospital records no fluids'
            when not {{ care }}.fluids_are_charted then 'the hospital records no fluids outside the ICU'
            else 'no weight is recorded'
        end
    {% endset %}
    {% set fluids_began %}
        case
            when not {{ care }}.needs_fluids or {{ care }}.fluid_start_minute <= 60 then true
            when {{ care }}.needs_fluids and {{ care }}.fluids_are_charted then false
        end
    {% endset %}
    {% set vasopressor %}
        case
            when not {{ care }}.needs_vasopressor or {{ care }}.minutes_to_vasopressor <= {{ vasopressor_due }} then true
            when {{ care }}.needs_vasopressor and {{ care }}.has_infusions then false
        end
    {% endset %}
    {% set vasopressor_doubt %}
        case
            when {{ care }}.needs_vasopressor then 'the hospital records no infusions'
            else 'no blood pressure is recorded after the fluids'
        end
    {% endset %}
    {% do elements[bundle].extend([
        (antibiotic, 'no antibiotic within ' ~ words, drugs ~ '.doubt'),
        (
            drugs ~ '.blood_culture_first', 'no blood culture before the antibiotic',
            'coalesce(' ~ drugs ~ ".doubt, 'no time of a blood culture is recorded')",
        ),
        (lactate, 'no lactate within ' ~ words, "'the hospital records no lactate'"),
        ('not ' ~ care ~ '.needs_fluids or ' ~ care ~ '.fluids_met', 'under 30 mL/kg of crystalloid', fluids_doubt),
        (fluids_began, 'no fluids within an hour', fluids_doubt) if bundle == 'hour1'
        else ('coalesce(sep1_care.lactate_repeated, true)', 'no repeat of a raised lactate within 6 hours', 'null'),
        (vasopressor, 'no vasopressor for hypotension after the fluids', vasopressor_doubt),
    ]) %}
{% endfor %}

with episodes as (
    select episodes.*, zero_minute + suspicion_minute as minute
    from ({{ with_zero_minute('sepsis_episodes') }}) as episodes
)

select
    episodes.source,
    episodes.encounter_id,
    episodes.stay_id,
    episodes.definition,
    episodes.episode_number,
    episodes.setting,
    hour1_drugs.ingredient as first_antibiotic,
    case when hour1_drugs.doubt is null then hour1_drugs.latest_minute end as minutes_to_antibiotic,
    hour1_drugs.doubt as antibiotic_reason,
    hour1_drugs.is_order as antibiotic_is_order,
    hour1_drugs.was_on_antibiotics,
    hour1_drugs.any_culture_first as culture_before_antibiotic,
    hour1_drugs.blood_culture_first as blood_culture_before_antibiotic,
    hour1_care.lactate,
    hour1_care.lactate_minute as minutes_to_lactate,
    hour1_care.lactate_repeated,
    hour1_care.needs_fluids,
    cast(hour1_care.crystalloid_ml as double) as crystalloid_ml,
    cast(hour1_care.crystalloid_ml as double) / hour1_care.weight_kg as crystalloid_ml_per_kg,
    case when hour1_care.needs_fluids then hour1_care.fluids_met end as fluids_met,
    hour1_care.needs_vasopressor,
    hour1_care.minutes_to_vasopressor,
    {{ bundle_verdict('hour1', elements.hour1) }},
    sep1_care.zero_minute - episodes.minute as minutes_to_sep1_zero,
    {{ bundle_verdict('sep1_approx', elements.sep1, exclusions=[
        ('episodes.episode_number > 1', 'excluded: not the first episode of the admission'),
        ('sep1_care.zero_minute is null', 'the record shows no two SIRS criteria with an organ dysfunction'),
        ('sep1_drugs.was_treated_for_a_day', 'excluded: antibiotics for over 24 hours before'),
        ('sep1_care.has_comfort_care', 'excluded: comfort care'),
        ('encounters.discharge_minute <= sep1_care.zero_minute + 360', 'excluded: left or died within 6 hours'),
        ('encounters.discharge_minute > encounters.admit_minute + 120 * 1440', 'excluded: a stay of over 120 days'),
    ]) }}
from episodes
inner join {{ ref('core_encounters') }} as encounters on episodes.encounter_key = encounters.encounter_key
{% for bundle in elements %}
    {% for step, model in [('drugs', 'bundle_antibiotics'), ('care', 'bundle_resuscitation')] %}
        left join {{ ref(model) }} as {{ bundle }}_{{ step }}
            on
                episodes.encounter_key = {{ bundle }}_{{ step }}.encounter_key
                and episodes.minute = {{ bundle }}_{{ step }}.suspicion_minute
                and {{ bundle }}_{{ step }}.bundle = '{{ bundle }}'
    {% endfor %}
{% endfor %}
order by episodes.encounter_key, episodes.definition, episodes.episode_number

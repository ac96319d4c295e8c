{% set entry = [
    ('Usable admission and discharge times', 'problem is null'),
    ('In an intensive care unit', "setting = 'icu'"),
    ('Alive at admission', 'not died_before_admission'),
    ('Not the account of an organ donor', 'not is_donor_account'),
    ('Aged ' ~ var('adult_age', 18) | int ~ ' or over', 'age_years >= ' ~ var('adult_age', 18) | int),
] %}
{% set cohorts = {
    'cohort_sepsis3': entry + [
        ('Sepsis can be told', 'sepsis3 is not null'),
        ('Septic', 'sepsis3'),
    ],
    'cohort_sepsis_coded': entry + [
        ('Diagnosis codes are recorded', 'coded is not null'),
        ('A diagnosis code of sepsis', 'coded'),
    ],
    'cohort_at_risk': entry + [
        ('At least 6 hours in the ICU', 'last_minute >= 360'),
        ('Sepsis can be told', 'onset_septic is not null'),
        ('No onset before hour 6', 'not onset_septic or onset_minute >= 360'),
    ],
} %}
{% set donor = 'organ (donor|donation|procurement)|donor account|(deceased|cadaveric|dcd|dbd) donor' %}

-- One row per cohort, ICU stay and step, with whether the stay passes that step.
-- A donor's account is opened after death. A living donor and a recipient are patients like any other.
with donor_accounts as (
    select distinct encounter_key
    from {{ ref('core_attributes') }}
    where
        name = 'admission_diagnosis'
        and regexp_extract(lower(value_text), '({{ donor }})', 1) != ''
        and regexp_extract(lower(value_text), '(living|live donor|transplant|recipient)', 1) = ''
),

stays as (
    select
        stays.source,
        stays.stay_key,
        stays.problem,
        stays.setting,
        stays.age_years,
        donor_accounts.encounter_key is not null as is_donor_account,
        mortality.died_before_admission,
        least(coalesce(stays.icu_discharge_minute, 60 * spans.last_hour), mortality.dead_by_minute) as last_minute,
        sepsis3.is_septic as sepsis3,
        coded.is_septic as coded,
        onsets.is_septic as onset_septic,
        onsets.onset_minute
    from {{ ref('stays') }} as stays
    inner join {{ ref('label_mortality') }} as mortality on stays.stay_key = mortality.stay_key
    left join {{ ref('stay_spans') }} as spans on stays.stay_key = spans.stay_key
    left join donor_accounts on spans.encounter_key = donor_accounts.encounter_key
    left join {{ ref('label_sepsis') }} as sepsis3
        on stays.stay_key = sepsis3.stay_key and sepsis3.definition = {{ chosen_definition('cohort') }}
    left join {{ ref('label_sepsis') }} as coded on stays.stay_key = coded.stay_key and coded.definition = 'coded'
    left join {{ ref('onset_labels') }} as onsets on stays.stay_key = onsets.stay_key
    where stays.is_timed
)

{% for cohort, steps in cohorts.items() %}
    {% set is_last_cohort = loop.last %}
    {% for description, condition in steps %}
        select
            '{{ cohort }}' as cohort,
            source,
            stay_key,
            {{ loop.index }} as step,
            '{{ description }}' as description,
            coalesce({{ condition }}, false) as passes
        from stays
        {{ 'union all' if not (loop.last and is_last_cohort) }}
    {% endfor %}
{% endfor %}

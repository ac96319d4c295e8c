{{ config(meta={'reads_no_view': true}) }}

{% set marts = [
    ref('features_static'), ref('features_first_day'), ref('features_hourly'), ref('features_window'),
    ref('features_scores'), ref('retrospective'),
] %}
{% set subjects = rows_of(
    'select concept as subject from ' ~ ref('all_concepts')
    ~ " union select coalesce(inputs, 'every_concept') from " ~ ref('named_features')
) | map(attribute='subject') | list %}
{% set known = definitions(marts) %}
{% set sources = adapter_digests(known) %}

-- One row per mart, concept and value of named_features.inputs, with the concepts that it is made from
-- and a digest of all that defines it.
-- noqa: disable=LT05
select digests.*
from (
    values
    ('', '', '', '')
    {%- for subject in subjects + known.marts if known.marts %}
        {%- set names = needed(known, subject.split()) %},
        (
            '{{ escape_single_quotes(subject) }}',
            '{{ escape_single_quotes(names | select("in", known.concepts) | sort | join(" ")) }}',
            '{{ digest_of(known.digests, names) }}',
            '{{ escape_single_quotes(source_hashes(known, sources, names)) }}'
        )
    {%- endfor %}
) as digests (subject, concepts, digest, source_hashes)
where subject != ''

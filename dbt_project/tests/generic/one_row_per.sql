{#
    dbt hands a generic test the user's model if that has the name of ours, and macros/package.sql cannot stop it.
    So this test looks up its own model, and the package uses none of dbt's, such as `unique`.
#}
{% test one_row_per(model, key) %}
    {% set node = builtins.model %}
    select {{ key | join(', ') }}, count(*) as copies
    from {{ ref('sepsismart', node.file_key_name.split('.')[1]) if node.package_name == 'sepsismart' else model }}
    group by {{ key | join(', ') }}
    having count(*) > 1
{% endtest %}

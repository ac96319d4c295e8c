{#
    Runs before dbt builds anything, since plain dbt writes into the warehouse in place.
    It stops a run that would put synthetic patients, or none, in the place of real ones.
    Then it lists what is about to be built, so that `sepsismart build` can tell it from an analyst's tables.
#}
{% macro before_building() %}
    {% do sepsismart.register_extracts() %}
    {% set nodes = graph.nodes.values()
        | selectattr('unique_id', 'in', selected_resources) | selectattr('package_name', 'eq', 'sepsismart')
        | selectattr('resource_type', 'in', ['model', 'seed']) | selectattr('relation_name') | list
        if execute and target.type == 'duckdb' and flags.WHICH in ('build', 'run', 'seed') else [] %}
    {% if nodes %}
        {% set sources = graph.nodes['model.sepsismart.meta_sources'] %}
        {% if nodes | selectattr('resource_type', 'eq', 'model') | list %}
            {% do sepsismart.refuse_to_replace_real_patients(sources) %}
        {% endif %}
        {% set objects = api.Relation.create(sources.database, sources.schema, 'objects') %}
        create schema if not exists {{ objects.without_identifier() }};
        create table if not exists {{ objects }} (kind text, schema_name text, name text);
        insert into {{ objects }}
        select * from (values
            {%- for node in nodes %}
                ('table', '{{ node.schema }}', '{{ node.alias }}'){{ ',' if not loop.last }}
            {%- endfor %}
        )
        except select * from {{ objects }};
    {% endif %}
{% endmacro %}

{% macro refuse_to_replace_real_patients(sources) %}
    {% set folder = sepsismart.extract_root() ~ '/meta/sources' %}
    {% set advice = 'Run `sepsismart extract --source KIND=PATH` in this folder first.' %}
    {% if not sepsismart.has_parquet(folder) %}
        {% do exceptions.raise_compiler_error('There are no extracts to build from. ' ~ advice) %}
    {% endif %}
    {% if adapter.get_relation(sources.database, sources.schema, sources.alias) %}
        {% set real = run_query(
            'select source from ' ~ sources.relation_name ~ ' where not is_synthetic and not exists (select 1 from '
            ~ sepsismart.parquet_folder(folder) ~ ' as extracted where not extracted.is_synthetic) order by source'
        ).columns[0].values() %}
        {% if real %}
            {% do exceptions.raise_compiler_error(
                'The warehouse holds real patients (' ~ real | join(', ') ~ '), and this run would replace them with '
                ~ 'synthetic ones. ' ~ advice ~ ' To build the synthetic ones, move the warehouse away. It was not changed.'
            ) %}
        {% endif %}
    {% endif %}
{% endmacro %}

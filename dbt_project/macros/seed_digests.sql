{#
    Adds the seeds' rows to `definitions()`. A row with a concept counts for that concept alone, and
    any other for its whole seed. A user's codes for a source of their own are kept by source.
#}
{% macro add_seed_digests(known, seeds, with_codes) %}
    {% set rows = sepsismart.rows_of(sepsismart.seed_digests_query(seeds)) %}
    {% set bundled_sources = (rows | rejectattr('is_own') | map(attribute='source') | select | join(' ')).split() %}
    {% for row in rows if (with_codes or not row.source) and row.name != 'unrecognised' %}
        {% set name = row.name if row.name in known.concepts or row.name in graph.nodes else '*' %}
        {% set sources = (row.source or '').split() %}
        {% set tables = [] %}
        {% for source in sources | reject('in', bundled_sources) %}
            {% do tables.append(known.own_codes.setdefault(source, {})) %}
        {% endfor %}
        {% if not sources or tables | length < sources | length %}
            {% do tables.append(known.digests) %}
        {% endif %}
        {% for digests in tables %}
            {% do digests.update({name: digests.get(name, 0) + row.digest | int}) %}
        {% endfor %}
    {% endfor %}
{% endmacro %}


{# Digests are added up, so that neither the order of rows nor the seed that holds them matters. #}
{% macro seed_digests_query(seeds) %}
    {% set remarks = ['description', 'label', 'note', 'reason', 'in_scores', 'is_treatment', 'window_level'] %}
    {% set selects = [] %}
    {% for seed in seeds %}
        {% set node = seed.node %}
        {% set relation = api.Relation.create(node.database, node.schema, node.alias) %}
        {% set columns = adapter.get_columns_in_relation(relation) | map(attribute='name') | sort %}
        {% set by_concept = seed.is_shared and 'concept' in columns %}
        {% set select %}
            select
                {{ node.package_name != 'sepsismart' }} as is_own,
                cast({{ 'concept' if by_concept else "'" ~ node.unique_id ~ "'" }} as string) as name,
                {% for column, type in {'source': 'string', 'code': 'string', 'pattern': 'string', 'priority': 'integer'}.items() %}
                    cast({{ column if by_concept and column in columns else 'null' }} as {{ type }}) as {{ column }},
                {% endfor %}
                md5(concat_ws('|', ''
                    {%- for column in columns if column not in remarks %},
                        '{{ escape_single_quotes(column) }}=' || {{ sepsismart.cell_as_text(adapter.quote(column)) }}
                    {%- endfor %}
                )) as digest
            from {{ relation }}
        {% endset %}
        {# A seed with a `mart` lists features, and the catalog hashes each one's own row. #}
        {% do selects.append(select) if 'mart' not in columns %}
    {% endfor %}

    with seed_rows as ({{ selects | join('union all') }}),

    patterns as (select * from seed_rows where pattern is not null),

    own_codes as (select * from seed_rows where is_own and code is not null),

    attributed as (
        select is_own, source, name, digest from seed_rows

        union all

        -- A pattern that can take a drug's name away from a concept is part of that concept.
        select distinct rival.is_own, rival.source, mine.name, rival.digest
        from patterns as mine
        inner join patterns as rival
            on
                coalesce(rival.priority <= mine.priority, true)
                and (coalesce(rival.name, 'unrecognised') = 'unrecognised' or rival.pattern like mine.pattern)
        where rival.name is distinct from mine.name

        union all

        -- So is a user's code that replaces a bundled one, or that leaves out what may be a drug.
        select distinct rival.is_own, rival.source, mine.name, rival.digest
        from seed_rows as mine
        inner join own_codes as rival on mine.code = rival.code
        where not mine.is_own and instr(concat(' ', mine.source, ' '), concat(' ', rival.source, ' ')) > 0

        union all

        select distinct rival.is_own, rival.source, mine.name, rival.digest
        from patterns as mine
        inner join own_codes as rival on rival.name is null
    )

    select is_own, source, name, cast(sum({{ sepsismart.hex_to_integer('substr(digest, 1, 11)') }}) as bigint) as digest
    from attributed
    where name is not null
    group by is_own, source, name
{% endmacro %}


{# Engines write a number differently, and a seed's column changes its type with its other rows. #}
{% macro cell_as_text(column) -%}
    coalesce(
        cast(try_cast(round(try_cast(cast({{ column }} as string) as double) * 1e9) as bigint) as string),
        cast({{ column }} as string)
    )
{%- endmacro %}

{#
    The digests from which `definition_hash` is made. docs/marts.md says what it covers.

    A definition is a set of names: concepts, models, seeds, and groups such as `kind:state`. Each
    name has a digest of its own, and `needs` others. A feature's digest covers every name that its
    mart and its concept, or its `inputs`, lead to.
#}

{# The digest and the needs of every name behind `marts`, which are refs of the calling model. #}
{% macro definitions(marts, with_codes=true) %}
    {% set known = {'digests': {}, 'needs': {}, 'own_codes': {}, 'adapters': {}, 'code': {}, 'marts': []} %}
    {% set concepts = sepsismart.rows_of('select concept, kind, feed from ' ~ ref('all_concepts')) %}
    {% set bundled = sepsismart.rows_of('select concept, family, feed, lag_minutes, window_level from ' ~ ref('concepts')) %}
    {% if not execute %}
        {{ return(known) }}
    {% endif %}
    {% do known.update({'concepts': concepts | map(attribute='concept') | list}) %}
    {% for row in concepts %}
        {% do sepsismart.add_needs(known, row.concept, ['kind:' ~ row.kind] + (['feed:' ~ row.feed] if row.feed else [])) %}
    {% endfor %}
    {# Any fact of a feed turns the silence of its other concepts into zeros. A concept on request is in no group. #}
    {% for row in bundled if row.window_level >= 0 %}
        {% for group in [
            'every_concept', 'family:' ~ row.family, 'feed:' ~ row.feed if row.feed, 'laboratory' if row.lag_minutes,
        ] | select %}
            {% do sepsismart.add_needs(known, group, [row.concept]) %}
        {% endfor %}
    {% endfor %}

    {% set ids = marts | map(attribute='identifier') | list %}
    {% set roots = graph.nodes.values() | selectattr('unique_id', 'in', model.depends_on.nodes)
        | selectattr('alias', 'in', ids) | list %}
    {% set common = sepsismart.lineage(roots | map(attribute='unique_id')) %}
    {% for root in roots %}
        {% do known.marts.append('mart:' ~ root.alias) %}
        {% do sepsismart.add_needs(known, 'mart:' ~ root.alias, sepsismart.lineage([root.unique_id]).nodes) %}
    {% endfor %}

    {# These models carry every concept, so one that they name is not thereby an input of another. #}
    {% set carriers = known.needs.get('mart:features_hourly', common.nodes) %}
    {% set nodes, narrow = common.nodes | list, common.narrow | unique | list %}
    {% set adapters = common.adapters | list %}
    {% set on_request = bundled | selectattr('window_level', 'lt', 0) | map(attribute='concept') | list %}
    {% for id in narrow %}
        {% set behind = sepsismart.lineage([id]) %}
        {% set inputs = sepsismart.concepts_named(behind.nodes | reject('in', carriers), bundled, known.code) %}
        {% set served = graph.nodes[id].config.meta.only_for %}
        {% for name in served + ['every_concept'] %}
            {% set is_derived = not name.startswith('kind:') %}
            {# Only a concept on request can be made from another. #}
            {% set unrelated = served + ([] if name in on_request else on_request) %}
            {% do sepsismart.add_needs(known, name, behind.nodes + (inputs | reject('in', unrelated) | list if is_derived else [])) %}
        {% endfor %}
        {% do nodes.extend(behind.nodes) %}
        {% do adapters.extend(behind.adapters) %}
        {% do narrow.extend(behind.narrow | unique | reject('in', narrow) | list) %}
    {% endfor %}

    {# Only the adapters in use are in the graph, so they cannot be part of a hash that all sources share. #}
    {% for id in adapters | unique %}
        {% set name = 'adapter:' ~ graph.nodes[id].name.rsplit('__', 1)[0] %}
        {% for part in sepsismart.lineage([id]).nodes if part.startswith(('model.', 'seed.sepsismart.')) %}
            {% do sepsismart.add_needs(known, name, [part]) %}
            {% do known.adapters.update({part: true}) %}
        {% endfor %}
    {% endfor %}

    {% set seeds = [] %}
    {% for id in (nodes + known.adapters | list) | unique %}
        {% if id.startswith('seed.') %}
            {% do seeds.append({'node': graph.nodes[id], 'is_shared': id in nodes}) %}
        {% else %}
            {% do known.digests.update({id: local_md5(sepsismart.full_code(id, known.code))}) %}
        {% endif %}
    {% endfor %}
    {% do sepsismart.add_seed_digests(known, seeds, with_codes) %}
    {{ return(known) }}
{% endmacro %}


{% macro add_needs(known, name, needs) %}
    {% do known.needs.setdefault(name, []).extend(needs) %}
{% endmacro %}


{# The bundled concepts that the models' code names, alone or with a statistic. The contract names only its columns. #}
{% macro concepts_named(ids, concepts, cache) %}
    {% set words = [] %}
    {% for id in ids if id.startswith('model.') and graph.nodes[id].fqn[1] != 'adapters' %}
        {% do words.extend(modules.re.findall(
            '\\b(\\w+?)(?:_|_last|_min|_max|_mean|_median|_sum)?\\b(?! \\()', sepsismart.full_code(id, cache)
        )) %}
    {% endfor %}
    {{ return(concepts | map(attribute='concept') | select('in', words) | list) }}
{% endmacro %}


{# Every name that `names` lead to. `*` stands for the rows of seeds that concern every feature. #}
{% macro needed(known, names) %}
    {% set found = names + ['*'] %}
    {% for name in found %}
        {% do found.extend(known.needs.get(name, []) | unique | reject('in', found) | list) %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}


{# A name with no digest, such as an empty seed, leaves no trace. #}
{% macro digest_of(digests, names) %}
    {% set parts = [] %}
    {% for name in names if name in digests %}
        {% do parts.append(digests[name] | string) %}
    {% endfor %}
    {{ return(local_md5(parts | sort | join(' ')) if parts else '') }}
{% endmacro %}


{# Each source that has hours, with the digest of its adapter. #}
{% macro adapter_digests(known) %}
    {% set sources = sepsismart.rows_of(
        'select distinct stays.source, coalesce(listed.adapter, stays.source) as adapter from ' ~ ref('core_stays')
        ~ ' as stays left join ' ~ ref('meta_sources') ~ ' as listed on stays.source = listed.source where is_timed'
    ) %}
    {% for row in sources if execute %}
        {% do row.update({'digest': sepsismart.digest_of(known.digests, sepsismart.needed(known, ['adapter:' ~ row.adapter]))}) %}
    {% endfor %}
    {{ return(sources) }}
{% endmacro %}


{# As JSON: for each source, a digest of its adapter and of its own codes for `names`. #}
{% macro source_hashes(known, sources, names) %}
    {% set hashes = {} %}
    {% for row in sources %}
        {% set own = sepsismart.digest_of(known.own_codes[row.source], names) if row.source in known.own_codes else '' %}
        {% do hashes.update({row.source: local_md5(row.digest ~ own)[:16]}) %}
    {% endfor %}
    {{ return(tojson(hashes, sort_keys=true)) }}
{% endmacro %}

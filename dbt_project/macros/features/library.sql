{# The definitions as dbt reads them, and the features at a model's own points. #}

{# Every definition as (applies_to, name, sql, description). #}
{% macro definition_rows() %}
    {% set bundled = sepsismart.rows_of(
        'select concept, family, feed, lag_minutes from ' ~ ref('sepsismart', 'concepts')
        ~ " where kind = 'measurement' and window_level >= 0 order by concept"
    ) %}
    {{ return(sepsismart.statements_of([
        ('arrival', sepsismart.arrival_definitions()),
        ('common', sepsismart.common_definitions()),
        ('shortcut', sepsismart.shortcut_definitions()),
        ('in_order', sepsismart.in_order_definitions()),
        ('measurement', sepsismart.measurement_definitions()),
        ('hourly', sepsismart.hourly_definitions()),
        ('amount', sepsismart.amount_definitions()),
        ('event', sepsismart.event_definitions()),
        ('state', sepsismart.state_definitions()),
        ('feed', sepsismart.feed_definitions()),
        ('fallback', sepsismart.fallback_definitions()),
        ('named', sepsismart.admission_definitions()),
        ('named', sepsismart.vasopressor_definitions(sepsismart.feed_names())),
        ('named', sepsismart.sofa_definitions()),
        ('named', sepsismart.bedside_definitions()),
        ('named', sepsismart.attention_definitions(
            'vitals', bundled | selectattr('family', 'eq', 'vitals') | map(attribute='concept')
        )),
        ('named', sepsismart.attention_definitions('labs', bundled | selectattr('lag_minutes') | map(attribute='concept'))),
    ])) }}
{% endmacro %}


{% macro statements_of(groups) %}
    {% set rows = [] %}
    {% for applies_to, text in groups %}
        {% for statement in modules.re.split(';[ \t]*\n', text ~ '\n') if statement.strip() %}
            {% set sql, name = (modules.re.sub('--.*', '', statement).split() | join(' ')).rsplit(' as ', 1) %}
            {% do rows.append((applies_to, name, sql, modules.re.findall('-- (.*)', statement) | join(' '))) %}
        {% endfor %}
    {% endfor %}
    {{ return(rows) }}
{% endmacro %}


{% macro definitions_table(rows) %}
    select definitions.*
    from (
        values
        {%- for row in rows %}
            ({% for text in row %}{{ sepsismart.text_literal(text) }}{{ ', ' if not loop.last }}{% endfor %}){{ ',' if not loop.last }}
        {%- endfor %}
    ) as definitions (applies_to, name, sql, description)
{% endmacro %}


{# The var `features`, with each entry as {sql, unit, description}. #}
{% macro own_features() %}
    {% set features = {} %}
    {% for name, given in var('features', {}).items() %}
        {% set entry = given if given is mapping else {'sql': given} %}
        {% if not modules.re.fullmatch('[a-z](_?[a-z0-9])*', name) or entry.get('sql') is not string
            or entry.keys() | reject('in', ['sql', 'unit', 'description']) | list %}
            {% do exceptions.raise_compiler_error(
                'In the var features, ' ~ name ~ ' needs a name of lower-case words, and its SQL or the keys sql, unit and description.'
            ) %}
        {% endif %}
        {% do features.update({name: entry}) %}
    {% endfor %}
    {{ return(features) }}
{% endmacro %}


{# A feature's SQL and that of each of the user's features that it names. It may not take a name that has a meaning. #}
{% macro own_sql(name) %}
    {% set own, plan = sepsismart.own_features(), {} %}
    {% set bundled = dict(sepsismart.library_with_scores(), own={}) %}
    {% do sepsismart.plan_features(plan, [name], bundled) if execute %}
    {% if name in plan %}
        {% do exceptions.raise_compiler_error('In the var features, the name ' ~ name ~ ' is taken. Choose another.') %}
    {% endif %}
    {% set texts = [own[name].sql] %}
    {% for text in texts %}
        {% for word in modules.re.findall('\\w+', text) if word in own and own[word].sql not in texts %}
            {% do texts.append(own[word].sql) %}
        {% endfor %}
    {% endfor %}
    {{ return((texts | join(' ')).lower().split() | join(' ')) }}
{% endmacro %}


{% macro feature_library() %}
    {% set library = {'definitions': {}, 'concepts': {}, 'own': {}} %}
    {% for row in sepsismart.rows_of('select * from ' ~ ref('sepsismart', 'feature_definitions')) %}
        {% do library.own.update({row.name: row.sql}) if row.applies_to == 'own'
            else library.definitions.update({(row.applies_to, row.name): row.sql}) %}
    {% endfor %}
    {% for row in sepsismart.rows_of('select * from ' ~ ref('sepsismart', 'feature_subjects')) %}
        {% do library.concepts.update({row.concept: row}) %}
    {% endfor %}
    {{ return(library) }}
{% endmacro %}


{# The query of features_query() for `names`, or an error that names one that means nothing. #}
{% macro features_of(names, points, is_grid=false, clock='known', as_mart=false, library=none) %}
    {% set library, plan = library or sepsismart.feature_library(), {} %}
    {% set timelines, facts = sepsismart.stored('feature_timelines'), sepsismart.stored('encounter_facts') %}
    {% if not execute %}
        {{ return('select 1') }}
    {% endif %}
    {# The wide marts share most definitions, and `graph` is the one object that outlives a model's compilation. #}
    {% set worked_out = graph.setdefault(invocation_id, {}).setdefault((library.definitions | length, is_grid, clock), {}) %}
    {% do sepsismart.plan_features(plan, names, library, is_grid, is_grid, target.type, clock, worked_out) %}
    {% for name in names if name not in plan %}
        {% do exceptions.raise_compiler_error(
            "There is no feature '" ~ name ~ "'. A name is <concept>_<statistic>_<window>, such as lactate_max_12h."
        ) %}
    {% endfor %}
    {{ return(sepsismart.features_query(
        plan, names, points, timelines, facts, is_grid, is_grid, clock, target.type, as_mart,
        is_stored=config.get('materialized') in ('table', 'sharded'),
    )) }}
{% endmacro %}


{# The hours of `spans`, which has stay_key, first_hour and last_hour, with the features `names`. #}
{% macro hourly_features(names, spans, clock='known', as_mart=false) %}
    {{ sepsismart.features_of(names, '
        select stay_key as timeline_key, 60 * first_hour as first_minute, 60 * last_hour as last_minute
        from ' ~ spans ~ ' as spans where first_hour is not null and ' ~ sepsismart.in_shard(), true, clock, as_mart) }}
{% endmacro %}


{#
    For a model of your own: the rows of `points`, with the features `columns` as they were known at each.
    `points` is a relation or a step's name with `source`, `minute`, and `stay_id` or else the `key` 'encounter_id'.
#}
{% macro features_at(points, columns, key='stay_id') %}
    {% set placed = sepsismart.placed_points(points, key, sepsismart.stored('feature_timelines')) %}
    select
        placed.* {{ 'except' if target.type == 'spark' else 'exclude' }} (timeline_key, timeline_minute)
        {%- for name in columns %},
        cast(features.{{ name }} as float) as {{ name }}
        {%- endfor %}
    from ({{ placed }}) as placed
    left join (
        {{ sepsismart.scores_of(
            columns, 'select timeline_key, timeline_minute as minute from (' ~ placed ~ ') as placed where timeline_minute is not null'
        ) }}
    ) as features on placed.timeline_key = features.timeline_key and placed.timeline_minute = features.minute
{% endmacro %}

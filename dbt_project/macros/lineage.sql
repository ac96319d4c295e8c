{# What dbt's graph says about how a model is computed. definitions.sql makes hashes of it. #}

{#
    The models and seeds that `ids` descend from, with `ids` themselves. The walk ends at an adapter,
    and at a model that serves only some features; those are listed under `adapters` and `narrow`.
#}
{% macro lineage(ids) %}
    {% set found = {'nodes': ids | list, 'adapters': [], 'narrow': []} %}
    {% set adapters = sepsismart.enabled_adapters() %}
    {% for child in found.nodes %}
        {% for id in graph.nodes[child].depends_on.get('nodes', []) if id in graph.nodes %}
            {% set parent = graph.nodes[id] %}
            {% if graph.nodes[child].fqn[:3] == ['sepsismart', 'adapters', 'all']
                and '__' in parent.name and parent.name.rsplit('__', 1)[0] in adapters %}
                {% do found.adapters.append(id) %}
            {% elif parent.config.meta.get('only_for') %}
                {% do found.narrow.append(id) %}
            {% elif id not in found.nodes %}
                {% do found.nodes.append(id) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}


{# SQL or Jinja as its words, quoted texts and signs, without comments, layout or config(). #}
{% macro plain_code(code) %}
    {% set ignored = ['\\{#.*?#\\}', '/\\*.*?\\*/', '--[^\\n]*', '\\{\\{-?\\s*config\\(.*?\\)\\s*-?\\}\\}', '(?<=\\{[{%])-', '-(?=[%}]\\})'] %}
    {% set kept = ["'[^'\\n]*'", '"[^"\\n]*"', '\\w+', '\\S'] %}
    {% set pattern = '(?s)' ~ ignored | join('|') ~ '|(' ~ kept | join('|') ~ ')' %}
    {{ return(modules.re.findall(pattern, code) | select | join(' ')) }}
{% endmacro %}


{# A model's plain code, then that of its hooks, of each macro that it calls and of each var that it reads. #}
{% macro full_code(id, cache) %}
    {% if id not in cache %}
        {% set node = graph.nodes[id] %}
        {% set hooks = (node.config['pre-hook'] + node.config['post-hook']) | map(attribute='sql') | list %}
        {% set parts = [sepsismart.plain_code(([node.raw_code] + hooks) | join('\n'))] %}
        {% for part in parts %}
            {% for package, name in modules.re.findall('(?:(\\w+) \\. )?(\\w+) \\(', part) | unique %}
                {% for code in sepsismart.macro_code(package or node.package_name, name, cache) if code not in parts %}
                    {% do parts.append(code) %}
                {% endfor %}
            {% endfor %}
        {% endfor %}
        {% do cache.update({id: (parts + sepsismart.changed_vars(parts | join(' '))) | join(' ')}) %}
    {% endif %}
    {{ return(cache[id]) }}
{% endmacro %}


{# Another engine's version of a macro must give DuckDB's values, so DuckDB's stands for all. #}
{% macro macro_code(package, name, cache) %}
    {% if (package, name) not in cache %}
        {% set macros = context[package] if context.get(package) is mapping and package != 'dbt' else {} %}
        {% set found = [] %}
        {% for version in [name, 'default__' ~ name, 'duckdb__' ~ name] %}
            {% set macro = macros.get(version) or (sepsismart.get(version) if package != 'dbt') %}
            {% if macro and macro.macro %}
                {% do found.append(sepsismart.plain_code(macro.macro.macro_sql)) %}
            {% endif %}
        {% endfor %}
        {% do cache.update({(package, name): found}) %}
    {% endif %}
    {{ return(cache[(package, name)]) }}
{% endmacro %}


{# The vars in plain code that differ from the defaults beside them, with their values. #}
{% macro changed_vars(code) %}
    {# These say which data is built, and how. The rows of a user's seeds count one by one instead. #}
    {% set plumbing = ['adapters', 'extracts', 'feeds', 'kept_sources', 'last_keys', 'shard_hours', 'code_seeds', 'own_seeds', 'materialize', 'as_of', 'features'] %}
    {% set changed = [] %}
    {% for name, default in modules.re.findall('\\bvar \\( [\'"](\\w+)[\'"](?: , ([^()]*))?', code) | unique %}
        {% set value = var(name, none) %}
        {% if name not in plumbing and value is not none
            and (value | string | replace(' ', '')).lower() != (default | replace(' ', '')).strip('\'"').lower() %}
            {% do changed.append(name ~ '=' ~ value) %}
        {% endif %}
    {% endfor %}
    {{ return(changed) }}
{% endmacro %}

{{ config(alias='feeds') }}

-- `feeds` lets an adapter that reads no extract declare what it records: {source: [feed, ...]}.
select source, feed, scope from {{ source('meta', 'feeds') }}
{% for source, feeds in var('feeds', {}).items() %}
    {% for feed in feeds %}
        union all
        select
            '{{ escape_single_quotes(source) }}' as source,
            '{{ escape_single_quotes(feed) }}' as feed,
            'all' as scope
    {% endfor %}
{% endfor %}

{#
    What each statistic of a concept means. Every statement is `SQL as name;`, and may use any other by its name.
    {concept}, {feed} and {carry} stand for the concept's name, feed and carry-forward time in minutes, and {window} and
    {minutes} for a window such as 90m or 12h. A name with two underscores is a working value, and no feature.
    query.sql lists the frames that `over` takes. The comment above a feature is its description.
#}

{# These aggregate the facts that became known at one time. {concept}__fact is NULL in another concept's rows. #}
{% macro arrival_definitions() %}
    min({concept}__fact) as {concept}__lowest;
    max({concept}__fact) as {concept}__highest;
    sum({concept}__fact) as {concept}__total;
    count({concept}__fact) as {concept}__count;
    sum(cast({concept}__fact as double) * {concept}__fact) as {concept}__squares;
    list({concept}__fact) filter (where {concept}__fact is not null) as {concept}__values;
    avg({concept}__fact) as {concept}__average;
    median({concept}__fact) as {concept}__middle;
    max(case when {concept}__fact is not null then known_minute end) as {concept}__arrived;
    -- One number that orders facts by when they happened, then by how late they came, then by value.
    -- So a correction outranks what it corrects, and a new rate outranks the old one's stop.
    max(case when {concept}__fact is not null then packed end) as {concept}__newest;
    max(case when {concept}__fact is not null then news end) as {concept}__news;
{% endmacro %}


{% macro common_definitions() %}
    min({concept}__lowest) over last_{minutes}m as {concept}__min_{window};
    max({concept}__highest) over last_{minutes}m as {concept}__max_{window};
    sum({concept}__total) over last_{minutes}m as {concept}__sum_{window};
    sum({concept}__count) over last_{minutes}m as {concept}__count_{window};
    cast({concept}__sum_{window} as double) / {concept}__count_{window} as {concept}__mean_{window};

    -- The latest value is the latest event among the known, so an old draw that arrives late never replaces a newer one.
    max({concept}__newest) over so_far as {concept}__latest;
    max({concept}__newest) over last_60m as {concept}__latest_of_hour;
    {concept}__latest >> 41 as {concept}__latest_minute;
    (({concept}__latest & 68719476735) - 34359738368) / {scale} as {concept}__latest_value;
    -- It holds for the concept's carry-forward time, and for at least an hour after it arrives.
    minute <= {concept}__latest_minute + {carry} or {concept}__latest = {concept}__latest_of_hour as {concept}__holds;
    case when {concept}__holds then {concept}__latest end as {concept}__shown;
    (({concept}__shown & 68719476735) - 34359738368) / {scale} as {concept}__value;

    -- Silence tells nothing, unless the concept has a feed.
    cast(null as double) as {concept}__silence_{window};
{% endmacro %}


{#
    Faster forms of the above, for points between whole hours. They look only at the facts that were news, the newest
    of their concept when they arrived. Of those, the last to arrive is the latest.
#}
{% macro shortcut_definitions() %}
    last_value({concept}__news ignore nulls) over so_far as {concept}__latest;
    case when {concept}__news_minute > minute - 60 then {concept}__latest end as {concept}__latest_of_hour;
    last_value(case when {concept}__news is not null then minute end ignore nulls) over so_far as {concept}__news_minute;
    last_value({concept}__news ignore nulls) over until_{minutes}m_ago as {concept}__before_{window};
    last_value({concept}__arrived ignore nulls) over so_far as {concept}__last_arrival;
{% endmacro %}


{# A faster form for the clock of events, on which facts arrive in the order in which they happened. #}
{% macro in_order_definitions() %}
    last_value({concept}__newest ignore nulls) over so_far as {concept}__latest;
{% endmacro %}


{% macro measurement_definitions() %}
    -- lowest that became known in the window
    cast({concept}__min_{window} as float) as {concept}_min_{window};
    -- highest that became known in the window
    cast({concept}__max_{window} as float) as {concept}_max_{window};
    -- mean of what became known in the window
    cast({concept}__mean_{window} as float) as {concept}_mean_{window};
    -- median of what became known in the window
    list_median(flatten(list({concept}__values) over last_{minutes}m)) as {concept}_median_{window};
    -- how many values became known in the window
    {concept}__count_{window} as {concept}_count_{window};
    sum({concept}__squares) over last_{minutes}m as {concept}__squares_{window};
    -- population standard deviation of what became known in the window
    sqrt(round(abs({concept}__squares_{window} / {concept}__count_{window} - power({concept}__mean_{window}, 2)), 8))
        as {concept}_sd_{window};

    -- latest known and carried forward for a limited time
    cast({concept}__value as float) as {concept}_last;
    max({concept}__newest) over last_{minutes}m as {concept}__latest_{window};
    -- latest of what became known in the window
    (({concept}__latest_{window} & 68719476735) - 34359738368) / {scale} as {concept}_last_{window};
    -- age of the latest value while it is carried forward
    (minute - ({concept}__shown >> 41)) / 60 as {concept}_hours_since;
    max({concept}__newest) over until_{minutes}m_ago as {concept}__before_{window};
    -- latest value less the one that held at the start of the window
    case
        when minute - {minutes} <= ({concept}__before_{window} >> 41) + {carry}
            then {concept}__value - (({concept}__before_{window} & 68719476735) - 34359738368) / {scale}
    end as {concept}_change_{window};

    -- lowest of the stay so far
    case when in_icu then min({concept}_min) over hours_so_far end as {concept}_min_stay;
    -- highest of the stay so far
    case when in_icu then max({concept}_max) over hours_so_far end as {concept}_max_stay;
    -- latest value less the mean of the stay's hourly means so far
    case when in_icu then {concept}_last - avg({concept}_mean) over hours_so_far end as {concept}_change_stay;
    -- share of the stay's hours so far that brought a value
    case when in_icu then count({concept}_max) over hours_so_far / row_number() over hourly end as {concept}_share_stay;
    -- hours since the first ICU hour that had a latest value
    case when in_icu then (minute - min(case when {concept}__shown is not null then minute end) over hours_so_far) / 60 end
        as {concept}_hours_since_first;
    max({concept}__shown) over earlier_hours as {concept}__shown_before;
    max(case when {concept}__shown > {concept}__shown_before then {concept}__shown_before end) over hours_so_far
        as {concept}__previous;
    -- latest value less the value that was the latest before it
    case
        when in_icu then {concept}__value - (({concept}__previous & 68719476735) - 34359738368) / {scale}
    end as {concept}_change_previous;
{% endmacro %}


{# The 6-hour and 24-hour columns of features_window count whole hours, and leave out the time before the ICU. #}
{% macro hourly_definitions() %}
    cast(min({concept}__lowest) over icu_last_{minutes}m as float) as {concept}_min_{window};
    cast(max({concept}__highest) over icu_last_{minutes}m as float) as {concept}_max_{window};
    sum({concept}_sum) over hours_{minutes}m as {concept}_sum_{window};
    count({concept}_max) over hours_{minutes}m as {concept}_count_{window};
    avg({concept}_mean) over hours_{minutes}m as {concept}_mean_{window};
    {concept}_last - lag({concept}_last, {hours}) over hourly as {concept}_change_{window};
    -- Whole hundredths add up exactly, in whatever order an engine adds them.
    round(100 * cast({concept}_mean as double)) as {concept}__hundredths;
    sqrt(abs(
        avg({concept}__hundredths * {concept}__hundredths) over hours_{minutes}m
        - power(avg({concept}__hundredths) over hours_{minutes}m, 2)
    )) / 100 as {concept}_sd_{window};
{% endmacro %}


{% macro amount_definitions() %}
    -- total that became known in the window
    cast(coalesce({concept}__sum_{window}, {concept}__silence_{window}) as float) as {concept}_sum_{window};
{% endmacro %}


{% macro event_definitions() %}
    -- 1 if known to have happened in the window
    coalesce({concept}__max_{window}, {concept}__silence_{window}) as {concept}_max_{window};
    -- 1 if known to have happened within the concept's carry-forward time
    coalesce({concept}__value, {concept}__silence_1h) as {concept}_last;
    -- hours since it last happened
    (minute - {concept}__latest_minute) / 60 as {concept}_hours_since;
{% endmacro %}


{# A state lasts through a window in which nobody charts it. A drug at an unknown dose has no number. #}
{% macro state_definitions() %}
    -- highest in the window
    nullif(
        cast(coalesce({concept}__max_{window}, {concept}__value, {concept}__silence_{window}) as float),
        cast({{ sepsismart.unknown_dose() }} as float)
    ) as {concept}_max_{window};
    -- latest known and carried forward for a limited time
    nullif(
        cast(coalesce({concept}__value, {concept}__silence_1h) as float), cast({{ sepsismart.unknown_dose() }} as float)
    ) as {concept}_last;

    -- A treatment that nobody stopped is neither on nor off once it no longer holds, until a day of silence has passed.
    coalesce({concept}__latest_value > 0 and minute <= {concept}__latest_minute + 1440, false) as {concept}__may_run;
{% endmacro %}


{# Silence is a zero where the feed is recorded, and no row that we could not read may be of it. #}
{% macro feed_definitions() %}
    case
        when minute - unread_{feed}__last_arrival < {minutes} + {carry} or {concept}__may_run or {feed}__in_doubt then null
        when minute between timeline__{feed}_from and timeline__{feed}_to then 0
    end as {concept}__silence_{window};
{% endmacro %}


{# Defaults, for the kinds of concept that define no other. #}
{% macro fallback_definitions() %}
    false as {concept}__may_run;
    max({concept}__arrived) over so_far as {concept}__last_arrival;
{% endmacro %}

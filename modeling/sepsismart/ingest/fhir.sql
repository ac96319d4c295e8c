-- FHIR R4 resources as flat rows. This only picks elements out: the `fhir` adapter decides what they mean.
-- Nothing else is read, so a patient's name, address and narrative never reach the extracts.

create type coding as struct(system text, code text, display text);
create type concept as struct(coding coding[], text text);
create type identifier as struct(system text, value text);
create type reference as struct(reference text, identifier identifier, display text);
create type period as struct(start text, "end" text);
create type quantity as struct(value double, unit text, system text, code text);
create type ratio as struct(numerator quantity, denominator quantity);
create type dosage as struct(
    dose quantity, rateQuantity quantity, rateRatio ratio, route concept, method concept
);
create type instruction as struct(
    timing struct(event text[], repeat struct(boundsPeriod period), code concept),
    asNeededBoolean boolean, asNeededCodeableConcept concept, route concept,
    doseAndRate struct(doseQuantity quantity, rateQuantity quantity, rateRatio ratio)[]
);
create type result as struct(
    code concept, valueQuantity quantity, valueInteger double, valueBoolean boolean, valueString text,
    valueCodeableConcept concept, interpretation concept[]
);

-- A list is one text, with an item on each line.
create macro lines(items) as nullif(array_to_string(items, chr(10)), '');
create macro codes_of(concept) as lines([concat(c.system, '|', c.code) for c in concept.coding]);
create macro words_of(concept) as coalesce(concept.text, list_any_value([c.display for c in concept.coding]));
create macro words_or_code(concept) as coalesce(words_of(concept), concept.coding[1].code);

-- Tags are an element's codes, as in `class=EMER;priority=EL;`.
create macro tag(element, code) as element || '=' || code || ';';
create macro tags_of(element, concept) as array_to_string([tag(element, c.code) for c in concept.coding], '');
create macro tags_of_all(element, concepts) as array_to_string([tags_of(element, one) for one in concepts], '');

create macro unit_of(quantity) as
if(quantity.system = 'http://unitsofmeasure.org', coalesce(quantity.code, quantity.unit),
    coalesce(quantity.unit, quantity.code));
create macro rate_of(given) as
coalesce(given.rateQuantity.value,
    given.rateRatio.numerator.value / nullif(coalesce(given.rateRatio.denominator.value, 1), 0));
create macro rate_unit_of(given) as
coalesce(unit_of(given.rateQuantity),
    unit_of(given.rateRatio.numerator) || '/' || unit_of(given.rateRatio.denominator));

-- An identifier may be a record number, so only its digest is kept.
create macro digest(system, value) as md5(concat(system, '|') || value);

-- What a reference names: an id, a contained resource, a Bundle's urn, or an identifier.
create macro key_of(given, root) as case
    when given.reference is null then digest(given.identifier.system, given.identifier.value)
    when starts_with(given.reference, '#')
        then if(given.reference = '#', split_part(root, '/', 2), root || given.reference)
    when starts_with(given.reference, 'urn:') then given.reference
    when contains(given.reference, '?identifier=') then md5(url_decode(split_part(given.reference, '?identifier=', 2)))
    else split_part(split_part(given.reference, '/_history/', 1), '/', -1)
end;

-- A time's minute on the clock that it is written in. A year or a month alone is too coarse to be one.
create macro clock_minute(time) as
if(strlen(time) >= 10, cast(epoch(try_cast(left(time, 16) as timestamp)) / 60 as bigint), null);
create macro utc_offset(time) as case
    when ends_with(time, 'Z') then 0
    when strlen(time) > 19 and time[-6] in ('+', '-')
        then try_cast(time[-6:-4] as integer) * 60 + try_cast(time[-6] || time[-2:] as integer)
    -- FHIR asks for the colon, but an offset without one is no less plain.
    when regexp_matches(time, ':[0-9.]+[+-][0-9]{2}([0-9]{2})?$')
        then try_cast(regexp_extract(time, '([+-][0-9]{2})([0-9]{2})?$', 1) as integer) * 60
            + try_cast(regexp_replace(time, '^.*([+-])[0-9]{2}([0-9]*)$', '\10\2') as integer)
    when time is not null and getvariable('time_zone') is not null
        then clock_minute(time) - epoch(timezone(getvariable('time_zone'),
            make_timestamp(clock_minute(time) * 60000000))) / 60
end;
create macro precision_of(time) as if(strlen(time) = 10, 1440, 1);
create macro is_unreadable(time, minute) as
time is not null and (minute is null or abs(minute) > 1e9 and not starts_with(time, '9999'));

-- Python points `texts` at each level in turn: the files' own values, then what those hold, with what it inherits.
create view no_inheritance as
select
    null::text as url, null::text as container, false as is_deleted,
    null::struct(patient text, encounter text, status text, time text, issued text, updated bigint) as inherited;

create view texts as select 0::bigint as place, '' as json, * from no_inheritance where false;

create view reading_heads as
select
    place, json, url, head.resourceType as resource_type, head.contained,
    coalesce(container || '#' || head.id, head.id, replace(url, 'urn:uuid:', ''), md5(json)) as id,
    coalesce(container, resource_type || '/' || id) as root,
    coalesce(epoch_ms(try_cast(head.meta.lastUpdated as timestamptz)), inherited.updated) as updated,
    case
        when is_deleted then 'deleted'
        when inherited.status = 'entered-in-error' then inherited.status
        else head.status
    end as status,
    coalesce(key_of(head.subject, root), inherited.patient) as patient,
    coalesce(key_of(coalesce(head.encounter, head.context), root), inherited.encounter) as encounter,
    coalesce(head.effectiveDateTime, head.effectiveInstant, inherited.time) as time,
    coalesce(head.issued, inherited.issued) as issued,
    head is null as is_damaged
from (
    select *, try(from_json(json, '{
        "resourceType": "text", "id": "text", "meta": {"lastUpdated": "text"}, "status": "text", "contained": ["json"],
        "subject": "reference", "encounter": "reference", "context": "reference",
        "effectiveDateTime": "text", "effectiveInstant": "text", "issued": "text"
    }')) as head
    from texts
);

create table heads as from reading_heads;

-- A bulk export lists what was deleted as the entries of a transaction.
create macro inner_texts(first) as table
select
    place,
    coalesce(entry.resource, json_object('resourceType', deleted[-2], 'id', deleted[-1])) as json,
    if(starts_with(entry.fullUrl, 'urn:') or (entry.resource ->> 'id') is null, entry.fullUrl, null) as url,
    null as container,
    entry.resource is null as is_deleted,
    null as inherited
from (
    select place, entry, string_split(split_part(entry.request.url, '/_history/', 1), '/') as deleted
    from (
        select place, unnest(from_json(json, '{
            "entry": [{"fullUrl": "text", "resource": "json", "request": {"method": "text", "url": "text"}}]
        }').entry) as entry
        from heads where rowid >= first and resource_type = 'Bundle'
    )
)
where entry.resource is not null or (entry.request.method = 'DELETE' and len(deleted) > 1 and deleted[-2] != '')

union all

select place, unnest(contained), null, root, false, struct_pack(patient, encounter, status, time, issued, updated)
from heads where rowid >= first and contained is not null;

create view kinds as
select
    if(regexp_full_match(resource_type, '[A-Z][A-Za-z]{1,40}'), resource_type, null) as kind, is_damaged,
    list(rowid) as positions, list(place) as places
from heads group by all order by all;

create macro aliases_of(url, identifiers)
    as lines(list_concat([url], [digest(one.system, one.value) for one in identifiers]));

-- Python points `parts` at each view of fhir_resources.sql in turn, which this table completes.
create table no_parts (
    position bigint, part integer, id text, aliases text, updated bigint, status text, tags text, patient text,
    encounter text, parent text, members text, target text, codes text, name text, start_time text, end_time text,
    known_time text, value double, unit text, value_text text, rate double, rate_unit text, route text
);

create macro of_type(wanted) as table
select rowid as position, * exclude (place, contained, is_damaged, resource_type)
    from heads where resource_type = wanted;

create view parts as from no_parts;

-- A time in the year 9999 has not come. A date alone is known at its end.
create view flat as
select
    * exclude (part, status, tags, start_time, end_time, known_time, start_clock, end_clock, known_clock),
    coalesce(part, 1) as part,
    concat(';', tag('status', status), tags) as tags,
    if(abs(start_clock) <= 1e9, start_clock, null) as start_minute,
    utc_offset(start_time) as start_offset,
    precision_of(start_time) as precision_minutes,
    if(abs(end_clock) <= 1e9, end_clock, null) as end_minute,
    utc_offset(end_time) as end_offset,
    precision_of(end_time) as end_precision_minutes,
    if(abs(known_clock) <= 1e9, known_clock + if(strlen(known_time) = 10, 1440, 0), null) as known_minute,
    utc_offset(known_time) as known_offset,
    is_unreadable(start_time, start_clock) or is_unreadable(end_time, end_clock)
        or is_unreadable(known_time, known_clock)
        as has_unreadable_time
from (
    select
        *, clock_minute(start_time) as start_clock, clock_minute(end_time) as end_clock,
        clock_minute(known_time) as known_clock
    from parts
);

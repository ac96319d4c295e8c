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
if(quantity.system = 'http://unitsofmeasure.org', coalesce(quantity.code, quantity.unit), coalesce(quantity.unit, quantity.code));
create macro rate_of(given) as
coalesce(given.rateQuantity.value, given.rateRatio.numerator.value / nullif(coalesce(given.rateRatio.denominator.value, 1), 0));
create macro rate_unit_of(given) as
coalesce(unit_of(given.rateQuantity), unit_of(given.rateRatio.numerator) || '/' || unit_of(given.rateRatio.denominator));

-- An identifier may be a record number, so only its digest is kept.
create macro digest(system, value) as md5(concat(system, '|') || value);

-- What a reference names: an id, a contained resource, a Bundle's urn, or an identifier.
create macro key_of(given, root) as case
    when given.reference is null then digest(given.identifier.system, given.identifier.value)
    when starts_with(given.reference, '#') then if(given.reference = '#', split_part(root, '/', 2), root || given.reference)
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
    when time is not null and getvariable('time_zone') is not null
        then clock_minute(time) - epoch(timezone(getvariable('time_zone'), make_timestamp(clock_minute(time) * 60000000))) / 60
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

create macro aliases_of(url, identifiers) as lines(list_concat([url], [digest(one.system, one.value) for one in identifiers]));

-- Each view below has a row for each `part` of a resource, and any of the columns of this table.
create table no_parts (
    position bigint, part integer, id text, aliases text, updated bigint, status text, tags text, patient text,
    encounter text, parent text, members text, target text, codes text, name text, start_time text, end_time text,
    known_time text, value double, unit text, value_text text, rate double, rate_unit text, route text
);

create macro of_type(wanted) as table
select rowid as position, * exclude (place, contained, is_damaged, resource_type) from heads where resource_type = wanted;

create view "Patient" as
select
    position, id, updated, status, aliases_of(url, r.identifier) as aliases, r.gender as value_text,
    tag('deceased', if(r.deceasedDateTime is null, r.deceasedBoolean, true)) as tags,
    case strlen(r.birthDate) when 4 then r.birthDate || '-07-01' when 7 then r.birthDate || '-15' else r.birthDate end
        as start_time,
    r.deceasedDateTime as end_time
from (
    select *, from_json(json, '{
        "identifier": ["identifier"], "gender": "text", "birthDate": "text",
        "deceasedBoolean": "boolean", "deceasedDateTime": "text"
    }') as r
    from of_type('Patient')
);

-- The encounter itself, then each place where the patient lay. Failing those, each class that it has had.
create view "Encounter" as
with encounters as (
    select *, from_json(json, '{
        "identifier": ["identifier"], "class": "coding", "type": ["concept"], "serviceType": "concept",
        "priority": "concept", "period": "period", "partOf": "reference", "serviceProvider": "reference",
        "hospitalization": {"admitSource": "concept", "dischargeDisposition": "concept"},
        "diagnosis": [{"condition": "reference"}], "classHistory": [{"class": "coding", "period": "period"}],
        "location": [{"location": "reference", "status": "text", "period": "period"}]
    }') as r
    from of_type('Encounter')
)

select
    position, id, updated, status, patient, aliases_of(url, r.identifier) as aliases,
    concat(
        tag('class', r.class.code), tags_of_all('type', r.type), tags_of('priority', r.priority),
        tags_of('admitSource', r.hospitalization.admitSource),
        tags_of('dischargeDisposition', r.hospitalization.dischargeDisposition),
        tag('identifier', r.identifier[1].system)
    ) as tags,
    key_of(r.partOf, root) as parent, lines([key_of(one.condition, root) for one in r.diagnosis]) as members,
    key_of(r.serviceProvider, root) as target, r.serviceProvider.display as name,
    words_of(r.serviceType) as value_text, r.period.start as start_time, r.period."end" as end_time
from encounters

union all by name

select
    position, 1 + number as part, id as encounter, place.status, key_of(place.location, root) as target,
    place.location.display as name, place.period.start as start_time, place.period."end" as end_time
from (select *, unnest(r.location) as place, generate_subscripts(r.location, 1) as number from encounters)

union all by name

select
    position, 1 + coalesce(len(r.location), 0) + number as part, id as encounter, tag('class', spell.class.code) as tags,
    spell.period.start as start_time, spell.period."end" as end_time
from (select *, unnest(r.classHistory) as spell, generate_subscripts(r.classHistory, 1) as number from encounters)
where list_any_value([one.period.start for one in r.location]) is null;

create view "Location" as
select
    position, id, updated, status, aliases_of(url, r.identifier) as aliases, r.name, key_of(r.partOf, root) as parent,
    concat(tags_of_all('type', r.type), tags_of('physicalType', r.physicalType)) as tags, words_of(r.type[1]) as value_text
from (
    select *, from_json(json, '{
        "identifier": ["identifier"], "name": "text", "type": ["concept"], "physicalType": "concept", "partOf": "reference"
    }') as r
    from of_type('Location')
);

create view "Organization" as
select position, id, updated, status, aliases_of(url, r.identifier) as aliases, r.name
from (select *, from_json(json, '{"identifier": ["identifier"], "name": "text"}') as r from of_type('Organization'));

create view "Specimen" as
select
    position, id, updated, status, patient, aliases_of(url, r.identifier) as aliases, words_or_code(r.type) as name,
    coalesce(r.collection.collectedDateTime, r.collection.collectedPeriod.start) as start_time
from (
    select *, from_json(json, '{
        "identifier": ["identifier"], "type": "concept", "collection": {"collectedDateTime": "text", "collectedPeriod": "period"}
    }') as r
    from of_type('Specimen')
);

-- The observation's own value, then each component's. A panel of quantities, such as a blood pressure, is only those.
create view "Observation" as
with observations as (
    select *, from_json(json, '{
        "category": ["concept"], "effectivePeriod": "period", "specimen": "reference", "component": ["result"],
        "hasMember": ["reference"], "derivedFrom": ["reference"],
        "code": "concept", "valueQuantity": "quantity", "valueInteger": "double", "valueBoolean": "boolean",
        "valueString": "text", "valueCodeableConcept": "concept", "interpretation": ["concept"]
    }') as r
    from of_type('Observation')
),

wholes as materialized (
    select
        position, id, updated, status, patient, encounter, url, issued,
        coalesce(time, r.effectivePeriod.start) as start_time, r.effectivePeriod."end" as end_time,
        tags_of_all('category', r.category) as categories, key_of(r.specimen, root) as target,
        key_of(r.derivedFrom[1], root) as parent, lines([key_of(one, root) for one in r.hasMember]) as members,
        r.component as components,
        struct_pack(
            code := r.code, valueQuantity := r.valueQuantity, valueInteger := r.valueInteger,
            valueBoolean := r.valueBoolean, valueString := r.valueString,
            valueCodeableConcept := r.valueCodeableConcept, interpretation := r.interpretation
        ) as own,
        (
            coalesce(r.valueQuantity.value, r.valueInteger) is null and r.hasMember is null
            and list_any_value([one.valueQuantity.value for one in r.component]) is not null
            and list_any_value([one.valueCodeableConcept for one in r.component]) is null
        ) as is_panel
    from observations
),

results as (
    select * exclude (components, own), 1 as part, own as result from wholes where not is_panel
    union all
    select
        * exclude (components, own), generate_subscripts(components, 1) + if(is_panel, 0, 1), unnest(components)
    from wholes where components is not null
)

select
    position, part, if(part = 1, id, concat(id, '#', part)) as id, updated, status, patient, encounter, target,
    if(part = 1, url, null) as aliases, if(part = 1, parent, id) as parent, if(part = 1, members, null) as members,
    start_time, end_time, issued as known_time,
    concat(categories, tags_of('value', result.valueCodeableConcept), tags_of_all('interpretation', result.interpretation))
        as tags,
    codes_of(result.code) as codes, words_of(result.code) as name,
    coalesce(result.valueQuantity.value, result.valueInteger, cast(result.valueBoolean as integer)) as value,
    unit_of(result.valueQuantity) as unit,
    -- A longer text is a note, and may name people.
    left(coalesce(result.valueString, words_or_code(result.valueCodeableConcept)), 200) as value_text
from results;

create view "DiagnosticReport" as
select
    position, id, updated, status, patient, encounter, url as aliases, tags_of_all('category', r.category) as tags,
    codes_of(r.code) as codes, words_of(r.code) as name, key_of(r.specimen[1], root) as target,
    lines([key_of(one, root) for one in r.result]) as members,
    coalesce(time, r.effectivePeriod.start) as start_time, issued as known_time
from (
    select *, from_json(json, '{
        "category": ["concept"], "code": "concept", "effectivePeriod": "period", "specimen": ["reference"], "result": ["reference"]
    }') as r
    from of_type('DiagnosticReport')
);

-- The product itself, then each ingredient.
create view "Medication" as
with medications as (
    select *, from_json(json, '{
        "identifier": ["identifier"], "code": "concept",
        "ingredient": [{"itemCodeableConcept": "concept", "itemReference": "reference"}]
    }') as r
    from of_type('Medication')
)

select
    position, id, updated, status, aliases_of(url, r.identifier) as aliases, codes_of(r.code) as codes,
    coalesce(words_of(r.code), [one.value for one in r.identifier if ends_with(one.system, 'name')][1]) as name
from medications

union all by name

select
    position, 1 + number as part, id as parent, codes_of(item.itemCodeableConcept) as codes,
    coalesce(words_of(item.itemCodeableConcept), item.itemReference.display) as name,
    key_of(item.itemReference, root) as target
from (select *, unnest(r.ingredient) as item, generate_subscripts(r.ingredient, 1) as number from medications);

create view "MedicationAdministration" as
select
    position, id, updated, status, patient, encounter,
    concat(tags_of('category', r.category), tags_of('route', r.dosage.route), tags_of('method', r.dosage.method)) as tags,
    codes_of(r.medicationCodeableConcept) as codes,
    coalesce(words_of(r.medicationCodeableConcept), r.medicationReference.display) as name,
    key_of(r.medicationReference, root) as target, key_of(r.request, root) as parent,
    coalesce(time, r.effectivePeriod.start) as start_time, coalesce(time, r.effectivePeriod."end") as end_time,
    r.dosage.dose.value, unit_of(r.dosage.dose) as unit, rate_of(r.dosage) as rate, rate_unit_of(r.dosage) as rate_unit,
    words_or_code(r.dosage.route) as route
from (
    select *, from_json(json, '{
        "category": "concept", "medicationCodeableConcept": "concept", "medicationReference": "reference",
        "request": "reference", "effectivePeriod": "period", "dosage": "dosage"
    }') as r
    from of_type('MedicationAdministration')
);

-- One row for each instruction, such as a loading dose and those that follow.
create view "MedicationRequest" as
with requests as (
    select *, from_json(json, '{
        "identifier": ["identifier"], "intent": "text", "category": ["concept"], "doNotPerform": "boolean", "reportedBoolean": "boolean",
        "medicationCodeableConcept": "concept", "medicationReference": "reference", "authoredOn": "text",
        "dispenseRequest": {"validityPeriod": "period"}, "dosageInstruction": ["instruction"]
    }') as r
    from of_type('MedicationRequest')
)

select
    position, coalesce(number, 1) as part, id, updated, status, patient, encounter, url as aliases,
    concat(
        tag('intent', r.intent), tags_of_all('category', r.category), tag('doNotPerform', r.doNotPerform),
        tag('reported', r.reportedBoolean), tags_of('route', step.route), tags_of('timing', step.timing.code),
        tag('asNeeded', coalesce(step.asNeededBoolean, step.asNeededCodeableConcept is not null)),
        tag('identifier', r.identifier[1].system), tag('validity', r.dispenseRequest.validityPeriod is not null)
    ) as tags,
    codes_of(r.medicationCodeableConcept) as codes,
    coalesce(words_of(r.medicationCodeableConcept), r.medicationReference.display) as name,
    key_of(r.medicationReference, root) as target,
    coalesce(step.timing.repeat.boundsPeriod.start, step.timing.event[1], r.dispenseRequest.validityPeriod.start, r.authoredOn)
        as start_time,
    coalesce(step.timing.repeat.boundsPeriod."end", step.timing.event[-1], r.dispenseRequest.validityPeriod."end") as end_time,
    r.authoredOn as known_time,
    step.doseAndRate[1].doseQuantity.value, unit_of(step.doseAndRate[1].doseQuantity) as unit,
    words_or_code(step.route) as route
from (
    select *, unnest(coalesce(nullif(r.dosageInstruction, []), [null])) as step, generate_subscripts(r.dosageInstruction, 1) as number
    from requests
);

create view "Procedure" as
select
    position, id, updated, status, patient, encounter, codes_of(r.code) as codes, words_of(r.code) as name,
    coalesce(r.performedDateTime, r.performedPeriod.start) as start_time,
    coalesce(r.performedDateTime, r.performedPeriod."end") as end_time
from (
    select *, from_json(json, '{"code": "concept", "performedDateTime": "text", "performedPeriod": "period"}') as r
    from of_type('Procedure')
);

create view "Condition" as
select
    position, id, updated, status, patient, encounter, url as aliases, codes_of(r.code) as codes,
    tags_of('verificationStatus', r.verificationStatus) as tags, coalesce(r.recordedDate, r.onsetDateTime) as start_time
from (
    select *, from_json(json, '{
        "code": "concept", "verificationStatus": "concept", "recordedDate": "text", "onsetDateTime": "text"
    }') as r
    from of_type('Condition')
);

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
    is_unreadable(start_time, start_clock) or is_unreadable(end_time, end_clock) or is_unreadable(known_time, known_clock)
        as has_unreadable_time
from (
    select
        *, clock_minute(start_time) as start_clock, clock_minute(end_time) as end_clock,
        clock_minute(known_time) as known_clock
    from parts
);

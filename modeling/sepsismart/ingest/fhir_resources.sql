-- A view for each type of resource that is read, with a row for each `part` of one and any columns of `no_parts`.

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
    position, 1 + coalesce(len(r.location), 0) + number as part, id as encounter,
    tag('class', spell.class.code) as tags,
    spell.period.start as start_time, spell.period."end" as end_time
from (select *, unnest(r.classHistory) as spell, generate_subscripts(r.classHistory, 1) as number from encounters)
where list_any_value([one.period.start for one in r.location]) is null;

create view "Location" as
select
    position, id, updated, status, aliases_of(url, r.identifier) as aliases, r.name, key_of(r.partOf, root) as parent,
    concat(tags_of_all('type', r.type), tags_of('physicalType', r.physicalType)) as tags,
    words_of(r.type[1]) as value_text
from (
    select *, from_json(json, '{
        "identifier": ["identifier"], "name": "text", "type": ["concept"], "physicalType": "concept",
        "partOf": "reference"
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
        "identifier": ["identifier"], "type": "concept",
        "collection": {"collectedDateTime": "text", "collectedPeriod": "period"}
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
    concat(categories, tags_of('value', result.valueCodeableConcept),
        tags_of_all('interpretation', result.interpretation))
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
        "category": ["concept"], "code": "concept", "effectivePeriod": "period", "specimen": ["reference"],
        "result": ["reference"]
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
    concat(tags_of('category', r.category), tags_of('route', r.dosage.route), tags_of('method', r.dosage.method))
        as tags,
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
        "identifier": ["identifier"], "intent": "text", "category": ["concept"], "doNotPerform": "boolean",
        "reportedBoolean": "boolean",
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
    coalesce(step.timing.repeat.boundsPeriod.start, step.timing.event[1], r.dispenseRequest.validityPeriod.start,
        r.authoredOn)
        as start_time,
    coalesce(step.timing.repeat.boundsPeriod."end", step.timing.event[-1], r.dispenseRequest.validityPeriod."end")
        as end_time,
    r.authoredOn as known_time,
    step.doseAndRate[1].doseQuantity.value, unit_of(step.doseAndRate[1].doseQuantity) as unit,
    words_or_code(step.route) as route
from (
    select *, unnest(coalesce(nullif(r.dosageInstruction, []), [null])) as step,
    generate_subscripts(r.dosageInstruction, 1) as number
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

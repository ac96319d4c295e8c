-- From format 2 of the monitor's state, which had one feed and one model, to format 3.

create table feeds (feed integer primary key, identity text not null unique, minute integer);
insert into feeds
select 1, value, (select value from settings where name = 'minute') from settings where name = 'feed';
alter table cursors add feed integer not null default 1;

create table models (
    model integer primary key,
    name text not null,
    outcome text,
    fingerprint text not null,
    definitions text
);
insert into models
select 1, 'model', null, value, (select value from settings where name = 'definitions')
from settings where name = 'model';
delete from settings where name in ('feed', 'model', 'definitions');

drop index facts_by_encounter;
create index facts_by_encounter
on facts (encounter_id, table_name, json_extract(body, '$.is_unverified') is 1, due_minute);

create table strays (encounter_id text primary key, minute integer not null, rows integer not null);
alter table changes add is_taken integer not null default false;
alter table stays add kind text not null default 'stay';
create index stays_by_encounter on stays (encounter_id);

create table model_predictions (
    stay_id text not null,
    hour integer not null,
    minute integer not null,
    made_minute integer not null,
    probability real not null,
    alarm integer not null,
    is_stale integer not null,
    measures text not null,
    reasons text,
    model integer not null,
    primary key (stay_id, model, hour)
);
insert into model_predictions select *, 1 from predictions;
drop table predictions;
alter table model_predictions rename to predictions;
create trigger predictions_are_final before update on predictions
begin
    select raise(abort, 'a prediction that was shown cannot change');
end;

create table model_alarms (
    alarm_id integer primary key,
    stay_id text not null,
    hour integer not null,
    model integer not null,
    bed text,
    unique (stay_id, model, hour)
);
insert into model_alarms
select alarm_id, stay_id, hour, 1, json_extract(details, '$.bed') from alarms left join stays using (stay_id);
drop table alarms;
alter table model_alarms rename to alarms;

create table samples (model integer not null, encounter_id text not null, minute integer not null, marks blob not null);

create table settings (name text primary key, value) without rowid;

-- `minute` is that of the feed's last whole look.
create table feeds (feed integer primary key, identity text not null unique, minute integer);

create table models (
    model integer primary key,
    name text not null,
    outcome text,
    fingerprint text not null,
    definitions text
);

create table cursors (
    place text primary key,
    encounter_id text not null,
    value text not null,
    feed integer not null default 1
);
create index cursors_by_encounter on cursors (encounter_id);

-- The present version of each of the feed's rows. `body` holds the minute at which it became known.
create table facts (
    key blob primary key,
    table_name text not null,
    encounter_id text not null,
    place text not null,
    stated_minute integer,
    due_minute integer not null,
    is_withdrawn integer not null,
    body text not null
);
create index facts_by_encounter
on facts (encounter_id, table_name, json_extract(body, '$.is_unverified') is 1, due_minute);
create index facts_by_place on facts (place);

-- Every version that has come, so that a repeat changes nothing.
create table versions (
    digest blob primary key,
    place text not null,
    known_minute integer,
    is_rereading integer not null
) without rowid;
create index versions_by_place on versions (place);

create table refused_rows (
    digest blob primary key,
    minute integer not null,
    table_name text not null,
    place text not null,
    line integer,
    fault text not null,
    cells text not null
);
create index refused_rows_by_minute on refused_rows (minute);

-- Encounters to rebuild, and from when.
create table changes (
    encounter_id text,
    minute integer,
    is_taken integer not null default false,
    primary key (encounter_id, minute)
) without rowid;

-- Encounters that have rows, but none in the feed's `encounters`.
create table strays (encounter_id text primary key, minute integer not null, rows integer not null);

create table stays (
    stay_id text primary key,
    encounter_id text not null,
    start_minute integer not null,
    end_minute integer,
    is_active integer not null,
    details text not null,
    next_minute integer,  -- when its present hour ends
    problem text,
    latest text,
    unused text not null default '[]',
    kind text not null default 'stay'  -- see beds.py
);
create index stays_by_encounter on stays (encounter_id);
create index active_stays on stays (encounter_id) where is_active;

create table predictions (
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

-- The risks between whole hours, of the last two hours. `hour` is the one that was running.
create table interim_predictions (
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
    primary key (stay_id, model, minute)
);

-- One row for each run of consecutive hours at alarm, with the prediction that opened it.
create table alarms (
    alarm_id integer primary key,
    stay_id text not null,
    hour integer not null,
    model integer not null,
    bed text,
    minute integer,
    probability real,
    reasons text,
    unique (stay_id, model, hour)
);

-- Where the features of each prediction of the last day lay, against the model's training data.
create table samples (model integer not null, encounter_id text not null, minute integer not null, marks blob not null);

-- An alarm's first row closes it.
create table acknowledgements (
    alarm_id integer not null references alarms,
    name text not null,
    note text not null,
    minute integer not null,
    at_utc text not null,
    unique (alarm_id, name, note)
);

create trigger predictions_are_final before update on predictions
begin
    select raise(abort, 'a prediction that was shown cannot change');
end;

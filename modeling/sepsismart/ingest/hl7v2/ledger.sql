-- The present version of each row that the messages have made.
create table rows (
    row_id integer primary key autoincrement,
    encounter_id text not null,
    table_name text not null,
    subject text not null,
    minute integer not null,
    body text not null,
    readings text,  -- a device's values in this span, by their second
    due_minute integer not null,
    batch integer,  -- the look that handed it to the monitor; NULL since its last change
    unique (encounter_id, table_name, subject, minute)
);
create index rows_by_batch on rows (batch, due_minute);
create index rows_by_bed on rows (json_extract(body, '$.bed'), minute) where table_name = 'locations';

create table visits (encounter_id text primary key, patient_id text not null, record text not null);
create index visits_by_patient on visits (patient_id);

-- The ids that a merge retired. `kind` is patient or visit.
create table aliases (kind text, old text, new text not null, primary key (kind, old)) without rowid;

create table received (digest blob primary key, minute integer not null) without rowid;

-- From format 1 of the monitor's state to format 2.

-- Format 1 compared only the end of a file. Reading each file again finds the edits that it missed.
delete from cursors where json_type(value) = 'object';

-- Format 1 kept one acknowledgement of each alarm.
alter table acknowledgements rename to first_acknowledgements;
create table acknowledgements (
    alarm_id integer not null references alarms,
    name text not null,
    note text not null,
    minute integer not null,
    at_utc text not null,
    unique (alarm_id, name, note)
);
insert into acknowledgements select * from first_acknowledgements;
drop table first_acknowledgements;

-- From format 3 of the monitor's state, which had risks only at whole hours, to format 4.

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

alter table alarms add minute integer;
alter table alarms add probability real;
alter table alarms add reasons text;
update alarms set (minute, probability, reasons) = (
    select minute, probability, reasons from predictions
    where (stay_id, model, hour) = (alarms.stay_id, alarms.model, alarms.hour)
);

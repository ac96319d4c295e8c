"""The ward monitor: a feed of events in, hourly risks, alarms and a page out."""

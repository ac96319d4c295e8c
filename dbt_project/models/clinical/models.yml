models:
  - name: encounter_feeds
    description: One row per encounter and feed that its own rows show.
  - name: site_feeds
    description: >
      One row per source, hospital and feed, with whether the hospital records it. It sees whole data sets, so no
      feature reads it.
  - name: stay_feeds
    description: One row per stay, with the feeds that its hospital records. No feature reads it.
  - name: stay_hours
    description: One row per stay and hour.
  - name: stay_spans
    description: One row per stay that has hours, with its first and last hour.
  - name: record_ends
    description: One row per encounter, with the minute of its latest observation, and their number.
  - name: open_records
    description: One row per encounter with no discharge, with the minute that its record runs to.

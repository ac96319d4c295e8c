models:
  - name: concept_features
    description: One row per mart and feature that is a statistic of a concept. The feature marts loop over it.
  - name: definition_digests
    description: One row per concept, set of inputs or mart, with a digest of the SQL and seeds behind it.
  - name: doubted_hours
    description: One row per stay and hour in which silence about some concept cannot be read as zero.
  - name: feed_starts
    description: One row per stay, with the hour from which each feed is known to be recorded.
  - name: first_day_observations
    description: One row per clock, stay and concept, summed up over the first 24 hours and the concept's lookback.
  - name: first_day_values
    description: One row per clock and stay, with the first day's values side by side.
  - name: hourly_observations
    description: One row per clock, stay, concept and hour that has a fact.
  - name: latest_observations
    description: One row per stay, concept and run of hours through which one value is the latest known.
  - name: urine_hours
    description: One row per clock, stay and hour with urine, with the number of hours in which it gathered.

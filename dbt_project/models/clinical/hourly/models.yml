models:
  - name: concept_features
    description: One row per mart and feature that is a statistic of a concept. The feature marts loop over it.
  - name: definition_digests
    description: One row per concept, set of inputs or mart, with a digest of the SQL and seeds behind it.
  - name: encounter_starts
    description: One row per encounter, with its start and the patient's age and sex.
  - name: feature_definitions
    description: One row per definition of a feature or of a working value, with its SQL.
  - name: feature_subjects
    description: One row per concept, with what the definitions need to know of it.
  - name: first_day_observations
    description: One row per clock, stay and concept, summed up over the first 24 hours and the concept's lookback.
  - name: first_day_values
    description: One row per clock and stay, with the first day's values side by side.
  - name: stay_concepts
    description: One row per stay and concept, with the times of its first and last facts and their number.
  - name: feature_timelines
    description: One row per stay, and per encounter for the time before its first stay, with all that a feature needs beside facts.
  - name: score_definitions
    description: One row per definition of a feature of `features_scores` or of a working value, with its SQL.

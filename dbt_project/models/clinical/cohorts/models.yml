models:
  - name: cohort_exclusions
    description: One row per cohort and stay, with the first step that the stay fails, or NULL for a member.
  - name: cohort_steps
    description: One row per cohort, step and stay that has times, with whether the stay passes that step.
  - name: later_sepsis_rows
    description: One row per row of `train_later_sepsis`, with its label and without its features.
  - name: mortality_candidates
    description: >
      One row per stay that reaches the time at which death is predicted, whatever its cohort, with that hour.
  - name: onset_labels
    description: One row per stay, with the sepsis label that early warning predicts.
  - name: self_labelled_sources
    description: One row per source that labels its own hours.
  - name: onset_points
    description: One row per stay and hour at which the onset of sepsis is predicted, with its label.
  - name: onset_rows
    description: One row per row of `train_onset`, with its labels and without its features.

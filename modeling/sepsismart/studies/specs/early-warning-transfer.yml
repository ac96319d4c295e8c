name: early-warning-transfer
title: Early warning of sepsis in another hospital
reference: Chen et al., BMC Med Inform Decis Mak 2022, doi:10.1186/s12911-022-02090-3
training_set: train_onset
# Each of two groups of hospitals is the target in turn. Pooled sources count as hospitals.
split: {by: site, folds: 2}
parallel: threads

final:
  learner: utility_boosting
  # How often things are measured is a habit of one hospital. So are the step from one value to the
  # next, and which patients go to which unit.
  params:
    members: 6
    habits: ["*_count_*", "*_share_stay", "*_hours_since*", "*_per_hour", "*_change_previous", "in_surgical*"]
  steps: {impute: none, scale: none}
  alarm: utility

baselines: [hours_in_icu, news2]
analyses:
  transfer: {patients: 453, draws: 3, curve: [100, 1500, 4000]}
  ward: {}
  subgroups: {}
  control: {folds: 1, max_rows: 50000}
audit: small_target
bootstrap: 100

by_source:
  challenge2019:
    # An hour has at most one value there, so these four would only repeat `_last`.
    features: {exclude: ["*_min", "*_max", "*_mean", "*_median"]}

quick:
  final:
    params: {members: 2, rounds: 60, learning_rate: 0.2, leaves: 16}
  analyses: {transfer: {draws: 1, curve: []}, subgroups: null, control: null}
  bootstrap: 50

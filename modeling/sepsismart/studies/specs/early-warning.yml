name: early-warning
title: Hourly early warning of sepsis
reference: Chen et al., BMC Med Inform Decis Mak 2022, doi:10.1186/s12911-022-02090-3
training_set: train_onset
split: {by: patient, folds: 5, inner_folds: 2}
parallel: threads

# The paper's models, on five hours of the hourly mart. They fill and scale their own windows,
# and learn from the hours near onsets and 1.5 times as many others.
steps:
  features: {only: ["*_min", "*_max", "*_mean", "*_median", "*_sum", "*_last", "age_*", "is_male*"]}
  impute: none
  scale: none
models:
  svm: {learner: window_svm, alarm: utility, folds: 1}
  mlp: {learner: window_mlp, alarm: utility, folds: 1}
  xgboost: {learner: window_xgboost, alarm: utility, folds: 1}
  lightgbm: {learner: window_lightgbm, alarm: utility, folds: 1}
  lstm: {learner: window_lstm, alarm: utility, folds: 1}
  # Antibiotics and cultures are part of the label, so a model can learn what the staff knew.
  no_treatments:
    learner: utility_boosting
    params: {members: 6, rounds: 500, learning_rate: 0.07, leaves: 16, min_leaf_hours: 40, column_share: 0.15, others_per_hour: 4, hour_share: 0.4}
    steps: {features: {treatments: false}}
    alarm: utility
    folds: 1
  # The rival to beat: one LightGBM of the label, on everyday features, in every fold.
  plain_lightgbm:
    learner: sampled_lightgbm
    steps:
      features: {only: ["*_last", "*_hours_since", "*_6h", "*_24h", "age_*", "is_male*", "hours_in_*", "in_surgical*"]}
    alarm: utility
paper: lightgbm

final:
  learner: utility_boosting
  params: {members: 6, rounds: 500, learning_rate: 0.07, leaves: 16, min_leaf_hours: 40, column_share: 0.15, others_per_hour: 4, hour_share: 0.4}
  steps: {impute: none, scale: none}
  alarm: utility

baselines: [hours_in_icu, news2, sofa, qsofa, sirs]
analyses:
  ward: {}
  calibration: {}
  shap: {rows: 300, top: 20}
  speed: {}
  subgroups: {}
  control: {folds: 1, max_rows: 100000}
audit: near_onset
bootstrap: 100

by_source:
  challenge2019:
    # An hour has at most one value there, so these four would only repeat `_last`.
    features: {exclude: ["*_min", "*_max", "*_mean", "*_median"]}

quick:
  models:
    svm: null
    mlp: null
    xgboost: null
    lstm: null
    no_treatments: null
    plain_lightgbm: null
  final:
    params: {members: 2, rounds: 60, learning_rate: 0.2, min_leaf_hours: 100, column_share: 0.2}
  baselines: [hours_in_icu, news2]
  analyses: {calibration: null, speed: null, subgroups: null, control: null, shap: {rows: 50}}
  bootstrap: 50

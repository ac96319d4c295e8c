name: mortality-points
title: 28-day mortality in sepsis, as a points score
reference: Lee et al., Sci Rep 2024, doi:10.1038/s41598-024-64463-0
training_set: train_mortality_28d
cohort: {max_column_missing: 0.6}
split: {by: patient, folds: 5}

# Every model below uses the predictors that backward selection leaves in its training fold.
steps:
  impute: median
  select: {backward: {enter: 0.1, stay: 0.05, max_vif: 5}}
  scale: standard
models:
  points:
    params: {cuts: {age_years: [40, 50, 60, 70, 80]}}
    steps: {scale: none}
  logistic: {params: {C: 100}}
  random_forest:
    params: {max_samples: 0.5}
    grid: {min_samples_leaf: [5, 20], max_features: [0.2, 0.5]}
  rda: {}
  svc: {max_rows: 4000}
  gradient_boosting: {}
  ensemble: {base: [logistic, random_forest, rda, svc, gradient_boosting], meta: mean}
paper: points

# Every feature, and four learners that err in different ways.
final:
  base:
    - {learner: logistic, steps: {scale: standard}}
    - {learner: extra_trees, params: {min_samples_leaf: 5, max_features: 0.3}, steps: {scale: quantile}}
    - learner: xgboost
      params: {n_estimators: 300, learning_rate: 0.03, max_depth: 3, subsample: 0.7, colsample_bytree: 0.5, min_child_weight: 3}
      steps: {impute: none, scale: none}
    - learner: catboost
      params: {iterations: 400, learning_rate: 0.03, depth: 4}
      steps: {impute: none, scale: none}
  meta: mean
  alarm: youden

analyses:
  table_one: {}
  missingness: {}
  selection: {}
  points: {}
  comparisons: {models: [points, logistic, final]}
  calibration: {models: [final, points, logistic]}
  decision_curves: {}
  shap: {}
  subgroups: {}
  transport: {models: [final, points]}
  unknown_outcomes: {}
  control: {models: [final, points]}
audit: points

by_source:
  ksa:
    title: 28-day mortality in sepsis, as a points score from a KSA-style registry
    prediction_time: Time zero, when sepsis was recognised.
    # Temporal validation: the latest year tests.
    split: {test: {period: latest}}
    # The paper's 11 predictors.
    steps:
      select: null
      features:
        only: [age_years, cfs, malignancy, sofa, infection_site_respiratory, crrt, temperature, albumin, inr, crp, lactate]
    analyses:
      subgroups:
        groups:
          Community onset: {column: onset_setting_community, min: 1}
          Hospital onset: {column: onset_setting_hospital, min: 1}
  support2:
    prediction_time: Day 3 of the study, when physiology was recorded.
    # A bedside score should not charge points for these.
    features: {exclude: [income_*, education_years]}

quick:
  models: {random_forest: null, svc: null, ensemble: {base: [logistic, rda, gradient_boosting]}}
  final:
    base:
      - {learner: logistic}
      - learner: xgboost
        params: {n_estimators: 80, learning_rate: 0.08, max_depth: 3}
        steps: {impute: none, scale: none}
  analyses: {shap: {rows: 30}, transport: null}
  bootstrap: 200

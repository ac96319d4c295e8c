name: mortality-stack
title: 30-day mortality in sepsis, by a stack of classifiers
reference: Rahman et al., BMC Med Inform Decis Mak 2024, doi:10.1186/s12911-024-02655-4
training_set: train_mortality_30d
cohort: {max_column_missing: 0.9}
split: {by: patient, folds: 5}

# The paper's pipeline. Every model below inherits these steps.
steps:
  impute: mice
  select: {consensus: {top: 25}}
  scale: minmax
  resample: smote_tomek
models:
  mlp: {}
  xgboost: {}
  logistic: {}
  random_forest: {}
  extra_trees: {}
  adaboost: {}
  gradient_boosting: {}
  catboost: {}
  entropy_tree: {}
  stack:
    base: [mlp, logistic, extra_trees]
    meta: [logistic, mlp, xgboost, random_forest, extra_trees, adaboost, gradient_boosting, catboost, entropy_tree]
  nomogram:
    learner: logistic
    params: {C: 1000}
    steps:
      select: {consensus: {top: 25}, backward: {}}
      scale: standard
      resample: none
paper: stack_logistic

# Every feature, no resampling, and four learners that err in different ways.
final:
  base:
    - {learner: logistic, params: {C: 0.2}, steps: {scale: quantile}}
    - {learner: extra_trees, params: {min_samples_leaf: 3, max_features: 0.2}, steps: {scale: quantile}}
    - learner: xgboost
      params: {n_estimators: 300, learning_rate: 0.03, max_depth: 4, subsample: 0.7, colsample_bytree: 0.3, min_child_weight: 3}
      steps: {impute: none, scale: none}
    - learner: catboost
      params: {iterations: 400, learning_rate: 0.04, rsm: 0.3}
      steps: {impute: none, scale: none}
  meta: mean
  alarm: youden

analyses:
  table_one: {}
  missingness: {}
  rankings: {}
  top_k: {}
  comparisons: {}
  calibration: {models: [final, stack_logistic, nomogram]}
  decision_curves: {models: [final, stack_logistic, nomogram]}
  shap: {models: [final, stack_logistic, mlp, logistic, extra_trees]}
  nomogram: {}
  subgroups: {}
  transport: {}
  control: {models: [final, stack_logistic]}
audit: stacking

by_source:
  hou2020:
    prediction_time: The end of the first ICU day, or of the stay if that came sooner.
    analyses:
      subgroups:
        groups:
          Still in the ICU at 24 h: {column: icu_los, min: 1}

# For --quick and the demo: the stack and its members, with less of everything.
quick:
  cohort: {max_column_missing: 0.5}
  steps: {impute: median}
  models:
    xgboost: null
    random_forest: null
    adaboost: null
    gradient_boosting: null
    catboost: null
    entropy_tree: null
    extra_trees: {params: {n_estimators: 40}}
    stack: {meta: logistic}
  paper: stack
  final:
    base:
      - {learner: logistic, params: {C: 0.2}, steps: {scale: quantile}}
      - learner: xgboost
        params: {n_estimators: 80, learning_rate: 0.08, max_depth: 3, colsample_bytree: 0.3}
        steps: {impute: none, scale: none}
  analyses:
    top_k: {sizes: [1, 2, 3, 5, 8, 12, 18, 25]}
    calibration: {models: [final, stack]}
    decision_curves: {models: [final, stack, nomogram]}
    shap: {models: [final], rows: 30}
    transport: null
    control: {models: [final]}
  bootstrap: 200

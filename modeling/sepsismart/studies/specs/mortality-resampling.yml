name: mortality-resampling
title: Mortality in sepsis, under three ways of balancing the classes
reference: Al-Ansari et al., J Clin Med 2025, doi:10.3390/jcm14103495
# The first that has the source's rows. For ICU death: --set training_set=train_mortality_coded_icu
training_set: [train_mortality_coded_hospital, train_mortality_hospital]
cohort: {max_column_missing: 0.8, max_row_missing: 0.6}
split: {by: patient, folds: 5}

# Every model below is fitted once for each way of resampling.
steps:
  impute: median
  select: {consensus: {top: 30, rule: mean_rank, max_rows: 8000}}
  scale: minmax
  resample: [under, smote, subset_smote]
models:
  mlp: {}
  lda: {}
  xgboost: {}
  random_forest: {}
  logistic: {}
  # A kernel machine's cost grows with the square of its rows.
  svc: {grid: {C: [0.3, 3], gamma: [0.1, 1]}, max_rows: 1500}
  extra_trees: {}
  adaboost: {}
  knn: {}
  gradient_boosting: {}
  stack:
    base: [xgboost, adaboost, gradient_boosting]
    meta: logistic
    steps: {resample: under}
paper: extra_trees_subset_smote

# Every feature, no resampling, and learners that err in different ways.
final:
  base:
    - {learner: logistic, params: {C: 0.2}, steps: {scale: quantile}}
    - learner: extra_trees
      params: {min_samples_leaf: 3, max_features: 0.2}
      steps: {scale: quantile}
      max_rows: 5000
    - learner: xgboost
      params: {n_estimators: 300, learning_rate: 0.03, max_depth: 4, subsample: 0.7, colsample_bytree: 0.3, min_child_weight: 3}
      steps: {impute: none, scale: none}
  meta: mean
  alarm: youden

analyses:
  table_one: {}
  missingness: {}
  rankings: {}
  top_k: {sizes: [1, 2, 3, 5, 10, 15, 20, 25, 30, 35, 40, 50]}
  comparisons: {}
  calibration: {}
  decision_curves: {}
  shap: {models: [final, extra_trees_subset_smote], rows: 60}
  subgroups: {}
  transport: {}
  control: {models: [final, extra_trees_subset_smote], max_rows: 4000}
audit: subsets

quick:
  models:
    {mlp: null, lda: null, xgboost: null, random_forest: null, svc: null, adaboost: null, knn: null,
     gradient_boosting: null, stack: null, extra_trees: {params: {n_estimators: 30}}}
  final:
    base:
      - {learner: logistic, params: {C: 0.2}, steps: {scale: quantile}}
      - learner: xgboost
        params: {n_estimators: 80, learning_rate: 0.08, max_depth: 3, colsample_bytree: 0.3}
        steps: {impute: none, scale: none}
  analyses: {shap: {models: [final], rows: 30}, transport: null, control: {models: [final]}}
  bootstrap: 200

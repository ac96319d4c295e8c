name: sepsis-augment
title: Do synthetic cases help to predict sepsis?
reference: Alfakeeh et al., Appl Comput Intell Soft Comput 2023, doi:10.1155/2023/8819052
training_set: train_later_sepsis
cohort: {max_column_missing: 0.9}
split: {by: patient, folds: 10, inner_folds: 2}

# The paper's pipeline. `ctgan_under` is its balancing: the cases grow by 70%, and as many controls
# are kept. `ctgan` keeps every control.
steps:
  features: {only: ["*_last", "age_*", "is_male*", "hours_in_hospital_before*"]}
  impute: mean
  scale: standard
  resample: ctgan_under
models:
  hist_boosting:
    steps: {resample: [none, class_weight, under, smote, ctgan, ctgan_under]}
  logistic:
    steps: {resample: [none, class_weight, under, smote, ctgan, ctgan_under]}
  top_15: {learner: hist_boosting, steps: {select: {correlation: 15}, resample: none}}
  svc: {folds: 1}
  mlp: {folds: 1}
  qda: {folds: 1}
  knn: {folds: 1}
  tree: {folds: 1}
  random_forest: {folds: 1}
  extra_trees: {folds: 1}
  adaboost: {folds: 1}
  bagging: {folds: 1}
  gradient_boosting: {folds: 1}
  stacking:
    base: [random_forest, extra_trees, adaboost, bagging, gradient_boosting, {learner: hist_boosting}]
    meta: logistic
    folds: 1
  voting:
    base: [random_forest, extra_trees, adaboost, bagging, gradient_boosting, {learner: hist_boosting}]
    meta: mean
    folds: 1
paper: hist_boosting_ctgan_under

# Every feature, missing values as they are, and no balancing.
final:
  learner: lightgbm
  params: {n_estimators: 250, learning_rate: 0.03, num_leaves: 16, min_child_samples: 50, colsample_bytree: 0.2, reg_lambda: 30}
  steps: {impute: none, scale: none}
  alarm: youden

baselines: [news2, sofa, sirs]
analyses:
  missingness: {}
  stay_lengths: {}
  correlations: {top: 15}
  balancing: {learners: [hist_boosting, logistic]}
  sweep:
    candidates: [hist_boosting_ctgan_under, hist_boosting_under]
    grid: {learning_rate: [0.02, 0.05, 0.1, 0.3], l2_regularization: [0, 1, 10]}
  calibration: {}
  subgroups: {}
  control: {folds: 1}
audit: synthetic_first
bootstrap: 200

quick:
  split: {folds: 2}
  models:
    logistic: null
    top_15: null
    svc: null
    mlp: null
    qda: null
    knn: null
    tree: null
    random_forest: null
    extra_trees: null
    adaboost: null
    bagging: null
    gradient_boosting: null
    stacking: null
    voting: null
  final: {params: {n_estimators: 80, learning_rate: 0.08}}
  analyses: {balancing: {learners: [hist_boosting]}, sweep: null, calibration: null, control: null}
  bootstrap: 50

{{ cohort_members('cohort_at_risk', ref('onset_labels')) }}

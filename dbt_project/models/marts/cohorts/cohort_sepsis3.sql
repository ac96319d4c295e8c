{{ cohort_members('cohort_sepsis3', ref('label_sepsis')) }}
and labels.definition = {{ chosen_definition('cohort') }}

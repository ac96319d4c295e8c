{{ cohort_members('cohort_sepsis_coded', ref('label_sepsis')) }}
and labels.definition = 'coded'

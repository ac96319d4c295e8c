format_version: 1
description: sepsis-induced coagulopathy within 24 hours
cohort: select source, stay_id from stays where age_years >= 18 and setting = 'icu'
predict: {from: 2h, every: 1h}
outcome:
  event: select source, stay_id, sic_onset_minute as minute from label_coagulopathy
  within: 24h

format_version: 1
description: the hours that remain in the ICU, up to a week
cohort: select source, stay_id from stays where age_years >= 18 and setting = 'icu'
predict: {every: 1h, until: 7d}
outcome:
  event: select source, stay_id, icu_discharge_minute as minute from stays
  measure: hours_until
  within: 7d

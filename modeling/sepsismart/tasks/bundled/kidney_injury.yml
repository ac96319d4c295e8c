format_version: 1
description: acute kidney injury of any KDIGO stage within 24 hours
cohort: select source, stay_id from stays where age_years >= 18 and setting = 'icu'
predict: {from: 2h, every: 1h}
outcome:
  event: select source, stay_id, onset_minute as minute from label_aki
  within: 24h

format_version: 1
description: the start of a vasopressor within 12 hours
cohort: select source, stay_id from stays where age_years >= 18 and setting = 'icu'
predict: {from: 2h, every: 1h}
outcome:
  event: select source, stay_id, start_minute as minute from treatments where class = 'vasopressor'
  within: 12h

models:
  - name: stay_courses
    description: One row per stay, with the minutes of ICU care and organ support in its 28 days, and the time to the next admission.
  - name: peak_doses
    description: One row per stay with a vasopressor, with its highest norepinephrine equivalent.

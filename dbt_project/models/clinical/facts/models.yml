models:
  - name: charted_facts
    description: One row per usable observation that another fact is made from, less copies and a monitor's artefacts.
  - name: derived_facts
    description: One row per fact that is not simply a stored observation.
  - name: encounter_clocks
    description: One row per period of an encounter in which hours count from one admission.
  - name: encounter_facts
    description: One row per value of a concept in an encounter, whether it was recorded or derived, with both its times.
  - name: facts
    description: One row per stay and fact of its encounter, in minutes from the start of the stay.
  - name: monitor_facts
    description: One row per reading of a monitor that is no artefact, with the time at which that could be told.
  - name: implied_facts
    description: One row per fact of `sedation`, `comfort_care` or `noninvasive_ventilation` that follows from another.
  - name: fluid_facts
    description: One row per volume and concept that it counts under, which are its own fluid, the total, boluses and the balance.
  - name: fluids_given
    description: One row per volume of fluid given. A running infusion has a row for each hour.
  - name: gcs_facts
    description: One row per clock, encounter, time and concept of the Glasgow Coma Scale.
  - name: interval_hours
    description: One row per interval and hour that the interval touches.
  - name: oxygenation_facts
    description: One row per clock, blood gas and ratio of PaO2 to FiO2, with or without ventilation.
  - name: temperature_facts
    description: One row per temperature taken. One that was charted in both scales counts once.
  - name: treatment_facts
    description: One row per start of a treatment and per hour in which it runs, and one more, of zero, when it stops.
  - name: urine_periods
    description: One row per clock and entry of urine, with the hours in which it gathered.
  - name: usable_intervals
    description: One row per interval that was not rejected, and per feed of one that could not be read.
  - name: ventilation_facts
    description: One row per piece of evidence that a patient is on (1) or off (0) a ventilator.

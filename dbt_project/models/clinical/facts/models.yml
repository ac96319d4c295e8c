models:
  - name: facts
    description: One row per value of a concept in a stay, whether it was recorded or derived, with both its times.
  - name: fluid_facts
    description: >
      One row per volume and concept that it counts under: its own fluid, the total, boluses and the balance.
  - name: fluids_given
    description: One row per volume of fluid given. A running infusion has a row for each hour.
  - name: gcs_facts
    description: One row per clock, stay, time and concept of the Glasgow Coma Scale.
  - name: interval_hours
    description: One row per stay, interval and hour that the interval touches.
  - name: oxygenation_facts
    description: One row per clock, blood gas and ratio of PaO2 to FiO2, with or without ventilation.
  - name: stay_intervals
    description: One row per stay and usable interval of its encounter, in minutes from the start of the stay.
  - name: stay_observations
    description: One row per stay and usable observation of its encounter, in minutes from the start of the stay.
  - name: temperature_facts
    description: One row per stay and temperature taken. One that was charted in both scales counts once.
  - name: treatment_facts
    description: One row per treatment and hour in which it runs, and one more, of zero, when it stops.
  - name: ventilation_facts
    description: One row per piece of evidence that a patient is on (1) or off (0) a ventilator.

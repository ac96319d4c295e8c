models:
  - name: admission_context
    description: One row per stay, with how the patient came to the ICU, as the severity scores ask it.
  - name: admission_values
    description: One row per stay, with the worst values within an hour of ICU admission.
  - name: lods
    description: One row per stay, with its Logistic Organ Dysfunction System score (Le Gall 1996).
  - name: oasis
    description: >
      One row per stay, with its Oxford Acute Severity of Illness Score (Johnson 2013) and the points behind it.
  - name: retrospective_sofa
    description: One row per stay and hour, with SOFA by when things happened. The row with no hour is the first day's.
  - name: saps3
    description: One row per stay, with its SAPS 3 admission score (Moreno 2005) and the points behind it.
  - name: sapsii
    description: One row per stay, with its SAPS II (Le Gall 1993) and the points behind it.
  - name: sofa
    description: >
      One row per clock, stay and hour, with SOFA (Vincent 1996) and its components. The row with no hour is the first
      day's.
  - name: sofa_inputs
    description: >
      One row per clock, stay and hour, with the worst values of the 24 hours up to it. The row with no hour is the
      first day's.
  - name: stay_codes
    description: One row per stay and diagnosis code, procedure code or item of past history of its encounter.
  - name: stay_conditions
    description: One row per stay and chronic condition, by the codes of Quan 2005 or by the stated history.
  - name: sofa2
    description: One row per stay or admission and hour, with SOFA-2, for the first day and the hours that a suspicion can reach.

models:
  - name: fhir__attributes
    description: One row per diagnosis, coded procedure or fact about an admission, from FHIR, as the input contract has it.
  - name: fhir__encounters
    description: One row per hospital encounter, from FHIR, as the input contract has it.
  - name: fhir__intervals
    description: One row per order, dose, infusion or procedure, from FHIR, as the input contract has it.
  - name: fhir__locations
    description: One row per period in one unit, from FHIR, as the input contract has it.
  - name: fhir__microbiology
    description: One row per culture, organism or susceptibility, from FHIR, as the input contract has it.
  - name: fhir__observations
    description: One row per Observation or component that is no culture's, as the input contract has it.
  - name: fhir__other_rows
    description: One row per type of resource and reason why some yield no fact, as the input contract has it.
  - name: fhir__outcomes
    description: One row per encounter and its outcome, from FHIR, as the input contract has it.
  - name: fhir__stays
    description: One row per ICU stay that is an Encounter of its own, as the input contract has it.
  - name: fhir_codes
    description: One row per source and list of codings in use, with the one code that stands for it.
  - name: fhir_places
    description: One row per location or past class that an Encounter lists, with its unit, setting and bed.
  - name: fhir_replaced
    description: One row per resource that was deleted, repeated or replaced by a later version.
  - name: fhir_tags
    description: One row per set of statuses, categories and other coded elements in use, with what it means.
  - name: fhir_visits
    description: One row per Encounter, with its patient and the admission that it is or belongs to.

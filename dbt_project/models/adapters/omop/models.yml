models:
  - name: omop__attributes
    description: One row per diagnosis, coded procedure or fact about an admission, from OMOP, as the input contract has it.
  - name: omop__encounters
    description: One row per hospital encounter, from OMOP, as the input contract has it.
  - name: omop__intervals
    description: One row per drug exposure, procedure or device, from OMOP, as the input contract has it.
  - name: omop__locations
    description: One row per period in one unit, from OMOP, as the input contract has it.
  - name: omop__microbiology
    description: One row per culture or susceptibility, from OMOP, as the input contract has it.
  - name: omop__observations
    description: One row per measurement or observation that is no culture's, as the input contract has it.
  - name: omop__other_rows
    description: One row per table and reason why some of its rows yield no fact, as the input contract has it.
  - name: omop__outcomes
    description: One row per encounter and its outcome, from OMOP, as the input contract has it.
  - name: omop_codes
    description: One row per source, table, concept id and source value in use, with the code that stands for it.
  - name: omop_concepts
    description: One row per source and concept in use that its vocabulary names, if it has one.
  - name: omop_dated_sources
    description: One row per source whose visit details have dates and no times.
  - name: omop_places
    description: One row per visit detail, with its unit and setting.
  - name: omop_visits
    description: One row per visit, with the admission that it is or belongs to.

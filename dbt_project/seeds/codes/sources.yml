seeds:
  - name: codes_mimic4
    description: The item ids that MIMIC-IV added to those in codes_mimic.
    config:
      column_types: {code: string, unit: string, value: double}

  - name: codes_eicu
    description: >
      eICU's labels, each behind the name of its table, and its HICL drug codes. A laboratory test
      with no unit here is read as the laboratory sent it, because eICU's own conversion of it is unreliable.
    config:
      column_types: {code: string, unit: string, value: double}

  - name: fhir_terms
    description: >
      `like` patterns over FHIR's lower-case systems and codes, and over a resource's tags, which are its coded
      elements as `element=code`. The lowest `priority` wins. They are model-labelled.
    config:
      column_types: {meaning: string}

  - name: omop_terms
    description: >
      What OMOP's concept ids mean in the columns that hold no measurement or drug, such as units, routes and kinds of
      visit. They are model-labelled.
    config:
      column_types: {concept_id: bigint, meaning: string, label: string}

  - name: eicu_terms
    description: >
      `like` patterns over eICU's lower-case paths and free-text labels. The lowest `priority` wins,
      except that every match of `history` counts.

  - name: challenge2019_calcium
    description: >
      The ranges of the Challenge's Calcium column, from `low` up to `high`, that are not total calcium.
      Each ends at the trough between two peaks of that hospital's values.
    config:
      column_types: {low: double, high: double}

  - name: clif_codes
    description: >
      The concept of each of CLIF 2.1's categories, with the unit that CLIF prescribes. Where several categories
      share a concept, an export writes the one that `is_exported`.

  - name: standard_codes
    description: >
      The LOINC, MDC, RxNorm and ATC codes of each concept, model-labelled, which hold in every source. docs/vocabulary.md
      gives their sources and licences.
    config:
      column_types: {code: string, omop_id: string, concept: string, usual_unit: string, factor: double, value: double, label: string}
    columns:
      - name: omop_id
        description: The code's concept id in OMOP, which makes `OMOP/<id>` a code as well.
      - name: usual_unit
        description: The unit of a row that gives none, where the code shows that it is not the concept's own.
      - name: factor
        description: Turns what the code measures into what the concept does, such as urea into urea nitrogen.
      - name: label
        description: LOINC's long common name, or a drug's ingredient.

  - name: second_concepts
    description: >
      One more concept that a mapped code gives. With no `source`, `code` is a concept, and the row holds for all its codes.
      A flag with no `value` is read from the terms of `text_values` alone. A value that cannot be read is left out.
    config:
      column_types: {source: string, code: string, unit: string, value: double}

  - name: meds_terms
    description: >
      `like` patterns over lower-case MEDS codes. The field `code` tells what kind of event a code is, and any other
      is an observation. The field `discharge` tells where the patient went. The lowest `priority` wins.

  - name: code_systems
    description: >
      The databases that keep their item ids when they are published in another format. `<code_system>/<item>` is then
      a code in every source, and means what the item does in the source `codes_of`.

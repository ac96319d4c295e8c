models:
  - name: row_accounting
    description: >
      One row per source, raw table, status and reason: what became of every raw row.
    columns:
      - &source {name: source, description: "{{ doc('source') }}", config: {meta: {unit: category}}}
      - &origin {name: origin, description: "The raw table.", config: {meta: {unit: category}}}
      - {name: status, description: "`kept`, `repaired`, `rejected` or `unmapped`.", config: {meta: {unit: category}}}
      - &reason {name: reason, description: "Why.", config: {meta: {unit: text}}}
      - &raw_rows {name: raw_rows, description: "Rows of the raw table. One that holds several facts is counted by its first.", config: {meta: {unit: rows}}}
      - &facts {name: facts, description: "All the facts that those rows hold.", config: {meta: {unit: count}}}

  - name: rejected_values
    description: >
      One row per value that was rejected or repaired, with the raw row that it came from.
    columns:
      - *source
      - *origin
      - {name: row_id, description: "The raw table's own id of the row.", config: {meta: {unit: id}}}
      - &concept {name: concept, description: "A row of the `concepts` seed.", config: {meta: {unit: category}}}
      - &code {name: code, description: "The source's own code, or a drug's name.", config: {meta: {unit: category}}}
      - {name: status, description: "`repaired` or `rejected`.", config: {meta: {unit: category}}}
      - *reason
      - {name: raw_value, description: "The value as the source has it.", config: {meta: {unit: see raw_unit}}}
      - {name: raw_unit, description: "The unit as the source has it.", config: {meta: {unit: category}}}
      - {name: encounter_key, description: "Joins `core.encounters`. It changes between builds.", config: {meta: {unit: id}}}

  - name: unmapped_codes
    description: >
      One row per source, raw table and code that no seed turns into a concept.
    columns: [*source, *origin, *code, *reason, *raw_rows, *facts]

  - name: coverage
    description: >
      One row per source, hospital and concept: how many stays have it, from 6 hours before admission on.
    columns:
      - *source
      - {name: site, description: "{{ doc('site') }}", config: {meta: {unit: category}}}
      - *concept
      - {name: feed, description: "The kind of record that the concept belongs to, if silence there can mean none.", config: {meta: {unit: category}}}
      - {name: feed_is_recorded, description: "The hospital records that feed.", config: {meta: {unit: flag}}}
      - {name: stays, description: "All the hospital's stays.", config: {meta: {unit: stays}}}
      - {name: stays_with_concept, description: "Those with at least one fact of the concept.", config: {meta: {unit: stays}}}
      - {name: share, description: "The second over the first.", config: {meta: {unit: share}}}
      - {name: facts, description: "Facts of the concept in those stays.", config: {meta: {unit: count}}}

  - name: unrecognised_drugs
    description: >
      One row per source and intravenous drug that no seed knows to be an antibiotic or not.
    columns:
      - *source
      - {name: name, description: "The drug's name as the source has it, or else its code.", config: {meta: {unit: text}}}
      - *raw_rows
      - {name: encounters, description: "Encounters that have such a row.", config: {meta: {unit: count}}}
      - {name: stays_with_unknown_label, description: "Stays whose sepsis label, by any definition, is NULL because of it.", config: {meta: {unit: stays}}}

  - name: lost_values
    description: >
      One row per source and concept: how many of its values could not be read.
    columns:
      - *source
      - *concept
      - {name: facts, description: "Its values, read or not.", config: {meta: {unit: count}}}
      - {name: lost_facts, description: "Those with no time, an unknown unit, unknown text or an implausible value.", config: {meta: {unit: count}}}
      - {name: main_reason, description: "The commonest of those causes.", config: {meta: {unit: text}}}

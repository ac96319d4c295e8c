format_version: 1
source: fhir
adapter: fhir
description: FHIR R4 resources, as a bulk export's NDJSON files or as Bundles, gzipped or not.

# A server need not hold every type of resource, so a site has a feed only if its rows show it.
feeds:
  cultures: {by_site: true}
  medications: {by_site: true}
  infusions: {by_site: true}
  fluids: {by_site: true}
  ventilation: {by_site: true}
  renal_replacement: {by_site: true}
  diagnoses: {by_site: true}

# ingest/fhir.sql fills this table, with a row for each `part` of a resource, such as a component.
# A minute is on the clock that it was written in, which is its `offset` ahead of UTC. A list has an item on each line.
tables:
  resources:
    columns:
      source: {type: text, from: source}
      time_zone: {type: text, from: time_zone}
      resource_type: text
      row_id: integer
      part: integer
      id: text
      aliases: text
      updated: integer
      tags: text
      patient: text
      encounter: text
      parent: text
      members: text
      target: text
      codes: text
      name: text
      start_minute: integer
      start_offset: integer
      precision_minutes: integer
      end_minute: integer
      end_offset: integer
      end_precision_minutes: integer
      known_minute: integer
      known_offset: integer
      has_unreadable_time: boolean
      value: number
      unit: text
      value_text: text
      rate: number
      rate_unit: text
      route: text

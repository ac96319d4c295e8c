seeds:
  - name: concepts
    description: >
      Everything that the store knows by name. A value outside `low` to `high` is repaired or rejected.
    config:
      column_types: {low: double, high: double, lag_minutes: integer, carry_hours: integer}
    columns:
      - name: family
        description: Concepts that are pivoted together. The family `vitals` is also what the `vitals_*` features count.
      - name: kind
        description: "`measurement`, `amount` (summed), `state` (a dose or an on/off) or `event`."
      - name: lag_minutes
        description: How long a fact with no recorded entry time takes to become known. Blank is never.
      - name: carry_hours
        description: How long `_last` keeps a value.
      - name: feed
        description: Where a source records this feed, no fact means zero. Elsewhere it means unknown.
      - name: in_scores
        description: Also aggregated by the hour in which it happened, for labels.
      - name: lookback_hours
        description: How long before ICU admission the first day starts for this concept.
      - name: window_level
        description: >
          It gets the statistics of `feature_statistics` up to this level: 0 none; 1 when and how often
          it was measured, or an amount's totals; 2 also the day's and the stay's extremes; 3 all.
          A concept of level -1 is on request: it has no column in any mart, and changes no other concept's features.

  - name: units
    description: >
      Other units of a concept, in lower case without blanks: value * factor + shift, then multiplied
      or divided by the weight where `by_weight` says so. Fluid rates convert to mL/h.
    config:
      column_types: {factor: double, shift: double, by_weight: string}

  - name: unit_spellings
    description: >
      Other ways to write a unit, for every concept that has it, such as UCUM's and `mdc/<code>`.

  - name: repairs
    description: Implausible ranges that have one plain cause, and how to undo it.
    config:
      column_types: {low: double, high: double, factor: double, shift: double}

  - name: text_values
    description: >
      Charted terms, in lower case, and the number that each stands for. A term with no number tells nothing,
      and its row is rejected. The terms of `rate` are those of any infusion's rate.
    config:
      column_types: {value: double}

  - name: drug_names
    description: >
      `like` patterns over lower-case drug names, model-labelled. Each is tried on the name as written and on its
      words with a blank around each, so `% epi %` is a whole word. The lowest `priority` wins. A pattern with no
      concept marks a drug that is none of ours, and `unrecognised` keeps an unknown drug from passing for its carrier.
      From priority 7 on come salts and carriers, which an unknown drug's name may hold too. See `plain_words`.
      From 20 on come the concepts on request, which take only a name that no earlier pattern gives a concept or rules out.

  - name: plain_words
    description: >
      The words of five letters or more that may stand in the name of a salt or a carrier, model-labelled. A name with
      any other, such as "Lefamulin acetate", may be that of a drug that we do not know.

  - name: ingredients
    description: >
      Patterns like those of `drug_names`, model-labelled, that give a drug of a known concept its ingredient and class
      in `treatments`. They are tried on its name, or on its code's label. The lowest `priority` wins. A concept with the
      pattern `%` is wholly in `treatments`, and not in `measurements`.

  - name: dose_units
    description: >
      The units of an antibiotic's or a steroid's dose, in lower case without blanks: the dose times `factor` is in `unit`.
      Any other, such as `dose` or `ea`, leaves the dose unknown.
    config:
      column_types: {factor: double}

  - name: drug_qualifiers
    description: Patterns like those of `drug_names`, for what a name says beside its drug. Every match counts.

  - name: culture_terms
    description: >
      `like` patterns over lower-case specimens and organisms, model-labelled. The lowest `priority` wins.
      Any other specimen is a `culture`, and any other organism is growth.

  - name: infection_terms
    description: >
      `like` patterns over lower-case specimens, organisms, susceptibilities and diagnosis codes, model-labelled.
      The lowest `priority` wins. They serve `cultures` and `sepsis_microbiology`, and no feature or label.

  - name: antibiotic_rules
    description: >
      Whether a drug that was not itself tested acts on an organism, model-labelled. `organism` is a regular expression
      over its group and name, and `ingredient` one over the drug. A rule with `tested` needs that drug's
      `interpretation`. The lowest `priority` wins, and a blank `is_active` is unknown.
    config:
      column_types: {is_active: boolean}

  - name: monitor_steps
    description: How far an unverified reading may lie from the one before it and count without a second one.
    config:
      column_types: {step: double}

  - name: care_units
    description: Units' names in lower case, model-labelled. A mixed unit is not surgical; an unlisted one is unknown.

  - name: routes
    description: >
      Routes in lower case. A `local` drug is no treatment; an unlisted route is systemic. `manner` tells a dose
      given `at_once` from one that is `running`, where the route shows it. `label` is its name in `treatments`.

  - name: sepsis_definitions
    description: One row per definition in `label_sepsis`. docs/definitions.md explains the columns.
    config:
      column_types:
        antibiotic_hours: integer
        hours_culture_to_antibiotic: integer
        hours_antibiotic_to_culture: integer
        antibiotic_hours_before_stay: integer
        suspicion_hours_from_admission: integer

  - name: sepsis_codes
    description: The diagnosis code prefixes, without dots, of each definition whose method is `codes`.
    config:
      column_types: {prefix: string}

  - name: feature_statistics
    description: The statistics that each kind of concept gets.

  - name: named_features
    description: Features that are no statistic of a concept.
    config:
      column_types: {low: double, high: double}
    columns:
      - name: inputs
        description: >
          What its `definition_hash` covers beyond its mart's SQL: concepts, `family:NAME`, `laboratory`,
          a name in a model's `only_for`, or `none`. Blank is everything.

  - name: codes_mimic
    description: MIMIC item ids. A blank concept leaves an item out on purpose; `specimen` is a mark for the adapters.
    config:
      column_types: {code: string, unit: string, value: double}

  - name: mimic_terms
    description: What MIMIC's fixed terms mean in the input contract. A word of `elsewhere` in an item's label makes it a total.

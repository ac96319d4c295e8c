# A concept that loses many of its values has a unit, a decimal mark or a coding that we do not know.
format_version: 1
query: |
  select
      source, concept, facts, lost_facts, main_reason,
      lost_facts / facts as lost_share,
      if(lost_facts < 3 and lost_facts < facts, 0, lost_share) as telling_share
  from quality.lost_values
  order by source, concept
expectations:
  - type: expect_column_values_to_be_between
    kwargs: {column: telling_share, max_value: 0.2}
    description: Most values of each concept can be read
    message: "{concept} lost {lost_facts:,} of its {facts:,} values ({lost_share:.0%}): {main_reason}."

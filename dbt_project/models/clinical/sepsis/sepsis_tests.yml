# Each edge of the Sepsis-3 windows, at the limit and a minute past it. The definitions are the real seed.
unit_tests:
  - name: antibiotic_and_culture_windows
    model: suspected_infections
    given:
      - input: "ref('sepsismart', 'all_sepsis_definitions')"
        format: sql
        rows: select * from seeds.bundled_sepsis_definitions
      - input: "ref('sepsismart', 'sepsis_timelines')"
        format: sql
        rows: select range as timeline_key, 0 as arrival_minute, 10000 as end_minute from range(1, 30)
      - input: "ref('sepsismart', 'antibiotic_starts')"
        format: csv
        rows: |
          timeline_key,definition,start_minute,latest_minute,confirmed_minute,precision_minutes
          1,sepsis3,5000,5000,5000,1
          2,sepsis3,5000,5000,5000,1
          3,sepsis3,5000,5000,5000,1
          4,sepsis3,5000,5000,5000,1
          5,sepsis3,-1440,-1440,-1440,1
          6,sepsis3,-1441,-1441,-1441,1
          7,sepsis3,10000,10000,10000,1
          8,sepsis3,10001,10001,10001,1
          9,sepsis3,1000,2439,2439,1440
          10,sepsis3,1000,2439,2439,1440
          11,sepsis3,1000,2439,2439,1440
          12,sepsis3_first_day,1440,1440,1440,1
          13,sepsis3_first_day,1441,1441,1441,1
          14,sepsis3_first_day,0,0,0,1
          15,sepsis3_first_day,0,0,0,1
          16,sepsis3_challenge,100,100,4420,1
          17,sepsis3_challenge,100,100,4420,1
          18,sepsis3_antibiotics,100,100,4420,1
      - input: "ref('sepsismart', 'culture_draws')"
        rows:
          - {timeline_key: 1, event_minute: 680, latest_minute: 680, precision_minutes: 1}  # 72 h before
          - {timeline_key: 2, event_minute: 679, latest_minute: 679, precision_minutes: 1}
          - {timeline_key: 3, event_minute: 6440, latest_minute: 6440, precision_minutes: 1}  # 24 h after
          - {timeline_key: 4, event_minute: 6441, latest_minute: 6441, precision_minutes: 1}
          - {timeline_key: 5, event_minute: -1400, latest_minute: -1400, precision_minutes: 1}  # a day before the stay
          - {timeline_key: 6, event_minute: -1400, latest_minute: -1400, precision_minutes: 1}
          - {timeline_key: 7, event_minute: 9000, latest_minute: 9000, precision_minutes: 1}  # as the stay ends
          - {timeline_key: 8, event_minute: 9000, latest_minute: 9000, precision_minutes: 1}
          - {timeline_key: 9, event_minute: 1900, latest_minute: 1900, precision_minutes: 1}  # on the order's day
          - {timeline_key: 10, event_minute: 3879, latest_minute: 3879, precision_minutes: 1}  # the next day's end
          - {timeline_key: 11, event_minute: 3880, latest_minute: 3880, precision_minutes: 1}
          - {timeline_key: 12, event_minute: 1500, latest_minute: 1500, precision_minutes: 1}
          - {timeline_key: 13, event_minute: 1500, latest_minute: 1500, precision_minutes: 1}
          - {timeline_key: 14, event_minute: -1440, latest_minute: -1440, precision_minutes: 1}
          - {timeline_key: 15, event_minute: -1441, latest_minute: -1441, precision_minutes: 1}
          - {timeline_key: 16, event_minute: 50, latest_minute: 50, precision_minutes: 1, is_blood: true}
          - {timeline_key: 17, event_minute: 50, latest_minute: 50, precision_minutes: 1, is_blood: false}
    expect:
      format: csv
      rows: |
        timeline_key,suspicion_minute,confirmed_minute,precision_minutes
        1,680,5000,1
        3,5000,6440,1
        5,-1440,-1400,1
        7,9000,10000,1
        9,1900,2439,1440
        10,1000,3879,1440
        12,1440,1500,1
        14,-1440,0,1
        16,50,4420,1
        18,100,4420,1

  - name: repeat_cultures
    model: suspected_infections
    given:
      - input: "ref('sepsismart', 'all_sepsis_definitions')"
        format: csv
        rows: |
          definition,culture,pairs_with,hours_culture_to_antibiotic,hours_antibiotic_to_culture
          once,any,first,72,24
          always,any,every,72,24
      - input: "ref('sepsismart', 'sepsis_timelines')"
        rows:
          - {timeline_key: 1, arrival_minute: 0}
      - input: "ref('sepsismart', 'antibiotic_starts')"
        rows:
          - {timeline_key: 1, definition: once, start_minute: 5000, latest_minute: 5000}
          - {timeline_key: 1, definition: always, start_minute: 5000, latest_minute: 5000}
      - input: "ref('sepsismart', 'culture_draws')"
        rows:
          - {timeline_key: 1, event_minute: 1000, latest_minute: 1000}
          - {timeline_key: 1, event_minute: 4900, latest_minute: 4900}
    expect:
      rows:
        - {definition: once, suspicion_minute: 1000}
        - {definition: always, suspicion_minute: 1000}
        - {definition: always, suspicion_minute: 4900}

  - name: organ_failure_windows
    model: judged_suspicions
    given:
      - input: "ref('sepsismart', 'all_sepsis_definitions')"
        format: sql
        rows: select * from seeds.bundled_sepsis_definitions
      - input: "ref('sepsismart', 'sofa2')"
        rows: []
      - input: "ref('sepsismart', 'admission_sofa')"
        rows: []
      - input: "ref('sepsismart', 'suspected_infections')"
        rows:
          - {timeline_key: 1, definition: sepsis3, suspicion_minute: 6000}  # hour 52 is 48 h before
          - {timeline_key: 1, definition: sepsis3, suspicion_minute: 6001}
          - {timeline_key: 1, definition: sepsis3, suspicion_minute: 1680}  # hour 52 is 24 h after
          - {timeline_key: 1, definition: sepsis3, suspicion_minute: 1679}
          - {timeline_key: 1, definition: sepsis3_rise, suspicion_minute: 5940}  # the window holds hours 51 and 52
          - {timeline_key: 1, definition: sepsis3_rise, suspicion_minute: 5941}
          - {timeline_key: 1, definition: sepsis3_challenge, suspicion_minute: 4560}  # 24 h before
          - {timeline_key: 1, definition: sepsis3_challenge, suspicion_minute: 4561}
          - {timeline_key: 1, definition: sepsis3_challenge, suspicion_minute: 2400}  # 12 h after
          - {timeline_key: 1, definition: sepsis3_challenge, suspicion_minute: 2399}
          - {timeline_key: 1, definition: sepsis3_first_day, suspicion_minute: 0}
          - {timeline_key: 2, definition: sepsis3, suspicion_minute: 3000}  # high all along, and up by only 1
          - {timeline_key: 2, definition: sepsis3_rise, suspicion_minute: 3000}
          - {timeline_key: 2, definition: sepsis3_first_day, suspicion_minute: 0}
          - {timeline_key: 3, definition: sepsis3, suspicion_minute: 3000}  # never above 1
          - {timeline_key: 4, definition: sepsis3_challenge, suspicion_minute: 3000}  # up by 2 in 24 h
          - {timeline_key: 5, definition: sepsis3_challenge, suspicion_minute: 3000}  # up by 2 in 25 h
      - input: "ref('sepsismart', 'sofa')"
        format: csv
        rows: |
          clock,stay_key,hour,sofa,carried_sofa
          event,1,,1,1
          event,1,51,0,0
          event,1,52,2,2
          event,2,,2,2
          event,2,51,5,5
          event,2,52,6,6
          event,3,52,1,1
          known,3,52,9,9
          event,4,28,1,1
          event,4,52,3,3
          event,5,27,1,1
          event,5,52,3,3
    expect:
      format: csv
      rows: |
        timeline_key,definition,suspicion_minute,organ_failure_minute,onset_minute
        1,sepsis3,6000,3120,6000
        1,sepsis3,6001,,
        1,sepsis3,1680,3120,3120
        1,sepsis3,1679,,
        1,sepsis3_rise,5940,3120,3120
        1,sepsis3_rise,5941,,
        1,sepsis3_challenge,4560,3120,3120
        1,sepsis3_challenge,4561,,
        1,sepsis3_challenge,2400,3120,2400
        1,sepsis3_challenge,2399,,
        1,sepsis3_first_day,0,,
        2,sepsis3,3000,3060,3060
        2,sepsis3_rise,3000,,
        2,sepsis3_first_day,0,1440,
        3,sepsis3,3000,,
        4,sepsis3_challenge,3000,3120,3000
        5,sepsis3_challenge,3000,,

  - name: antibiotic_courses
    model: antibiotic_starts
    given:
      - input: "ref('sepsismart', 'all_sepsis_definitions')"
        rows:
          - {definition: course, method: clinical, antibiotic_route: intravenous, antibiotic_hours: 72}
      - input: "ref('sepsismart', 'sepsis_timelines')"
        rows:
          - {timeline_key: 5, death_minute: 2000}
          - {timeline_key: 6, death_minute: 9000}
      - input: "ref('sepsismart', 'antibiotics')"
        # Stays 1 and 2: 72 h, and a minute less. 3 and 4: a gap of 24 h, and a minute more.
        # 5 and 6: death on treatment, and long after. 7: by mouth.
        format: csv
        rows: |
          timeline_key,start_minute,latest_minute,end_minute,is_intravenous,marks_start
          1,0,0,4320,true,true
          2,0,0,4319,true,true
          3,0,0,1000,true,true
          3,2440,2440,5000,true,true
          4,0,0,1000,true,true
          4,2441,2441,5000,true,true
          5,0,0,1900,true,true
          6,0,0,1900,true,true
          7,0,0,9000,false,true
    expect:
      rows:
        - {timeline_key: 1, start_minute: 0, confirmed_minute: 4320}
        - {timeline_key: 3, start_minute: 0, confirmed_minute: 4320}
        - {timeline_key: 5, start_minute: 0, confirmed_minute: 1900}

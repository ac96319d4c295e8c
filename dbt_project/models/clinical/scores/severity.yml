unit_tests:
  - name: sapsii_follows_the_published_table
    description: >
      Stay 1 is at the worst of every item, which makes the published maximum of 163. Stay 2 is just inside
      each normal band, and 3 and 4 are on the edges of the next ones. Stay 5 has no admission type.
    model: sapsii
    given:
      - input: "ref('sepsismart', 'admission_context')"
        format: csv
        rows: |
          stay_key,age_years,admission_type
          1,80,unscheduled_surgery
          2,39,scheduled_surgery
          3,40,medical
          4,75,medical
          5,50,
      - input: "ref('sepsismart', 'stay_conditions')"
        format: csv
        rows: |
          stay_key,condition
          1,aids
          1,metastatic_cancer
          2,obesity
          3,metastatic_cancer
          4,hematologic_malignancy
      - input: "ref('sepsismart', 'first_day_values')"
        format: csv
        rows: |
          clock,stay_key,heart_rate_min,heart_rate_max,sbp_min,sbp_max,temperature_max,pf_ratio_ventilated_min,daily_urine,bun_max,wbc_min,wbc_max,potassium_min,potassium_max,sodium_min,sodium_max,bicarbonate_min,bilirubin_max,gcs_min
          event,1,39,170,69,210,39,99,499,84,0.9,25,2.9,4,124,150,14.9,6,5
          event,2,70,119,100,199,38.9,,1000,27.9,1,19.9,3,4.9,125,144,20,3.9,14
          known,2,39,170,69,210,39,99,499,84,0.9,25,2.9,4,124,150,14.9,6,5
          event,3,69,119,100,200,,200,999,28,5,20,4,5,130,145,15,4,13
          event,4,40,160,70,120,,100,,,,,,,,,,,6
          event,5,80,90,120,130,,,,,,,,,,,,,15
    expect:
      rows:
        - {stay_key: 1, sapsii: 163}
        - {stay_key: 2, sapsii: 0}
        - {stay_key: 3, sapsii: 61} # 7+6+9 + 2+2+6+4+6+3+3+1+3+4+5
        - {stay_key: 4, sapsii: 66} # 16+6+10 + 7+5+9+13
        - {stay_key: 5, sapsii: null}

  - name: oasis_follows_the_published_table
    description: Stay 1 is at the worst of every item, 2 is inside each band of no points, 3 and 4 are on edges.
    model: oasis
    given:
      - input: "ref('sepsismart', 'admission_context')"
        format: csv
        rows: |
          stay_key,age_years,admission_type,minutes_before_icu
          1,78,medical,10
          2,23,scheduled_surgery,1440
          3,90,unscheduled_surgery,1441
          4,54,medical,296
      - input: "ref('sepsismart', 'first_day_values')"
        format: csv
        rows: |
          clock,stay_key,gcs_min,heart_rate_min,heart_rate_max,map_min,map_max,resp_rate_min,resp_rate_max,temperature_min,temperature_max,daily_urine,ventilation_max
          event,1,7,30,126,20,150,5,45,33,39.9,670,1
          event,2,15,33,88,61.33,143.44,13,22,36.4,36.88,2544,0
          event,3,14,33,89,51,100,12,22,35.94,36.5,1427,
          event,4,8,32,125,51,144,6,31,33.22,37,6897,
    expect:
      rows:
        - {stay_key: 1, oasis: 75} # 9+6+5 + 10+6+4+10+6+10+9
        - {stay_key: 2, oasis: 0}
        - {stay_key: 3, oasis: 25} # 7+6+2 + 3+1+2+1+2+1
        - {stay_key: 4, oasis: 44} # 6+6+3 + 4+4+3+6+4+8

  - name: saps3_follows_the_published_table
    description: Stay 1 has only the offset, 2 is at the worst of each measurement, 3 and 4 are on edges.
    model: saps3
    given:
      - input: "ref('sepsismart', 'admission_context')"
        format: csv
        rows: |
          stay_key,age_years,admission_type,minutes_before_icu,admitted_from
          1,39,scheduled_surgery,20159,operating_room
          2,80,unscheduled_surgery,40320,ward
          3,60,medical,20160,emergency_room
          4,75,medical,0,other_icu
      - input: "ref('sepsismart', 'stay_conditions')"
        rows: [{stay_key: 3, condition: cirrhosis}, {stay_key: 3, condition: metastatic_cancer}]
      - input: "ref('sepsismart', 'core_attributes')"
        format: csv
        rows: |
          stay_key,name,value_text
          3,admission_reason,septic_shock
          3,admission_infection,respiratory
          4,admission_reason,rhythm_disturbance
          4,admission_reason,seizures
      - input: "ref('sepsismart', 'saps3_points')"
      - input: "ref('sepsismart', 'admission_values')"
        format: csv
        rows: |
          stay_key,gcs_min,ph_min,platelets_min,sbp_min,pao2_min,pf_ratio_min,bilirubin_max,temperature_max,creatinine_max,heart_rate_max,wbc_max,ventilation_max,had_vasopressor
          1,13,7.26,100,120,60,,1.9,35,1.1,119,14.9,0,false
          2,4,7.25,19,39,50,99,6,34.9,3.5,160,15,1,true
          3,12,,99,119,59,,2,,1.2,120,,,
          4,6,,49,69,59,100,,,2,,,1,
    expect:
      rows:
        - {stay_key: 1, saps3: 16}
        - {stay_key: 2, saps3: 143} # 16 + 18+9+7+8+3 + 15+3+13+11+11+5+7+8+7+2
        - {stay_key: 3, saps3: 99} # 16 + 9+8+6+5+8+11+5+5 + 2+5+3+5+4+2+5
        - {stay_key: 4, saps3: 79} # 16 + 15+8+7-4 + 7+8+8+7+7

  - name: admission_values_are_those_within_an_hour
    model: admission_values
    given:
      - input: "ref('sepsismart', 'facts')"
        format: sql
        rows: |
          select given.*, cast(null as string) as only_clock
          from (
              values
              (1, 'sbp', -61, 50), (1, 'sbp', -60, 95), (1, 'sbp', 61, 60), (1, 'vasopressor', -120, 1),
              (2, 'sbp', 60, 110), (2, 'vasopressor', 5, 1)
          ) as given (stay_key, concept, event_minute, value)
    expect:
      rows:
        - {stay_key: 1, sbp_min: 95, had_vasopressor: true}
        - {stay_key: 2, sbp_min: 110, had_vasopressor: false}

  - name: surgery_after_the_first_day_leaves_an_admission_medical
    model: admission_context
    given:
      - input: "ref('sepsismart', 'core_stays')"
        format: csv
        rows: |
          stay_key,encounter_key,start_minute,is_timed
          1,1,100,true
          2,1,5000,true
          3,2,0,true
          4,3,0,true
      - input: "ref('sepsismart', 'core_encounters')"
        rows: [{encounter_key: 1, admit_minute: 0}, {encounter_key: 2}, {encounter_key: 3}]
      - input: "ref('sepsismart', 'core_attributes')"
        format: csv
        rows: |
          encounter_key,name,value_text,known_minute
          1,admitted_from,emergency_room,0
          1,admission_service,medical,0
          1,admission_service,surgical,4000
          2,admission_service,surgical,0
          2,admission_urgency,elective,0
    expect:
      rows:
        - {stay_key: 1, admission_type: medical, admitted_from: emergency_room}
        - {stay_key: 2, admission_type: unscheduled_surgery, admitted_from: ward}
        - {stay_key: 3, admission_type: scheduled_surgery, admitted_from: operating_room}
        - {stay_key: 4, admission_type: null, admitted_from: null}

  - name: angus_needs_infection_with_organ_failure_or_an_explicit_code
    model: angus
    given:
      - input: "ref('sepsismart', 'angus_codes')"
      - input: "ref('sepsismart', 'stay_codes')"
        format: csv
        rows: |
          stay_key,code_system,code
          1,icd9,486
          1,icd9,5849
          2,icd9,486
          2,icd9,9671
          3,icd9,5990
          3,icd9_procedure,9671
          4,icd9,5849
          5,icd10,R6520
          6,icd10,J189
          6,icd10,N179
    expect:
      rows:
        - {stay_key: 1, code: "486"}
        - {stay_key: 1, code: "5849"}
        - {stay_key: 3, code: "5990"}
        - {stay_key: 3, code: "9671"}
        - {stay_key: 5, code: R6520}
        - {stay_key: 6, code: J189}
        - {stay_key: 6, code: N179}

  - name: conditions_come_from_code_ranges_and_history
    model: stay_conditions
    given:
      - input: "ref('sepsismart', 'conditions')"
      - input: "ref('sepsismart', 'condition_codes')"
      - input: "ref('sepsismart', 'stay_codes')"
        format: csv
        rows: |
          stay_key,code_system,code,is_principal
          1,icd9,4280,true
          2,icd10,I5023,true
          2,icd10,I110,false
          3,history,renal_failure,false
          4,icd9,1730,false
          4,icd10,C4A9,false
    expect:
      rows:
        - {stay_key: 1, condition: congestive_heart_failure, is_principal_only: true}
        - {stay_key: 2, condition: congestive_heart_failure, is_principal_only: false}
        - {stay_key: 2, condition: hypertension, is_principal_only: false}
        - {stay_key: 3, condition: renal_failure, is_principal_only: false}
        - {stay_key: 3, condition: renal_disease, is_principal_only: false}
        - {stay_key: 4, condition: null, is_principal_only: false}

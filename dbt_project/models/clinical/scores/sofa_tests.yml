# Every threshold of Vincent 1996, at the limit and just past it.
unit_tests:
  - name: sofa_thresholds
    model: sofa
    given:
      - input: "ref('sepsismart', 'sofa_inputs')"
        rows:
          - {hour: 1, pf_ratio: 400}
          - {hour: 2, pf_ratio: 399.9}
          - {hour: 3, pf_ratio: 300}
          - {hour: 4, pf_ratio: 299.9}
          - {hour: 5, pf_ratio: 199.9}
          - {hour: 6, pf_ratio: 99.9}
          - {hour: 7, pf_ratio: 400, pf_ratio_ventilated: 400}
          - {hour: 8, pf_ratio: 250, pf_ratio_ventilated: 250}
          - {hour: 9, pf_ratio: 200, pf_ratio_ventilated: 200}
          - {hour: 10, pf_ratio: 199.9, pf_ratio_ventilated: 199.9}
          - {hour: 11, pf_ratio: 100, pf_ratio_ventilated: 100}
          - {hour: 12, pf_ratio: 99.9, pf_ratio_ventilated: 99.9}
          - {hour: 13, platelets: 150}
          - {hour: 14, platelets: 149}
          - {hour: 15, platelets: 100}
          - {hour: 16, platelets: 99}
          - {hour: 17, platelets: 50}
          - {hour: 18, platelets: 49}
          - {hour: 19, platelets: 20}
          - {hour: 20, platelets: 19}
          - {hour: 21, bilirubin: 1.19}
          - {hour: 22, bilirubin: 1.2}
          - {hour: 23, bilirubin: 1.99}
          - {hour: 24, bilirubin: 2}
          - {hour: 25, bilirubin: 5.99}
          - {hour: 26, bilirubin: 6}
          - {hour: 27, bilirubin: 11.99}
          - {hour: 28, bilirubin: 12}
          - {hour: 29, map: 70}
          - {hour: 30, map: 69.9}
          - {hour: 31, dopamine: 0, map: 80}
          - {hour: 32, dopamine: 0.0001, map: 80}
          - {hour: 33, dopamine: 5, map: 80}
          - {hour: 34, dopamine: 5.01, map: 80}
          - {hour: 35, dopamine: 15, map: 80}
          - {hour: 36, dopamine: 15.01, map: 80}
          - {hour: 37, dobutamine: 0.5}
          - {hour: 38, dobutamine: 30}
          - {hour: 39, norepinephrine: 0.0001}
          - {hour: 40, norepinephrine: 0.1}
          - {hour: 41, norepinephrine: 0.1001}
          - {hour: 42, epinephrine: 0.0001}
          - {hour: 43, epinephrine: 0.1}
          - {hour: 44, epinephrine: 0.1001}
          - {hour: 45, gcs: 15}
          - {hour: 46, gcs: 14}
          - {hour: 47, gcs: 13}
          - {hour: 48, gcs: 12}
          - {hour: 49, gcs: 10}
          - {hour: 50, gcs: 9}
          - {hour: 51, gcs: 6}
          - {hour: 52, gcs: 5}
          - {hour: 53, creatinine: 1.19}
          - {hour: 54, creatinine: 1.2}
          - {hour: 55, creatinine: 1.99}
          - {hour: 56, creatinine: 2}
          - {hour: 57, creatinine: 3.49}
          - {hour: 58, creatinine: 3.5}
          - {hour: 59, creatinine: 4.99}
          - {hour: 60, creatinine: 5}
          - {hour: 61, daily_urine: 500}
          - {hour: 62, daily_urine: 499}
          - {hour: 63, daily_urine: 200}
          - {hour: 64, daily_urine: 199}
          - {hour: 65}
          - {hour: 66, pf_ratio: 350, platelets: 90, bilirubin: 7, norepinephrine: 0.2, gcs: 14, creatinine: 2.5}
    expect:
      format: csv
      rows: |
        hour,sofa,respiration,coagulation,liver,cardiovascular,cns,renal
        1,0,0,,,,,
        2,1,1,,,,,
        3,1,1,,,,,
        4,2,2,,,,,
        5,2,2,,,,,
        6,2,2,,,,,
        7,0,0,,,,,
        8,2,2,,,,,
        9,2,2,,,,,
        10,3,3,,,,,
        11,3,3,,,,,
        12,4,4,,,,,
        13,0,,0,,,,
        14,1,,1,,,,
        15,1,,1,,,,
        16,2,,2,,,,
        17,2,,2,,,,
        18,3,,3,,,,
        19,3,,3,,,,
        20,4,,4,,,,
        21,0,,,0,,,
        22,1,,,1,,,
        23,1,,,1,,,
        24,2,,,2,,,
        25,2,,,2,,,
        26,3,,,3,,,
        27,3,,,3,,,
        28,4,,,4,,,
        29,0,,,,0,,
        30,1,,,,1,,
        31,0,,,,0,,
        32,2,,,,2,,
        33,2,,,,2,,
        34,3,,,,3,,
        35,3,,,,3,,
        36,4,,,,4,,
        37,2,,,,2,,
        38,2,,,,2,,
        39,3,,,,3,,
        40,3,,,,3,,
        41,4,,,,4,,
        42,3,,,,3,,
        43,3,,,,3,,
        44,4,,,,4,,
        45,0,,,,,0,
        46,1,,,,,1,
        47,1,,,,,1,
        48,2,,,,,2,
        49,2,,,,,2,
        50,3,,,,,3,
        51,3,,,,,3,
        52,4,,,,,4,
        53,0,,,,,,0
        54,1,,,,,,1
        55,1,,,,,,1
        56,2,,,,,,2
        57,2,,,,,,2
        58,3,,,,,,3
        59,3,,,,,,3
        60,4,,,,,,4
        61,0,,,,,,0
        62,3,,,,,,3
        63,3,,,,,,3
        64,4,,,,,,4
        65,0,,,,,,
        66,13,1,2,3,4,1,2

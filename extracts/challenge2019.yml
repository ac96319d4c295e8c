format_version: 1
source: challenge2019
adapter: challenge2019
description: The PhysioNet/Computing in Cardiology Challenge 2019 training sets, one .psv file a patient.

feeds: {}

tables:
  hours:
    pattern: "**/p*.psv"
    columns:
      record: {type: text, from: file_stem}
      row_id: {type: integer, from: row_number}
      hr: number
      o2sat: number
      temp: number
      sbp: number
      map: number
      dbp: number
      resp: number
      etco2: number
      baseexcess: number
      hco3: number
      fio2: number
      ph: number
      paco2: number
      sao2: number
      ast: number
      bun: number
      alkalinephos: number
      calcium: number
      chloride: number
      creatinine: number
      bilirubin_direct: number
      glucose: number
      lactate: number
      magnesium: number
      phosphate: number
      potassium: number
      bilirubin_total: number
      troponini: number
      hct: number
      hgb: number
      ptt: number
      wbc: number
      fibrinogen: number
      platelets: number
      age: number
      gender: number
      unit1: number
      unit2: number
      hospadmtime: number
      iculos: integer
      sepsislabel: {type: integer, optional: true}

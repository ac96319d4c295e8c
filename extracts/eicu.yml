format_version: 1
source: eicu
adapter: eicu
description: The eICU Collaborative Research Database 2.0, the demo or the full release.
ids: [uniquepid, patienthealthsystemstayid, patientunitstayid]

# Each hospital connected its own systems, so a table that is present may still lack a hospital.
feeds:
  cultures: {tables: [microlab], by_site: true}
  medications: {tables: [medication], by_site: true}
  infusions: {tables: [infusiondrug], by_site: true}
  fluids: {tables: [intakeoutput], by_site: true}
  ventilation: {tables: [respiratorycharting, respiratorycare, careplangeneral, treatment]}
  renal_replacement: {tables: [treatment, intakeoutput]}
  diagnoses: {tables: [diagnosis], by_site: true}

tables:
  patient:
    columns:
      patientunitstayid: text
      patienthealthsystemstayid: text
      uniquepid: text
      hospitalid: text
      gender: text
      age: text
      admissionheight: number
      admissionweight: number
      hospitaladmitoffset: integer
      hospitaldischargeoffset: integer
      hospitaldischargeyear: integer
      hospitaldischargestatus: text
      unittype: text
      unitstaytype: {type: text, optional: true}
      unitadmitsource: text
      unitdischargeoffset: integer
      unitdischargestatus: text
      unitdischargelocation: {type: text, optional: true}
      hospitaldischargelocation: {type: text, optional: true}
  hospital:
    optional: true
    columns: {hospitalid: text, numbedscategory: text, teachingstatus: text, region: text}
  lab:
    columns:
      labid: integer
      patientunitstayid: text
      labresultoffset: integer
      labresultrevisedoffset: integer
      labname: text
      labresult: number
      labresulttext: text
      labmeasurenamesystem: text
      labmeasurenameinterface: text
  vitalperiodic:
    file: vitalPeriodic
    optional: true
    columns:
      vitalperiodicid: integer
      patientunitstayid: text
      observationoffset: integer
      temperature: number
      sao2: number
      heartrate: number
      respiration: number
      cvp: number
      etco2: number
      systemicsystolic: number
      systemicdiastolic: number
      systemicmean: number
  vitalaperiodic:
    file: vitalAperiodic
    optional: true
    columns:
      vitalaperiodicid: integer
      patientunitstayid: text
      observationoffset: integer
      noninvasivesystolic: number
      noninvasivediastolic: number
      noninvasivemean: number
  nursecharting:
    file: nurseCharting
    optional: true
    columns:
      nursingchartid: integer
      patientunitstayid: text
      nursingchartoffset: integer
      nursingchartentryoffset: integer
      nursingchartcelltypevallabel: text
      nursingchartcelltypevalname: text
      nursingchartvalue: text
  respiratorycharting:
    file: respiratoryCharting
    optional: true
    columns:
      respchartid: integer
      patientunitstayid: text
      respchartoffset: integer
      respchartentryoffset: integer
      respchartvaluelabel: text
      respchartvalue: text
  respiratorycare:
    file: respiratoryCare
    optional: true
    columns: {respcareid: integer, patientunitstayid: text, respcarestatusoffset: integer, airwaytype: text}
  physicalexam:
    file: physicalExam
    optional: true
    columns:
      physicalexamid: integer
      patientunitstayid: text
      physicalexamoffset: integer
      physicalexampath: text
      physicalexamtext: text
  intakeoutput:
    file: intakeOutput
    optional: true
    columns:
      intakeoutputid: integer
      patientunitstayid: text
      intakeoutputoffset: integer
      intakeoutputentryoffset: integer
      cellpath: text
      celllabel: text
      cellvaluenumeric: number
  infusiondrug:
    file: infusionDrug
    optional: true
    columns:
      infusiondrugid: integer
      patientunitstayid: text
      infusionoffset: integer
      drugname: text
      drugrate: text
      infusionrate: text
      patientweight: text
  medication:
    optional: true
    columns:
      medicationid: integer
      patientunitstayid: text
      drugorderoffset: integer
      drugstartoffset: integer
      drugstopoffset: integer
      drugordercancelled: text
      drugname: text
      drughiclseqno: integer
      dosage: {type: text, optional: true}
      routeadmin: text
      prn: {type: text, optional: true}
      frequency: {type: text, optional: true}
      gtc: {type: integer, optional: true}
  microlab:
    file: microLab
    optional: true
    columns:
      microlabid: integer
      patientunitstayid: text
      culturetakenoffset: integer
      culturesite: text
      organism: text
      antibiotic: {type: text, optional: true}
      sensitivitylevel: {type: text, optional: true}
  treatment:
    optional: true
    columns:
      treatmentid: integer
      patientunitstayid: text
      treatmentoffset: integer
      treatmentstring: text
  careplangeneral:
    file: carePlanGeneral
    optional: true
    columns:
      cplgeneralid: integer
      patientunitstayid: text
      cplitemoffset: integer
      cplgroup: text
      cplitemvalue: text
  diagnosis:
    optional: true
    columns:
      diagnosisid: integer
      patientunitstayid: text
      diagnosisoffset: integer
      icd9code: text
      diagnosispriority: text
  admissiondx:
    file: admissionDx
    optional: true
    columns:
      admissiondxid: integer
      patientunitstayid: text
      admitdxenteredoffset: integer
      admitdxpath: text
  pasthistory:
    file: pastHistory
    optional: true
    columns:
      pasthistoryid: integer
      patientunitstayid: text
      pasthistoryoffset: integer
      pasthistoryenteredoffset: integer
      pasthistorypath: text
  apachepatientresult:
    file: apachePatientResult
    optional: true
    columns:
      apachepatientresultsid: integer
      patientunitstayid: text
      apacheversion: text
      acutephysiologyscore: number
      apachescore: number
      predictedicumortality: number
      predictedhospitalmortality: number

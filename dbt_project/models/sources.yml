# `sepsismart extract` writes each of these tables as a folder of Parquet files.
# Our models read them through macros/package.sql. `external_location` is for the models of a user's project.
sources:
  - name: mimic3
    description: MIMIC-III's tables, as `extracts/mimic3.yml` reads them.
    config: &extracts
      meta:
        external_location: "{{ var('extracts', 'warehouse.extracts/current') }}/{schema}/{name}/*.parquet"
    tables:
      - {name: admissions, description: "One row per hospital admission."}
      - {name: chartevents, description: "One row per value charted at the bedside."}
      - {name: diagnoses_icd, description: "One row per diagnosis code of an admission."}
      - {name: icustays, description: "One row per ICU stay."}
      - {name: inputevents_cv, description: "One row per charting of an input in CareVue."}
      - {name: inputevents_mv, description: "One row per period of an input in MetaVision."}
      - {name: labevents, description: "One row per laboratory result."}
      - {name: microbiologyevents, description: "One row per specimen, organism and antibiotic tested."}
      - {name: outputevents, description: "One row per measured output."}
      - {name: patients, description: "One row per patient."}
      - {name: prescriptions, description: "One row per drug prescribed."}
      - {name: procedureevents_mv, description: "One row per procedure in MetaVision."}
      - {name: procedures_icd, description: "One row per procedure code of an admission."}
      - {name: services, description: "One row per transfer to a clinical service."}
      - {name: transfers, description: "One row per period in one unit, and per discharge."}

  - name: mimic4
    description: MIMIC-IV's tables, as `extracts/mimic4.yml` reads them.
    config: *extracts
    tables:
      - {name: admissions, description: "One row per hospital admission."}
      - {name: chartevents, description: "One row per value charted at the bedside."}
      - {name: d_labitems, description: "One row per laboratory item."}
      - {name: diagnoses_icd, description: "One row per diagnosis code of an admission."}
      - {name: icustays, description: "One row per ICU stay."}
      - {name: inputevents, description: "One row per period of an input."}
      - {name: labevents, description: "One row per laboratory result."}
      - {name: microbiologyevents, description: "One row per specimen, organism and antibiotic tested."}
      - {name: outputevents, description: "One row per measured output."}
      - {name: patients, description: "One row per patient."}
      - {name: emar, description: "One row per entry in the record of doses."}
      - {name: pharmacy, description: "One row per pharmacy order."}
      - {name: prescriptions, description: "One row per drug prescribed."}
      - {name: procedureevents, description: "One row per procedure in the ICU."}
      - {name: procedures_icd, description: "One row per procedure code of an admission."}
      - {name: services, description: "One row per transfer to a clinical service."}
      - {name: transfers, description: "One row per period in one unit, and per discharge."}

  - name: eicu
    description: eICU's tables, as `extracts/eicu.yml` reads them.
    config: *extracts
    tables:
      - {name: admissiondx, description: "One row per admission diagnosis."}
      - {name: apachepatientresult, description: "One row per stay and version of APACHE."}
      - {name: careplangeneral, description: "One row per entry in a care plan."}
      - {name: diagnosis, description: "One row per diagnosis entered."}
      - {name: hospital, description: "One row per hospital."}
      - {name: infusiondrug, description: "One row per charting of an infusion."}
      - {name: intakeoutput, description: "One row per charted intake or output."}
      - {name: lab, description: "One row per laboratory result."}
      - {name: medication, description: "One row per medication order."}
      - {name: microlab, description: "One row per culture, organism and antibiotic tested."}
      - {name: nursecharting, description: "One row per value that a nurse charted."}
      - {name: pasthistory, description: "One row per entry in a past history."}
      - {name: patient, description: "One row per unit stay."}
      - {name: physicalexam, description: "One row per finding of an examination."}
      - {name: respiratorycare, description: "One row per record of respiratory care."}
      - {name: respiratorycharting, description: "One row per respiratory value charted."}
      - {name: treatment, description: "One row per treatment entered."}
      - {name: vitalaperiodic, description: "One row per reading of the cuff."}
      - {name: vitalperiodic, description: "One row per five minutes of the bedside monitor."}

  - name: challenge2019
    description: The records of the PhysioNet Challenge 2019.
    config: *extracts
    tables:
      - {name: hours, description: "One row per patient and hour."}

  - name: events
    description: A hospital's own tables, in the shape of the input contract.
    config: *extracts
    tables:
      - {name: attributes, description: "One row per fact about an encounter or a stay, such as a diagnosis."}
      - {name: codes, description: "One row per code that the hospital maps to a concept."}
      - {name: encounters, description: "One row per hospital encounter."}
      - {name: intervals, description: "One row per dose, infusion or period of a therapy."}
      - {name: locations, description: "One row per period that a patient spent in one unit."}
      - {name: microbiology, description: "One row per specimen, organism and drug tested."}
      - {name: observations, description: "One row per measurement or event."}
      - {name: outcomes, description: "One row per stay or encounter with a known outcome."}
      - {name: stays, description: "One row per ICU stay."}

  - name: meds
    description: A data set in MEDS, as `extracts/meds.yml` reads it.
    config: *extracts
    tables:
      - {name: codes, description: "One row per code that the data set describes."}
      - {name: dataset, description: "One row per data set, with its name."}
      - {name: events, description: "One row per event."}
      - {name: subject_splits, description: "One row per subject."}

  - name: clif
    description: The tables of CLIF 2.1, as `extracts/clif.yml` reads them.
    config: *extracts
    tables:
      - {name: adt, description: "One row per period in one location."}
      - {name: crrt_therapy, description: "One row per charting of renal replacement."}
      - {name: ecmo_mcs, description: "One row per charting of ECMO or of a pump that supports the heart."}
      - {name: hospital_diagnosis, description: "One row per billed diagnosis code."}
      - {name: hospitalization, description: "One row per hospital admission."}
      - {name: intake_output, description: "One row per volume taken in or put out."}
      - {name: labs, description: "One row per laboratory result."}
      - {name: medication_admin_continuous, description: "One row per start, change, check or stop of an infusion."}
      - {name: medication_admin_intermittent, description: "One row per dose that was given, or not given."}
      - {name: medication_orders, description: "One row per order of a drug."}
      - {name: microbiology_culture, description: "One row per specimen and organism."}
      - {name: microbiology_susceptibility, description: "One row per organism and drug tested."}
      - {name: output, description: "One row per volume put out, as CLIF 3.0 has it."}
      - {name: patient, description: "One row per patient."}
      - {name: patient_assessments, description: "One row per assessment."}
      - {name: patient_procedures, description: "One row per billed procedure code."}
      - {name: respiratory_support, description: "One row per charting of a device and its settings."}
      - {name: sepsismart_attributes, description: "One row per exported attribute that CLIF has no place for."}
      - {name: sepsismart_intervals, description: "One row per exported treatment that CLIF has no place for."}
      - {name: sepsismart_observations, description: "One row per exported observation that CLIF has no place for."}
      - {name: vitals, description: "One row per vital sign."}

  - name: fhir
    description: FHIR R4 resources, as `ingest/fhir.sql` flattens them.
    config: *extracts
    tables:
      - {name: resources, description: "One row per resource, and per further part of one, such as a component."}

  - name: omop
    description: The tables of the OMOP Common Data Model, as `extracts/omop.yml` reads them.
    config: *extracts
    tables:
      - {name: care_site, description: "One row per hospital or unit."}
      - {name: concept, description: "One row per concept of the vocabulary."}
      - {name: condition_occurrence, description: "One row per diagnosis."}
      - {name: death, description: "One row per death."}
      - {name: device_exposure, description: "One row per use of a device."}
      - {name: drug_exposure, description: "One row per order or dose."}
      - {name: fact_relationship, description: "One row per link between two facts."}
      - {name: measurement, description: "One row per measured value."}
      - {name: observation, description: "One row per other finding."}
      - {name: observation_period, description: "One row per span in which a person was observed."}
      - {name: person, description: "One row per person."}
      - {name: procedure_occurrence, description: "One row per procedure."}
      - {name: specimen, description: "One row per specimen."}
      - {name: visit_detail, description: "One row per part of a visit, such as a time in one unit."}
      - {name: visit_occurrence, description: "One row per visit."}

  - name: registry
    description: Registries, whose files have one row a patient, with what their manifests declare.
    config: *extracts
    tables:
      - {name: cells, description: "One row per patient and column."}
      - {name: columns, description: "One row per column that a manifest declares."}
      - {name: features, description: "One row per feature that a manifest declares."}
      - {name: patients, description: "One row per patient."}
      - {name: settings, description: "One row per registry."}
      - {name: steps, description: "One row per exclusion step that a manifest declares."}

  - name: meta
    description: What was extracted.
    config: *extracts
    tables:
      - {name: feeds, description: "One row per source and feed that it records."}
      - {name: sources, description: "One row per source."}
      - {name: tables, description: "One row per source and raw table."}

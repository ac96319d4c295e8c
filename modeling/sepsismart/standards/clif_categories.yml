# CLIF 2.1's categories for what a warehouse holds as words, as field: {group: [category]}.
# `category: pattern` gives a regular expression for lower-case text. The first match wins.
# A drug's pattern must match its whole ingredient.
continuous:
  vasoactives: [angiotensin: angiotensin ii, dobutamine, dopamine, epinephrine, isoproterenol: isoproterenol|isoprenaline,
    milrinone, norepinephrine, phenylephrine, vasopressin]
  sedation: [dexmedetomidine, fentanyl, hydromorphone, ketamine, lorazepam, midazolam, morphine, pentobarbital, propofol,
    remifentanil]
  paralytics: [cisatracurium, rocuronium, vecuronium]
  endocrine: [insulin]
  anticoagulation: [heparin]
  diuretics: [furosemide]
  cardiac: [amiodarone]

intermittent:
  CMS_sepsis_qualifying_antibiotics: [amikacin, amoxicillin, amoxicillin_clavulanate, amphotericin_b, ampicillin,
    ampicillin_sulbactam, anidulafungin, azithromycin, aztreonam, caspofungin, cefaclor, cefadroxil, cefamandole,
    cefazolin, cefdinir, cefepime, cefiderocol, cefixime, cefoperazone, cefotaxime, cefotetan, cefoxitin, cefpodoxime,
    cefprozil, ceftaroline, ceftazidime, ceftazidime_avibactam, ceftibuten, ceftizoxime, ceftolozane_tazobactam,
    ceftriaxone, cefuroxime, cephalexin, cephalothin, cephapirin, cephradine, chloramphenicol, ciprofloxacin,
    clarithromycin, clindamycin, cloxacillin, colistin, dalbavancin, daptomycin, delafloxacin, dicloxacillin, doripenem,
    doxycycline, eravacycline, ertapenem, erythromycin, fidaxomicin, fosfomycin, gatifloxacin, gentamicin,
    imipenem: imipenem/cilastatin, imipenem_relebactam: imipenem/cilastatin/relebactam, kanamycin, lefamulin,
    levofloxacin, lincomycin, linezolid, meropenem, meropenem_vaborbactam, metronidazole, micafungin, minocycline,
    moxifloxacin, nafcillin, nitrofurantoin, norfloxacin, ofloxacin, omadacycline, oritavancin, oxacillin,
    penicillin: penicillin.*, piperacillin_tazobactam, plazomicin, polymyxin_b, quinupristin_dalfopristin, rezafungin,
    rifampin, streptomycin, sulbactam_durlobactam, sulfadiazine, sulfisoxazole, tedizolid, telavancin,
    telithromycin, tetracycline, ticarcillin,
    ticarcillin_clavulanate, tigecycline, tobramycin, trimethoprim,
    trimethoprim_sulfamethoxazole: sulfamethoxazole/trimethoprim, vancomycin]
  steroid: [betamethasone, dexamethasone, hydrocortisone, methylprednisolone, prednisolone, prednisone]
  antipsychotic: [haloperidol, olanzapine, quetiapine, risperidone, ziprasidone]

route:
  any: [iv: ^intra(ven|osse), im: ^(intramusc|subcut), buccal_sublingual: ^sublingual, enteral: ^enteral]

location_type:
  icu:
    - general_icu: med.*surg|micu/sicu
    - neurosurgical_icu: neuro.*(surg|sicu)
    - neuro_icu: neuro
    - mixed_cardiothoracic_icu: ccu.cticu
    - cardiothoracic_surgical_icu: cvicu|csru|csicu|cticu|cardiothoracic
    - cardiac_icu: ccu|cardiac|coronary
    - burn_icu: burn
    - surgical_icu: sicu|surg|trauma
    - medical_icu: micu|medical

fluid:
  any:
    - meninges_csf: csf|spinal fluid
    - catheter_tip: catheter tip
    - genito_urinary_tract: urine
    - respiratory_tract_lower: bronch|\bbal\b
    - respiratory_tract: sputum|trache
    - pleural_cavity_fluid: pleura
    - peritoneum: periton|ascit
    - feces_stool: stool|fa?ec[ae]
    - joints: joint|synovial
    - gallbladder_billary_pancreas: \bbile\b
    - bone_marrow: marrow
    - skin_rash_pustules_abscesses: abscess
    - woundsite: wound
    - nasopharynx_upperairway: nas[ao]|nose|nares
    - oropharynx_tongue_oralcavity: throat

organism:
  staphylococcus_coag_pos: [staphylococcus_aureus: staph.*aureus|\bm(r|s)sa\b|methicillin.resistant staph]
  staphylococcus_coag_neg: [staphylococcus_epidermidis, staphylococcus_coagneg: staph.*coag.*neg|coag.*neg.*staph]
  staphylococcus_nos: [staphylococcus_sp: staph]
  enterococcus: [enterococcus_faecalis, enterococcus_faecium, enterococcus_sp: enterococ]
  streptococcus: [streptococcus_pneumoniae, streptococcus_pyogenes: pyogenes|strep.*group a\b,
    streptococcus_agalactiae: agalactiae|strep.*group b\b, streptococcus_anginosus, streptococcus_viridans: viridans,
    streptococcus_sp: streptococ]
  escherichia: [escherichia_coli: escherichia coli|\be\W*coli]
  klebsiella: [klebsiella_pneumoniae, klebsiella_oxytoca, klebsiella_sp: klebsiella]
  enterobacter: [enterobacter_cloacae, enterobacter_sp: enterobacter\b]
  citrobacter: [citrobacter_sp: citrobacter]
  serratia_marcescens: [serratia_marcescens]
  pseudomonas_wo_cepacia_maltophilia: [pseudomonas_aeruginosa]
  pseudomonas_stenotrophomonas_xanthomonas_maltophilia: [stenotrophomonas_maltophilia: maltophilia]
  acinetobacter: [acinetobacter_baumannii, acinetobacter_sp: acinetobacter]
  haemophilus: [haemophilus_influenzae, haemophilus_sp: haemophilus]
  bacteroides: [bacteroides_sp: bacteroides]
  clostridium_difficile: [clostridioides_difficile: difficile]
  corynebacterium: [corynebacterium_sp: corynebacterium]
  lactobacillus: [lactobacillus_sp: lactobacillus]
  candida_albicans: [candida_albicans: ^candida albicans]
  candida_nos: [candida_sp: ^candida]
  aspergillus_nos: [aspergillus_sp: aspergillus]
  yeast: [yeast]
  gram_negative_rod: [gram_negative_rod]
  gram_positive_cocci: [gram_positive_cocci: gram.positive.cocc]
  gram_positive_rod: [gram_positive_rod]
  bacteria_other: [proteus_mirabilis, morganella_morganii, bacteria_other: bacteri]

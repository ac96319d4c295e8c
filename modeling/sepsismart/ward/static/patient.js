// One patient: each model's risks and reasons, the latest values, and the alarms.

import { CONCEPTS, acknowledgements, isOld, risksOf } from "./beds.js";
import { ago, now, time } from "./clock.js";
import { $, count, effectBar, fill, make, percent, riskTrace, rounded, sparkline, title } from "./draw.js";

const ONSET_ONLY = "This is the risk of an onset. A low one says nothing about a patient who already has sepsis.";
const COHORT_ONLY = "This risk holds only for a patient of the task's cohort in whom the outcome has not yet happened.";
const SOFA_PARTS = {
  respiration: "Respiration",
  coagulation: "Coagulation",
  liver: "Liver",
  cardiovascular: "Circulation",
  cns: "Brain",
  renal: "Kidneys",
};

const hoursIn = (patient) => (now() - patient.start_minute) / 60;
const outcomeOf = (model) => model.outcome ?? "sepsis onset";

function vitalTiles(patient, status) {
  const day = [...new Map(patient.predictions.map((p) => [p.hour, p.measures.values])).values()].slice(-24);
  return Object.entries(CONCEPTS).map(([concept, [name, unit]]) => {
    const latest = patient.latest?.values[concept];
    return make(
      "div",
      { id: concept, class: !latest || !status.is_current || isOld(concept, latest, status) ? "old" : "" },
      make("small", {}, name),
      make("b", {}, latest ? rounded(latest.value) : "–"),
      latest && ` ${unit}`,
      make("small", {}, latest ? ago(latest.minute) : "no recent value"),
      sparkline(day.map((values) => values[concept]?.value)),
    );
  });
}

function sofaTiles(patient) {
  return Object.entries(SOFA_PARTS).map(([part, name]) => {
    const points = patient.latest?.sofa_parts[part];
    const shown = points == null ? make("small", {}, "not measured") : make("b", {}, points);
    return make("div", { class: points == null ? "old" : "" }, make("small", {}, name), shown);
  });
}

// A flag's label already says whether it is so.
function valueOf({ value, unit }) {
  if (unit === "flag") return value === null ? "not known" : "";
  if (value === null) return "not measured";
  if (unit === "share") return percent(value);
  return `${rounded(value)} ${["unknown", "count", "ratio", "pH"].includes(unit) ? "" : (unit ?? "")}`.trim();
}

function reasonWords(reason) {
  const value = valueOf(reason);
  return make("span", { title: reason.description }, reason.label, value && [": ", make("b", {}, value)]);
}

function reasonsSection(last) {
  if (!last?.reasons?.length) return [];
  const largest = Math.max(...last.reasons.map((reason) => Math.abs(reason.effect)));
  const row = (reason) => make("li", {}, reasonWords(reason), effectBar(reason.effect, largest));
  return [
    make("h3", {}, `Reasons at ${time(last.minute)} `, make("small", {}, "Red raises the risk, blue lowers it")),
    make("ol", { class: "reasons" }, last.reasons.map(row)),
  ];
}

function modelSection(patient, model, isAlone) {
  const risk = patient.risks.find((each) => each.model === model.name);
  const [predictions, interim] = [patient.predictions, patient.interim].map((all) => all.filter((p) => p.model === model.name));
  const [width, span] = [$("#details").clientWidth, patient.state === "left" ? 0 : hoursIn(patient)];
  const key = `Dashed: the alarm threshold, ${percent(model.threshold)}. Shaded: no recent vital sign`;
  return make(
    "section",
    { class: isAlone ? "" : "of-model" },
    !isAlone && [make("h3", {}, `${model.name}: the risk of ${outcomeOf(model)}`), risk.explanation && make("p", {}, risk.explanation)],
    predictions.length > 0 && width > 0 && [
      make("h3", { class: "key" }, "Risk by hour ", make("small", {}, key)),
      riskTrace([...predictions, ...interim.slice(-1).map((p) => ({ ...p, hour: (p.minute - patient.start_minute) / 60 }))], model.threshold, span, width),
      make("p", { class: "muted" }, model.outcome ? COHORT_ONLY : ONSET_ONLY),
    ],
    risk.risk !== null && reasonsSection([...predictions, ...interim].findLast((p) => p.reasons)),
  );
}

function alarmRow(patient, alarm, isAlone) {
  const cause = alarm.reasons?.find((reason) => reason.effect > 0);
  return make(
    "li",
    {},
    make("b", {}, time(alarm.minute)),
    ` (hour ${alarm.hour}, ${ago(alarm.minute)}), ${isAlone ? "risk" : alarm.model} ${percent(alarm.probability)}.`,
    acknowledgements(alarm),
    cause && make("small", {}, "Raised most by: ", reasonWords(cause)),
  );
}

export function drawAwaited(bed, standing) {
  $("#headline").className = "";
  fill($("#headline"), make("div", {}, make("h2", {}, title(bed)), make("p", { class: "muted" }, standing)));
  fill($("#details"));
}

export function drawPatient(patient, status) {
  const { alarms, unused } = patient;
  const facts = [
    patient.bed && `Encounter ${patient.encounter_id}`,
    patient.age_years && `${patient.age_years >= 90 ? "90+" : Math.floor(patient.age_years)} years`,
    patient.sex,
    patient.care_unit,
    patient.state !== "left" && hoursIn(patient) >= 0 && `${Math.floor(hoursIn(patient))} h in the unit`,
  ];
  const isAlone = status.models.length === 1;
  const asOf = () => `${isAlone ? `Risk of ${outcomeOf(status.models[0])}` : "Risks"} as of ${time(patient.minute)}`;
  const about = [
    make("h2", {}, title(patient)),
    make("p", { class: "muted" }, facts.filter(Boolean).join(" · ")),
    make("p", {}, patient.explanation ?? asOf()),
    patient.shares_bed && make("p", { class: "old" }, "Another open stay is in this bed. One of them may lack its discharge."),
  ];
  $("#headline").className = patient.state;
  fill($("#headline"), make("div", {}, about), risksOf(patient));
  fill(
    $("#details"),
    make("h3", {}, "Latest values ", make("small", {}, "with the last 24 hours")),
    make("div", { class: "tiles" }, vitalTiles(patient, status)),
    status.models.map((model) => modelSection(patient, model, isAlone)),
    make("h3", { id: "sofa" }, `SOFA ${patient.latest?.sofa ?? "not measured"} `, make("small", {}, "worst of the last 24 hours")),
    make("div", { class: "tiles small" }, sofaTiles(patient)),
    alarms.length > 0 && [
      make("h3", {}, "Alarms"),
      make("ol", { id: "history" }, alarms.toReversed().map((alarm) => alarmRow(patient, alarm, isAlone))),
    ],
    unused.length > 0 && [
      make("h3", { class: "old" }, "Charted, but not used for the risk"),
      make("ul", { id: "unused" }, unused.map((u) => make("li", {}, `${u.code}, ${count(u.rows, "row")}: ${u.reason}`))),
    ],
  );
}

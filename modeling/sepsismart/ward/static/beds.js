// The list of beds, and the ward-wide list of alarms.

import { age, ago, now, time } from "./clock.js";
import { $, count, fill, linkTo, make, percent, rounded, title } from "./draw.js";

export const CONCEPTS = {
  heart_rate: ["Heart rate", "/min", "HR"],
  map: ["Mean pressure", "mmHg", "MAP"],
  sbp: ["Systolic pressure", "mmHg"],
  resp_rate: ["Respiratory rate", "/min", "RR"],
  temperature: ["Temperature", "°C", "T"],
  spo2: ["SpO₂", "%", "SpO₂"],
  lactate: ["Lactate", "mmol/L"],
  gcs: ["GCS", ""],
};
const SLOW_LIMITS = { temperature: 240, lactate: 480, gcs: 480 };
const FRESH_MINUTES = 15;

export const isOld = (concept, value, status) => now() - value.minute > (SLOW_LIMITS[concept] ?? status.stale_minutes);

function riskOf({ state, risk }, name) {
  const [large, small] = {
    alarm: [percent(risk), "ALARM"],
    below_threshold: [percent(risk), "below threshold"],
    stale: ["Stale", "risk unknown"],
    waiting: ["Waiting", "risk unknown"],
    not_covered: ["–", "not scored here"],
    left: ["Left", "not scored"],
  }[state];
  return make("span", { class: `risk is-${state}` }, name && make("small", { class: "model" }, name), large, make("small", {}, small));
}

// A model that does not apply to the bed takes no room beside one that does.
export function risksOf(bed) {
  const applied = bed.risks.filter((risk) => risk.state !== "not_covered");
  const shown = applied.length && bed.state !== "left" ? applied.map((risk) => riskOf(risk, bed.risks.length > 1 && risk.model)) : riskOf(bed);
  return make("span", { class: "risks" }, shown);
}

// The newest value's age ends the line, and one that is much older carries its own.
function vitals(bed, status) {
  const values = Object.entries(bed.latest?.values ?? {}).filter(([concept]) => CONCEPTS[concept][2]);
  if (!values.length) return null;
  const order = Object.keys(CONCEPTS);
  values.sort(([a], [b]) => order.indexOf(a) - order.indexOf(b));
  const newest = Math.max(...values.map(([, value]) => value.minute));
  const parts = values.map(([concept, value]) => {
    const own = newest - value.minute > FRESH_MINUTES ? `\u00a0(${age(value.minute)})` : "";
    const text = `${CONCEPTS[concept][2]}\u00a0${rounded(value.value)}${own}`;
    return make("span", { class: isOld(concept, value, status) ? "old" : "" }, text);
  });
  if (bed.latest.sofa != null) parts.push(`SOFA\u00a0${bed.latest.sofa}`);
  parts.push(make("span", { class: now() - newest > status.stale_minutes ? "old" : "" }, ago(newest).replace(" ", "\u00a0")));
  return make("small", { class: "vitals" }, parts.flatMap((part, at) => (at ? [" · ", part] : [part])));
}

function bedRow(bed, status, chosen, showsUnit) {
  const isUnseen = bed.open_alarms.length > 0;
  const link = make(
    "a",
    { class: `bed ${bed.state}${isUnseen ? " unseen" : ""}`, href: linkTo(bed), "aria-current": bed.stay_id === chosen },
    make(
      "span",
      { class: "who" },
      make("b", {}, title(bed)),
      showsUnit && make("small", {}, ` ${bed.care_unit ?? ""}`),
      isUnseen && make("span", { class: "badge" }, count(bed.open_alarms.length, "open alarm")),
    ),
    risksOf(bed),
    vitals(bed, status),
    bed.state !== "not_covered" && bed.explanation && make("small", {}, bed.explanation),
    bed.shares_bed && make("small", { class: "old shared" }, `Two open stays are in this bed. This is ${bed.encounter_id}.`),
  );
  return make("li", {}, link);
}

export function drawBeds({ status, beds, open_alarms_of_those_who_left: leftOpen }, chosen) {
  const picker = $("#units select");
  const units = [...new Set([...beds.map((bed) => bed.care_unit), picker.value].filter(Boolean))].sort();
  const picked = picker.value;
  fill(picker, make("option", { value: "" }, "All units"), units.map((unit) => make("option", { value: unit }, unit)));
  if (picker.value !== picked) picker.value = picked;
  $("#units").hidden = units.length < 2 && !picked;
  $("#left-open").hidden = !leftOpen;
  $("#left-open a").textContent = `${count(leftOpen, "open alarm")} of patients who have left`;
  const rows = beds.filter((bed) => !picked || bed.care_unit === picked).map((bed) => bedRow(bed, status, chosen, units.length > 1));
  fill($("#bed-list"), rows.length ? rows : make("li", { class: "muted" }, "The feed shows no open stay."));
}

export function acknowledgements({ acknowledgement: first, later_acknowledgements: later }) {
  const lines = (first ? [first, ...later] : []).map((by) => `Acknowledged by ${by.name}, ${time(by.minute)}. ${by.note}`);
  return (first ? lines : ["Not acknowledged."]).map((line) => make("span", { class: "seen" }, line));
}

export function drawHandover(alarms, status) {
  const row = (alarm) => {
    const what = status.models.length > 1 ? alarm.model : "Risk";
    const link = make(
      "a",
      { class: `handover-row${alarm.acknowledgement ? "" : " unseen"}`, href: linkTo(alarm) },
      make("span", {}, make("b", {}, title(alarm)), make("small", {}, ` ${alarm.care_unit ?? ""}`), alarm.has_left && make("span", { class: "badge gone" }, "has left")),
      make("span", {}, time(alarm.minute), make("small", {}, ` ${ago(alarm.minute)}`)),
      make("span", {}, `${what} ${percent(alarm.probability)}`),
      make("span", {}, acknowledgements(alarm)),
    );
    return make("li", {}, link);
  };
  const none = alarms ? "No alarm is open, and none came in that time." : "Loading…";
  fill($("#handover-rows"), alarms?.length ? alarms.map(row) : make("li", { class: "muted" }, none));
}

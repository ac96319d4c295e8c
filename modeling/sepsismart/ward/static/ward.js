import { Unauthorised, api } from "./api.js";
import { count, effectBar, linkTo, make, percent, riskTrace, sparkline, title } from "./draw.js";
import { afterAcknowledging, drawForm, isFormOpen } from "./form.js";

const POLL_MS = 2000;
const SILENT = "The monitor does not answer.";
const LOCKED = "The monitor refuses this page's token. Open the link that it printed.";
const ONSET_ONLY = "This is the risk of an onset. A low one says nothing about a patient who already has sepsis.";
const COHORT_ONLY = "This risk holds only for a patient of the task's cohort in whom the outcome has not yet happened.";
const CONCEPTS = {
  heart_rate: ["Heart rate", "/min", "HR"],
  map: ["Mean pressure", "mmHg", "MAP"],
  sbp: ["Systolic pressure", "mmHg"],
  resp_rate: ["Respiratory rate", "/min", "RR"],
  temperature: ["Temperature", "°C", "T"],
  spo2: ["SpO₂", "%"],
  lactate: ["Lactate", "mmol/L"],
  gcs: ["GCS", ""],
};
const SLOW_CONCEPTS = new Set(["temperature", "lactate", "gcs"]);
const SOFA_PARTS = {
  respiration: "Respiration",
  coagulation: "Coagulation",
  liver: "Liver",
  cardiovascular: "Circulation",
  cns: "Brain",
  renal: "Kidneys",
};

const $ = (selector) => document.querySelector(selector);
let ward = null;
let patient = null;
let unknownStay = null;
let refused = [];
let newestRequest = 0;

const rounded = (value) => +value.toPrecision(Math.abs(value) < 1000 ? 3 : 6);
const chosenStay = () => new URLSearchParams(location.hash.slice(1)).get("stay");
const hoursIn = (bed) => (ward.status.minute - bed.start_minute) / 60;

function time(minute) {
  const first = ward.status.replay_first_minute;
  const date = new Date(60000 * minute);
  if (first === null) return date.toLocaleString([], { weekday: "short", hour: "2-digit", minute: "2-digit" });
  return `day ${Math.floor((minute - first) / 1440) + 1}, ${date.toISOString().slice(11, 16)}`;
}

function ago(minute) {
  const minutes = Math.max(0, ward.status.minute - minute);
  return minutes < 120 ? `${minutes} min ago` : `${Math.floor(minutes / 60)} h ago`;
}

// Redrawing what has not changed would take the focus and the selection from the reader.
function fill(node, ...children) {
  const next = make("div", {}, ...children);
  if (next.innerHTML === node.innerHTML) return;
  const focused = node.contains(document.activeElement) && document.activeElement.getAttribute("href");
  node.replaceChildren(...next.childNodes);
  [...node.querySelectorAll("a")].find((link) => link.getAttribute("href") === focused)?.focus({ preventScroll: true });
}

function riskOf(bed) {
  const [large, small] = {
    alarm: [percent(bed.risk), "ALARM"],
    below_threshold: [percent(bed.risk), "below threshold"],
    stale: ["Stale", "risk unknown"],
    waiting: ["Waiting", "risk unknown"],
    left: ["Left", "not scored"],
  }[bed.state];
  return make("span", { class: "risk" }, large, make("small", {}, small));
}

function bedRow(bed) {
  const vitals = Object.entries(CONCEPTS)
    .filter(([concept, [, , short]]) => short && bed.latest?.values[concept])
    .map(([concept, [, , short]]) => `${short}\u00a0${rounded(bed.latest.values[concept].value)}`);
  if (bed.latest?.sofa != null) vitals.push(`SOFA\u00a0${bed.latest.sofa}`);
  const isUnseen = bed.open_alarms.length > 0;
  const link = make(
    "a",
    {
      class: `bed ${bed.state}${isUnseen ? " unseen" : ""}`,
      href: linkTo(bed),
      "aria-current": bed.stay_id === (chosenStay() ?? patient?.stay_id),
    },
    make("b", {}, title(bed), isUnseen && make("span", { class: "badge" }, count(bed.open_alarms.length, "open alarm"))),
    make("small", {}, bed.explanation ?? vitals.join(" · ")),
    riskOf(bed),
  );
  return make("li", {}, link);
}

function drawWard() {
  const { status, beds } = ward;
  const unseen = beds.filter((bed) => bed.open_alarms.length).length;
  const unknown = beds.filter((bed) => bed.risk === null).length;
  document.title = `${status.is_current ? "" : "STALE · "}${unseen ? `(${unseen}) ` : ""}Ward monitor`;
  $("#summary").textContent = `${count(beds.length, "bed")} · ${unseen} with an open alarm · ${unknown} with no current risk`;
  const replay = status.replay_is_finished ? "The replay ended on " : "Replay, ";
  $("#clock").textContent = (status.replay_first_minute === null ? "" : replay) + time(status.minute);
  if (status.outcome) $("h1").textContent = `Early warning of ${status.outcome}`;
  $("#synthetic").hidden = !status.is_synthetic;
  $("#fault").hidden = status.is_current;
  fill($("#fault"), !status.is_current && `No risk on this page is current. ${status.fault}`);

  $("#feed-problems").hidden = !status.refused_rows && !status.feed_notices.length;
  const problems = [
    status.feed_notices.length && `${count(status.feed_notices.length, "file")} not read in full`,
    status.refused_rows && `${count(status.refused_rows, "row")} refused in the last 24 h`,
  ];
  $("#feed-problems summary").textContent = `Feed: ${problems.filter(Boolean).join("; ")}`;
  const lines = refused.map((row) => `${row.place}${row.line ? `, line ${row.line}` : ""}: ${row.fault.replace(/\.$/, "")}.`);
  fill($("#feed-problems ul"), [...status.feed_notices, ...lines].map((line) => make("li", {}, line)));
  fill($("#beds"), beds.length ? beds.map(bedRow) : make("li", { class: "muted" }, "The feed shows no open stay."));
}

function vitalTile([concept, [name, unit]]) {
  const latest = patient.latest?.values[concept];
  const limit = SLOW_CONCEPTS.has(concept) ? 480 : ward.status.stale_minutes;
  const isOld = !latest || !ward.status.is_current || ward.status.minute - latest.minute > limit;
  const day = patient.predictions.slice(-24).map((p) => p.measures.values[concept]?.value);
  return make(
    "div",
    { id: concept, class: isOld ? "old" : "" },
    make("small", {}, name),
    make("b", {}, latest ? rounded(latest.value) : "–"),
    latest && ` ${unit}`,
    make("small", {}, latest ? ago(latest.minute) : "no recent value"),
    sparkline(day),
  );
}

function sofaTile([part, name]) {
  const points = patient.latest?.sofa_parts[part];
  const shown = points == null ? make("small", {}, "not measured") : make("b", {}, points);
  return make("div", { class: points == null ? "old" : "" }, make("small", {}, name), shown);
}

function valueOf({ value, unit }) {
  if (value === null) return "not measured";
  if (unit === "flag" && (value === 0 || value === 1)) return value ? "yes" : "no";
  return `${rounded(value)} ${unit ?? ""}`.trim();
}

function reasonsSection(last) {
  if (patient.risk === null || !last?.reasons?.length) return [];
  const largest = Math.max(...last.reasons.map((reason) => Math.abs(reason.effect)));
  const row = (reason) => {
    const text = make("span", {}, reason.description, make("b", {}, valueOf(reason)));
    return make("li", {}, text, effectBar(reason.effect, largest));
  };
  return [
    make("h3", {}, `Reasons at hour ${last.hour} `, make("small", {}, "Red raises the risk, blue lowers it")),
    make("ol", { id: "reasons" }, last.reasons.map(row)),
  ];
}

function alarmRow({ hour, minute, probability, acknowledgement: first, later_acknowledgements: later }) {
  const seen = (first ? [first, ...later] : []).map((by) => `Acknowledged by ${by.name}, ${time(by.minute)}. ${by.note}`);
  const cause = patient.predictions.find((p) => p.hour === hour).reasons?.find((reason) => reason.effect > 0);
  return make(
    "li",
    {},
    make("b", {}, `Hour ${hour}`),
    ` (${time(minute)}), risk ${percent(probability)}.`,
    (first ? seen : ["Not acknowledged."]).map((line) => make("span", {}, line)),
    cause && make("small", {}, `Raised most by: ${cause.description} (${valueOf(cause)})`),
  );
}

function drawAwaited(stay) {
  const bed = ward.beds.find((each) => each.stay_id === stay) ?? { stay_id: stay };
  const standing = stay === unknownStay ? "The monitor has no such stay." : "Loading…";
  $("#headline").className = "";
  fill($("#headline"), make("div", {}, make("h2", {}, title(bed)), make("p", { class: "muted" }, standing)));
  fill($("#details"));
}

function drawPatient() {
  const chosen = chosenStay();
  document.body.classList.toggle("chosen", Boolean(chosen));
  $("#patient").hidden = !patient && !chosen;
  drawForm(patient);
  if (!patient) return chosen && drawAwaited(chosen);
  const { predictions, alarms } = patient;
  const facts = [
    patient.bed && `Stay ${patient.stay_id}`,
    patient.age_years && `${patient.age_years >= 90 ? "90+" : Math.floor(patient.age_years)} years`,
    patient.sex,
    patient.care_unit,
    patient.state !== "left" && hoursIn(patient) >= 0 && `${Math.floor(hoursIn(patient))} h in the unit`,
  ];
  const standing = patient.explanation ?? `Risk of ${ward.status.outcome ?? "sepsis onset"} as of ${time(predictions.at(-1).minute)}`;
  const about = [make("h2", {}, title(patient)), make("p", { class: "muted" }, facts.filter(Boolean).join(" · "))];
  $("#headline").className = patient.state;
  fill($("#headline"), make("div", {}, about, make("p", {}, standing)), riskOf(patient));

  const [width, span] = [$("#details").clientWidth, patient.state === "left" ? 0 : hoursIn(patient)];
  const key = `Dashed: the alarm threshold, ${percent(ward.status.threshold)}. Shaded: no recent vital sign`;
  const sofa = patient.latest?.sofa;
  fill(
    $("#details"),
    predictions.length > 0 && width > 0 && [
      make("h3", { id: "key" }, "Risk by hour ", make("small", {}, key)),
      riskTrace(predictions, ward.status.threshold, span, width),
      make("p", { class: "muted" }, ward.status.outcome ? COHORT_ONLY : ONSET_ONLY),
    ],
    reasonsSection(predictions.at(-1)),
    make("h3", {}, "Latest values ", make("small", {}, "with the last 24 hours")),
    make("div", { class: "tiles" }, Object.entries(CONCEPTS).map(vitalTile)),
    make("h3", { id: "sofa" }, `SOFA ${sofa ?? "not measured"} `, make("small", {}, "worst of the last 24 hours")),
    make("div", { class: "tiles narrow" }, Object.entries(SOFA_PARTS).map(sofaTile)),
    alarms.length > 0 && [make("h3", {}, "Alarms"), make("ol", { id: "history" }, alarms.toReversed().map(alarmRow))],
    patient.unused.length > 0 && [
      make("h3", { class: "old" }, "Charted, but not used for the risk"),
      make("ul", { id: "unused" }, patient.unused.map((u) => make("li", {}, `${u.code}, ${count(u.rows, "row")}: ${u.reason}`))),
    ],
  );
}

function markSilent(fault) {
  $("#fault").hidden = false;
  $("#fault").textContent = fault;
  if (!ward) return;
  Object.assign(ward.status, { is_current: false, fault });
  for (const bed of [...ward.beds, patient]) {
    if (bed) Object.assign(bed, { state: "stale", risk: null, explanation: fault });
  }
}

function draw() {
  // On a slow link the last patient must leave the screen at the click, and not when the next has come.
  if (chosenStay() && chosenStay() !== patient?.stay_id) patient = null;
  if (!ward) return;
  drawWard();
  drawPatient();
}

async function refresh() {
  const request = ++newestRequest;
  try {
    const next = await api("ward");
    // Once a patient is shown they stay, so that nobody acknowledges another's alarm by accident.
    const shown = patient?.state === "left" && !isFormOpen() ? null : patient?.stay_id;
    const stay = chosenStay() ?? shown ?? next.beds[0]?.stay_id;
    const answers = await Promise.all([
      stay ? api(`stays/${encodeURIComponent(stay)}`) : null,
      next.status.refused_rows ? api("refused-rows?limit=10") : [],
    ]);
    if (request !== newestRequest) return;
    [ward, patient, refused] = [next, ...answers];
    unknownStay = patient ? null : stay;
  } catch (error) {
    if (request !== newestRequest) return;
    markSilent(error instanceof Unauthorised ? LOCKED : SILENT);
  }
  draw();
}

afterAcknowledging(refresh);
addEventListener("hashchange", () => {
  draw();
  if (!$("nav").offsetParent) scrollTo(0, 0);
  refresh();
});
addEventListener("resize", draw);
// A browser slows a hidden tab's timers, so what it shows on return may be old.
document.addEventListener("visibilitychange", () => document.hidden || refresh());

for (;;) {
  await refresh();
  await new Promise((resolve) => setTimeout(resolve, POLL_MS));
}

// Asks the monitor once a second, and shows what the address names: #beds, #stay=ID or #handover.

import { Unauthorised, api } from "./api.js";
import { drawBeds, drawHandover } from "./beds.js";
import { now, setClock, time } from "./clock.js";
import { $, count, fill, linkTo } from "./draw.js";
import { afterAcknowledging, drawForm } from "./form.js";
import { drawAwaited, drawPatient } from "./patient.js";
import { drawProblems, loadRefused, onAskingForMore } from "./problems.js";

const POLL_MS = 1000;
// A long stay's record is large, so it is asked for again only this often, or when its bed changes.
const RECORD_MS = 5000;
const SILENT = "The monitor does not answer.";
const LOCKED = "The monitor refuses this page's token. Open the link that it printed.";
const UNKNOWN = "The monitor has no such stay. The link may be mistyped, or be for another ward's monitor.";
const isPhone = matchMedia("(max-width: 52rem)");

let ward = null;
let patient = null;
let alarms = null;
let unknownStay = null;
let record = { mark: null, at: 0 };
let newestRequest = 0;

const chosenStay = () => new URLSearchParams(location.hash.slice(1)).get("stay");
const isHandover = () => location.hash === "#handover";

function drawHeader({ status, beds, open_alarms_of_those_who_left: leftOpen }) {
  const unseen = beds.filter((bed) => bed.open_alarms.length).length;
  const unknown = beds.filter((bed) => bed.risk === null).length;
  const open = beds.reduce((sum, bed) => sum + bed.open_alarms.length, leftOpen);
  document.title = `${status.is_current ? "" : "STALE · "}${open ? `(${open}) ` : ""}Ward monitor`;
  $("#summary").textContent = `${count(beds.length, "bed")} · ${unseen} with an open alarm · ${unknown} with no current risk`;
  const replay = status.replay_is_finished ? "The replay ended on " : "Replay, ";
  $("#clock").textContent = (status.replay_first_minute === null ? "" : replay) + time(now());
  if (status.models.length > 1) $("h1").textContent = "Early warning";
  else if (status.outcome) $("h1").textContent = `Early warning of ${status.outcome}`;
  $("#to-handover").textContent = open ? `Alarms (${open} open)` : "Alarms";
  $("#to-handover").classList.toggle("unseen", open > 0);
  $("#to-handover").setAttribute("aria-current", isHandover());
  $("#to-beds").setAttribute("aria-current", !isHandover() && !(isPhone.matches && chosenStay()));
  $("#synthetic").hidden = !status.is_synthetic;
  $("#fault").hidden = status.is_current;
  fill($("#fault"), !status.is_current && `No risk on this page is current. ${status.fault}`);
}

function draw() {
  const chosen = chosenStay();
  // On a slow link the last patient must leave the screen at the click, and not when the next has come.
  if (chosen !== patient?.stay_id) patient = null;
  if (!ward) return;
  document.body.className = chosen ? "chosen" : isHandover() ? "handover" : "";
  $("#patient").hidden = !chosen;
  $("#alarm-list").hidden = !isHandover();
  drawHeader(ward);
  drawProblems(ward.status, ward.beds);
  drawBeds(ward, chosen);
  drawForm(patient);
  if (isHandover()) drawHandover(alarms, ward.status);
  if (patient) drawPatient(patient, ward.status);
  else if (chosen) {
    const bed = ward.beds.find((each) => each.stay_id === chosen) ?? { stay_id: chosen };
    drawAwaited(bed, chosen === unknownStay ? UNKNOWN : "Loading…");
  }
}

function markSilent(fault) {
  $("#fault").hidden = false;
  $("#fault").textContent = fault;
  if (!ward) return;
  Object.assign(ward.status, { is_current: false, fault });
  record.mark = null;
  for (const bed of [...ward.beds, patient].filter((each) => each && each.state !== "left")) {
    for (const risk of [bed, ...bed.risks]) Object.assign(risk, { state: "stale", risk: null, explanation: fault });
  }
}

async function patientIn(next, stay, isForced) {
  const bed = next.beds.find((each) => each.stay_id === stay);
  const mark = JSON.stringify([stay, bed?.risks, bed?.open_alarms]);
  const isKept = !isForced && patient?.stay_id === stay && mark === record.mark && Date.now() - record.at < RECORD_MS;
  if (isKept) return [{ ...patient, ...bed }, record];
  const found = await api(`stays/${encodeURIComponent(stay)}`);
  return [found && { ...found, shares_bed: bed?.shares_bed }, { mark, at: Date.now() }];
}

async function refresh(isForced = true) {
  const request = ++newestRequest;
  try {
    const next = await api("ward");
    // The address names whoever is shown, so that a reload or a copied link opens the same patient.
    if (!chosenStay() && !isHandover() && !isPhone.matches && next.beds.length) {
      history.replaceState(null, "", linkTo(next.beds[0]));
    }
    const stay = chosenStay();
    const answers = await Promise.all([
      stay ? patientIn(next, stay, isForced) : [null, record],
      isHandover() ? api(`handover?hours=${$("#shift").value}`) : null,
      loadRefused(next.status),
    ]);
    if (request !== newestRequest) return;
    [ward, [patient, record], alarms] = [next, ...answers];
    unknownStay = patient ? null : stay;
    setClock(ward.status);
  } catch (error) {
    if (request !== newestRequest) return;
    markSilent(error instanceof Unauthorised ? LOCKED : SILENT);
  }
  draw();
}

afterAcknowledging(refresh);
onAskingForMore(refresh);
$("#shift").addEventListener("change", refresh);
$("#units select").addEventListener("change", draw);
addEventListener("hashchange", () => {
  draw();
  if (isPhone.matches) scrollTo(0, 0);
  refresh();
});
addEventListener("resize", draw);
// A browser slows a hidden tab's timers, so what it shows on return may be old.
document.addEventListener("visibilitychange", () => document.hidden || refresh());

for (;;) {
  const began = Date.now();
  await refresh(false);
  await new Promise((resolve) => setTimeout(resolve, Math.min(POLL_MS, Math.max(200, began + POLL_MS - Date.now()))));
}

// The acknowledgement form. Each note belongs to the stay for which it was typed, and is kept until it is stored.

import { api } from "./api.js";
import { time } from "./clock.js";
import { count, linkTo, make, title } from "./draw.js";

const form = document.querySelector("#acknowledge");
const button = form.querySelector("button");
// A desk is shared, so a name goes once it is sent, when another patient is opened, or after this long unused.
const NAME_MS = 120000;
const drafts = new Map();
let shown = null;
let nameTimer = null;

const named = (alarm, patient) => `${patient.risks.length > 1 ? `${alarm.model}, ` : ""}${time(alarm.minute)}`;

function draftFor(patient) {
  if (!drafts.has(patient.stay_id)) drafts.set(patient.stay_id, { note: "", alarms: [], saved: "" });
  const draft = Object.assign(drafts.get(patient.stay_id), { patient });
  // Someone else's acknowledgement must not close the form on a nurse who is using it.
  const isInUse = draft.note || draft.isSaving || draft.hasFailed || (draft === shown && form.contains(document.activeElement));
  if (patient.open_alarms.length || !isInUse) {
    draft.alarms = patient.alarms.filter((alarm) => patient.open_alarms.includes(alarm.alarm_id));
  }
  return draft;
}

export function drawForm(patient) {
  const draft = patient && draftFor(patient);
  if (draft !== shown) {
    if (shown) shown.saved = "";
    form.note.value = draft?.note ?? "";
    form.person.value = draft?.hasFailed || draft?.isSaving ? draft.name : "";
  }
  shown = draft;
  form.hidden = !draft?.alarms.length;
  document.querySelector("#saved").textContent = form.hidden ? (draft?.saved ?? "") : "";
  const unsaved = [...drafts.values()].filter((each) => each.hasFailed).map(({ patient: whose }) => {
    const link = make("a", { href: linkTo(whose) }, title(whose));
    return make("li", {}, link, ": the monitor did not confirm your acknowledgement. Send it again.");
  });
  const banner = document.querySelector("#unsaved");
  if (banner.textContent !== unsaved.map((line) => line.textContent).join("")) banner.replaceChildren(...unsaved);
  if (form.hidden) return;
  const first = patient.alarms.find((alarm) => alarm.alarm_id === draft.alarms[0].alarm_id).acknowledgement;
  document.querySelector("#open-alarms").textContent = first
    ? `${first.name} has acknowledged this alarm. You can still add your name and note.`
    : `${count(draft.alarms.length, "open alarm")}: ${draft.alarms.map((alarm) => named(alarm, patient)).join("; ")}`;
  button.textContent = draft.isSaving ? "Saving…" : `Acknowledge for ${title(patient)}`;
  button.disabled = form.note.readOnly = Boolean(draft.isSaving);
}

async function send(draft) {
  draft.name = form.person.value.trim();
  const given = { name: draft.name, note: draft.note.trim() };
  const [alarm] = await Promise.all(draft.alarms.map(({ alarm_id: id }) => api(`alarms/${id}/acknowledgement`, given)));
  const first = alarm.acknowledgement;
  const wasFirst = first.name === given.name && first.note === given.note;
  draft.saved = `Your acknowledgement is saved${wasFirst ? "" : `, after that of ${first.name}`}.`;
  const sent = draft.alarms.map((each) => each.alarm_id);
  draft.patient.open_alarms = draft.patient.open_alarms.filter((id) => !sent.includes(id));
  draft.note = "";
  if (draft === shown) {
    form.note.value = form.person.value = "";
    document.activeElement.blur();
  }
}

export function afterAcknowledging(refresh) {
  form.note.addEventListener("input", () => (shown.note = form.note.value));
  form.addEventListener("input", () => {
    clearTimeout(nameTimer);
    nameTimer = setTimeout(() => (form.person.value = ""), NAME_MS);
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const draft = shown;
    if (!draft || draft.isSaving) return;
    const sending = send(draft);
    draft.isSaving = true;
    drawForm(draft.patient);
    draft.hasFailed = await sending.then(() => false, () => true);
    draft.isSaving = false;
    drawForm(shown?.patient);
    await refresh();
  });
  addEventListener("beforeunload", (event) => [...drafts.values()].some((draft) => draft.note) && event.preventDefault());
}

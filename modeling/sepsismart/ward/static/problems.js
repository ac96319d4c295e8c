// What is wrong with the feeds, and which features have drifted from a model's training data.

import { api } from "./api.js";
import { time } from "./clock.js";
import { $, count, fill, make, rounded } from "./draw.js";

const PAGE = 10;
const LARGEST_REQUEST = 1000;
let wanted = PAGE;
let refused = [];

export async function loadRefused(status) {
  const total = $("#problems").open ? Math.min(wanted, status.refused_rows) : 0;
  const pages = [];
  for (let offset = 0; offset < total; offset += LARGEST_REQUEST) {
    pages.push(api(`refused-rows?limit=${Math.min(LARGEST_REQUEST, total - offset)}&offset=${offset}`));
  }
  refused = (await Promise.all(pages)).flat();
}

export function onAskingForMore(refresh) {
  $("#problems").addEventListener("toggle", refresh);
  $("#more-refused button").addEventListener("click", () => {
    wanted += 10 * PAGE;
    refresh();
  });
}

function driftSection({ name, drift, drifted_features: total }) {
  const share = (part) => `${Math.round(100 * part)}%`;
  const line = ({ label, unit, mark, cut, share: live, trained_share: trained }) => {
    const flag = mark === "above" ? "so" : "not so";
    const what = mark === "missing" ? mark : unit === "flag" ? flag : `${mark} ${rounded(cut)} ${unit ?? ""}`;
    return make("li", {}, `${label}: ${what} in ${share(live)} of hours, and in ${share(trained)} in training.`);
  };
  return total > 0 && [
    make("p", {}, `The last 24 hours differ from the data that ${name} learned from, so its risks may be wrong. Check the feed's codes and units.`),
    make("ul", {}, drift.map(line), total > drift.length && make("li", {}, `And ${total - drift.length} more.`)),
  ];
}

export function drawProblems(status, beds) {
  const shared = new Set(beds.filter((bed) => bed.shares_bed).map((bed) => [bed.care_unit, bed.bed].filter(Boolean).join(" ")));
  const drifted = status.models.filter((model) => model.drifted_features);
  const problems = [
    ...drifted.map((model) => `${count(model.drifted_features, "feature")} of ${model.name} drifted`),
    shared.size && `${count(shared.size, "bed")} with two open stays`,
    status.unknown_encounters && `rows for ${count(status.unknown_encounters, "unknown encounter")}`,
    status.feed_notices.length && `${count(status.feed_notices.length, "part")} of the feeds not read in full`,
    status.refused_rows && `${count(status.refused_rows, "row")} refused in the last 24 h`,
  ].filter(Boolean);
  $("#problems").hidden = !problems.length;
  $("#problems summary").textContent = `Data: ${problems.join("; ")}`;
  fill($("#drift"), drifted.map(driftSection));
  const unlisted = status.unknown_encounters - status.strays.length;
  const lines = [
    ...[...shared].map((bed) => `Bed ${bed} has two open stays. One of them may lack its discharge.`),
    ...status.strays.map((stray) => `${count(stray.rows, "row")} for ${stray.encounter_id}, an encounter that the feed has not admitted.`),
    unlisted > 0 && `And ${count(unlisted, "more unknown encounter")}.`,
    ...status.feed_notices,
    ...refused.map((row) => `${row.place}${row.line ? `, line ${row.line}` : ""}: ${row.fault.replace(/\.$/, "")} (${time(row.minute)}).`),
  ];
  fill($("#feed-problems"), lines.filter(Boolean).map((line) => make("li", {}, line)));
  $("#more-refused").hidden = refused.length >= status.refused_rows;
  $("#more-refused button").textContent = `Show more of the ${status.refused_rows - refused.length} older refused rows`;
}

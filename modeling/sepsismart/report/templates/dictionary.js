const SHOWN = 200, SEARCH = "#search=";
const [input, main, results] = ["input", "main", "#results"].map(name => document.querySelector(name));
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

// A question and the dictionary are both put into these words.
const SAME = [
  [/\b(highest|maximum|maximal|peak|largest|greatest)\b/g, "max"],
  [/\b(lowest|minimum|minimal|nadir|smallest)\b/g, "min"],
  [/\b(average|avg)\b/g, "mean"],
  [/\b(latest|most recent)\b/g, "last"],
  [/\b(first (24 ?(h|hrs?|hours?)|icu day)|1st day|day (1|one))\b/g, "first day"],
  [/\b(die|death|dead|mortality)\b/g, "died"],
  [/\bkidneys?\b/g, "renal"],
  [/\b(time|minutes|hours|delay) to\b/g, "time"],
  [/\b(\d+) (h|hrs?|(icu )?hours?)\b/g, "$1h"],
  [/\b(a|an|the|of|in|on|at|for|during|what|which|did|is|was|were|how|s)\b/g, ""],
  [/(?<=\p{L})ae(?=m)/gu, "e"],
  [/(?<=\p{L}{3})s\b/gu, ""],
];
const words = text =>
  SAME.reduce((plain, rule) => plain.replace(...rule), text.toLowerCase().replace(/[^\p{L}\p{N}%]+/gu, " ")).split(" ").filter(Boolean);
const has = (own, term) => own.some(word => word.startsWith(term));
const itemWords = Object.fromEntries(Object.entries(ITEMS).map(([concept, items]) => [concept, [...new Set(words(items.map(([source, item]) => `${source} ${item}`).join(" ")))]]));

// A column that several tables share is one entry. Only described columns are listed.
const entries = new Map();
for (const section of document.querySelectorAll("section.table")) {
  const [title, about] = ["h1", ".about"].map(name => section.querySelector(name));
  const rank = section.dataset.layer === "marts" ? 0 : 1, titleWords = words(title.textContent);
  const add = (name, meaning, unit, row) => {
    const origin = meaning.querySelector("details");
    const text = origin ? meaning.textContent.slice(0, -origin.textContent.length) : meaning.textContent;
    const key = `${name} ${text} ${unit}`;
    if (!entries.has(key)) {
      const items = itemWords[origin && ORIGINS[origin.dataset.origin][1][0]] ?? [];
      entries.set(key, { name, meaning, unit, rank, named: words(name), text: words(key), items, homes: [], places: [] });
    }
    const entry = entries.get(key);
    entry.places.push({ section, title: title.textContent, row });
    entry.homes.push(...titleWords);
    entry.rank = Math.min(rank, entry.rank);
  };
  add(title.textContent, about, "table");
  for (const row of section.querySelectorAll(".columns tbody tr")) {
    const [name, meaning, unit] = row.cells;
    if (meaning.textContent || !rank) add(name.textContent, meaning, unit.textContent, row);
  }
}

function placeLink({ section, title, row }) {
  const link = element("a", { className: "name chip", href: `#${section.id}`, textContent: title });
  link.dataset.layer = section.dataset.layer;
  if (row) link.addEventListener("click", () => setTimeout(() => {
    document.querySelector(".found")?.classList.remove("found");
    row.classList.add("found");
    row.scrollIntoView({ block: "center" });
  }));
  return link;
}

// A word counts most in the name, then in the meaning, a table's name and a raw item.
function match(entry, terms) {
  const weights = terms.map(term =>
    entry.named.includes(term) ? 5 : has(entry.named, term) || entry.text.includes(term) ? 3 : has(entry.text, term) || has(entry.homes, term) ? 2 : has(entry.items, term) ? 1 : 0);
  const unasked = entry.named.filter(word => !terms.some(term => word.startsWith(term))).length;
  return { entry, met: weights.filter(Boolean).length, score: weights.reduce((a, b) => a + b, 0) - unasked - 4 * entry.rank };
}

function search(query) {
  const terms = words(query), matches = [...entries.values()].map(entry => match(entry, terms));
  const most = matches.reduce((best, { met }) => Math.max(best, met), 1);
  const found = matches.filter(({ met }) => met === most);
  found.sort((a, b) => b.score - a.score || a.entry.name.localeCompare(b.entry.name));
  const lead = found.length && most < terms.length ? `Nothing has every word. With ${most} of them, ` : "";
  results.querySelector("p").textContent = `${lead}${found.length} found${found.length > SHOWN ? `, of which these are the first ${SHOWN}` : ""}.`;
  const table = results.querySelector("table");
  table.replaceChildren();
  for (const { entry } of found.slice(0, SHOWN)) {
    const row = table.insertRow(), meaning = entry.meaning.cloneNode(true), places = element("div");
    places.append(...entry.places.map(placeLink));
    meaning.insertBefore(places, meaning.querySelector("details"));
    Object.assign(row.insertCell(), { className: "name", textContent: entry.name });
    row.insertCell().append(...meaning.childNodes);
    Object.assign(row.insertCell(), { className: "unit", textContent: entry.unit });
  }
}

function showOrigin(details) {
  const [sql, concepts] = ORIGINS[details.dataset.origin];
  concepts.filter(concept => ITEMS[concept]).forEach((concept, at) => {
    const part = element("details", { open: at === 0 && concepts[0] === concept });
    part.append(element("summary", { textContent: concept === concepts[0] ? concept : `Can also depend on ${concept}` }));
    for (const source of new Set(ITEMS[concept].map(([source]) => source))) {
      const items = ITEMS[concept].filter(item => item[0] === source).map(([, item, rows]) => `${item}, ${rows.toLocaleString("en")} row${rows === 1 ? "" : "s"}`);
      part.appendChild(element("p")).append(element("b", { textContent: `${source}: ` }), items.join("; "));
    }
    details.append(part);
  });
  if (concepts.length && details.children.length === 1) details.append(element("p", { textContent: "No source has a raw row for it." }));
  if (sql) details.append(element("pre", { textContent: sql }));
}

// The address holds the search, so that Back, a reload and a copied link all return to it.
let searched = null;
function follow() {
  const query = location.hash.startsWith(SEARCH) ? new URLSearchParams(location.hash.slice(1)).get("search") : "";
  if (input.value !== query) input.value = query;
  results.hidden = !main.classList.toggle("searching", Boolean(query.trim()));
  if (!results.hidden && query !== searched) search(searched = query);
  for (const link of document.querySelectorAll("nav a")) link.classList.toggle("current", link.hash === location.hash);
}

input.addEventListener("input", () => {
  history[location.hash.startsWith(SEARCH) ? "replaceState" : "pushState"](null, "", SEARCH + encodeURIComponent(input.value));
  follow();
  scrollTo(0, 0);
});
addEventListener("popstate", follow);
addEventListener("hashchange", follow);
document.addEventListener("toggle", ({ target }) => target.dataset.origin && target.children.length === 1 && showOrigin(target), true);
follow();

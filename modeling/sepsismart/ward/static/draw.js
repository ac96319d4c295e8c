// Elements and charts. Text always enters the page as text, never as markup.

const SVG_TAGS = new Set(["svg", "line", "path", "circle", "rect", "text", "title"]);

export function make(tag, attributes = {}, ...children) {
  const node = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

// Redrawing what has not changed would take the focus and the selection from the reader, and lose a click.
function patch(node, next) {
  const [old, fresh] = [[...node.childNodes], [...next.childNodes]];
  fresh.forEach((child, at) => {
    const before = old[at];
    if (!before) node.append(child);
    else if (before.isEqualNode(child)) return;
    else if (before.hasChildNodes() && before.cloneNode().isEqualNode(child.cloneNode())) patch(before, child);
    else before.replaceWith(child);
  });
  old.slice(fresh.length).forEach((child) => child.remove());
}

export function fill(node, ...children) {
  const focused = node.contains(document.activeElement) && document.activeElement.getAttribute("href");
  patch(node, make("div", {}, ...children));
  if (!focused || node.contains(document.activeElement)) return;
  [...node.querySelectorAll("a")].find((link) => link.getAttribute("href") === focused)?.focus({ preventScroll: true });
}

export const $ = (selector) => document.querySelector(selector);
export const rounded = (value) => +value.toPrecision(Math.abs(value) < 1000 ? 3 : 6);
export const count = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;
export const title = (bed) => (bed.bed ? `Bed ${bed.bed}` : bed.stay_id.startsWith("bed-") ? `Encounter ${bed.encounter_id ?? "with no bed"}` : `Stay ${bed.stay_id}`);
export const linkTo = (bed) => `#${new URLSearchParams({ stay: bed.stay_id })}`;

export function percent(risk) {
  if (risk < 0.001) return "<0.1%";
  return `${(100 * risk).toFixed(risk < 0.1 ? 1 : 0)}%`;
}

// A line through [x, y] points, broken wherever a point is null.
function path(points) {
  const steps = points.map((point, i) => point && `${points[i - 1] ? "L" : "M"}${point} h0`);
  return make("path", { class: "line", d: steps.filter(Boolean).join(" ") });
}

export function riskTrace(predictions, threshold, hoursSoFar, width) {
  const [left, right, top, bottom] = [42, width - 8, 10, 180];
  const fresh = predictions.filter((p) => !p.is_stale || p.alarm);
  const highest = Math.max(1.3 * threshold, ...fresh.map((p) => p.probability), 0.004);
  const tick = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25].find((t) => highest <= 5 * t) ?? 0.25;
  const ceiling = Math.min(1, Math.ceil(highest / tick) * tick);
  const lastHour = Math.max(6, hoursSoFar, predictions.at(-1).hour);
  const x = (hour) => left + ((right - left) * hour) / lastHour;
  const y = (risk) => bottom - ((bottom - top) * Math.min(risk, ceiling)) / ceiling;
  const label = "Risk by hour, with the alarm threshold";
  const chart = make("svg", { class: "trace", width, height: 206, role: "img", "aria-label": label });
  const gap = (from, to) =>
    make("rect", { class: "gap", x: x(from), y: top, width: x(to) - x(from), height: bottom - top });

  chart.append(...predictions.filter((p) => p.is_stale).map((p) => gap(Math.max(0, p.hour - 1), p.hour)));
  if (hoursSoFar > predictions.at(-1).hour + 1.1) chart.append(gap(predictions.at(-1).hour, hoursSoFar));
  for (let risk = 0; risk <= ceiling + 1e-9; risk += tick) {
    chart.append(
      make("line", { class: "grid", x1: left, x2: right, y1: y(risk), y2: y(risk) }),
      make("text", { x: left - 6, y: y(risk) + 4, "text-anchor": "end" }, `${+(100 * risk).toFixed(1)}%`),
    );
  }
  const every = [1, 2, 6, 12, 24, 48, 168, 720].find((hours) => x(hours) - left > 48) ?? 4800;
  for (let hour = 0; hour <= lastHour; hour += every) {
    chart.append(make("text", { x: x(hour), y: bottom + 20, "text-anchor": "middle" }, `${hour} h`));
  }
  chart.append(
    make("line", { class: "threshold", x1: left, x2: right, y1: y(threshold), y2: y(threshold) }),
    path(predictions.map((p) => (p.is_stale ? null : [x(p.hour), y(p.probability)]))),
    ...fresh.map((p) =>
      make(
        "circle",
        { class: p.alarm ? "point at-alarm" : "point", cx: x(p.hour), cy: y(p.probability), r: p.alarm ? 3.5 : 2 },
        make("title", {}, `Hour ${+p.hour.toFixed(1)}: ${percent(p.probability)}`),
      ),
    ),
  );
  return chart;
}

export function sparkline(values) {
  const known = values.filter((value) => value != null);
  const [low, high] = [Math.min(...known), Math.max(...known)];
  const y = (value) => (high > low ? 20 - (18 * (value - low)) / (high - low) : 11);
  const points = values.map((value, i) => (value == null ? null : [120 - 5 * (values.length - 1 - i), y(value)]));
  return make("svg", { width: 120, height: 22, "aria-hidden": true }, path(points));
}

export function effectBar(effect, largest) {
  const [length, kind] = [(60 * Math.abs(effect)) / largest, effect > 0 ? "raises" : "lowers"];
  return make(
    "svg",
    { width: 120, height: 14, role: "img", "aria-label": `${kind} the risk` },
    make("rect", { class: kind, x: effect > 0 ? 60 : 60 - length, width: length, height: 14, rx: 2 }),
  );
}

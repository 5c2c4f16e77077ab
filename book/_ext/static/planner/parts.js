// Small parts of the page, and values as text.

const knownUnits = new Map();

// A value in a unit that is given by its text. A large count is as the field writes it, such as 405B.
function showIn(value, unit, digits = 3) {
  if (!Number.isFinite(value)) return "–";
  if (unit === "%" && Math.abs(value) < PLANNER.leastShare) return "0%";
  if (!unit && value >= 1e9 && value < 1e16) return value < 1e12 ? `${showNumber(value / 1e9, digits)}B` : `${showNumber(value / 1e12, digits)}T`;
  if (!knownUnits.has(unit)) knownUnits.set(unit, readUnit(unit));
  return showValue(value, knownUnits.get(unit), digits);
}

// A half goes to the even number, as in Python.
const nearestWhole = (value) => (value % 1 === 0.5 ? 2 * Math.round(value / 2) : Math.round(value));

const button = (label, onclick, properties) => element("button", { type: "button", onclick, ...properties }, ...[label].flat());

// Where a value came from, as a word that links to its source.
function mark({ kind, note = "", link }) {
  const properties = { className: `pm-mark pm-is-${kind.split(" ")[0]}`, title: note };
  return link ? element("a", { ...properties, href: link }, kind) : element("span", properties, kind);
}

// Replace an element's children unless they would look the same, which keeps a link under the pointer.
function fill(parent, ...children) {
  const next = element("div", {}, ...children);
  if (next.innerHTML !== parent.innerHTML) parent.replaceChildren(...next.childNodes);
}

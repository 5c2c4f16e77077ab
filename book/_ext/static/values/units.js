// Units, read as `core/text/units.py` reads them. `UNIT_TABLES` is generated from that module.

// A message for the reader about something that they wrote.
class InputError extends Error {}

const NO_UNIT = { text: "", size: [1, 1], powers: {} };

// Letter case is forgiven unless it decides the unit, as in Gb and GB.
function symbolFor(word) {
  const { spellings } = UNIT_TABLES;
  if (Object.hasOwn(spellings, word)) return spellings[word];
  const alike = Object.keys(spellings).filter((spelled) => spelled.toLowerCase() === word.toLowerCase());
  const matches = [...new Set(alike.map((spelled) => spellings[spelled]))].sort();
  if (matches.length > 1) throw new InputError(`the unit “${word}” could be ${matches.join(" or ")}; write one of them`);
  if (!matches.length || word.length === 1) throw new InputError(`unknown unit “${word}”`);
  return matches[0];
}

function timesPower(unit, other, exponent) {
  const powers = { ...unit.powers };
  for (const [name, power] of Object.entries(other.powers)) powers[name] = (powers[name] ?? 0) + power * exponent;
  const [top, bottom] = exponent < 0 ? [other.size[1], other.size[0]] : other.size;
  return {
    size: [unit.size[0] * top ** Math.abs(exponent), unit.size[1] * bottom ** Math.abs(exponent)],
    powers: Object.fromEntries(Object.entries(powers).filter(([, power]) => power)),
  };
}

function readUnit(written) {
  const text = written.trim();
  if (!text) return NO_UNIT;
  if (text.toLowerCase() === "dbm") return UNIT_TABLES.dBm;
  const signs = { "%": "percent", "×": "x", "°C": "K", µ: "u", μ: "u" };
  const tokens = text
    .replace(/%|×|°C|[µμ]/g, (sign) => signs[sign])
    .replace(/[A-Za-z]+(-[A-Za-z]+)+/g, "($&)") // as in per GPU-hour
    .replace(/\s*(\bper\b|\ban?\s|\/)\s*/g, "/")
    .replace(/(?<=[\w)])(\s*[·*]\s*|-|\s+)(?=[A-Za-z(])/g, "*")
    .match(/[A-Za-z]+(\^-?\d)?|./g);
  const unreadable = new InputError(`cannot read the unit “${text.slice(0, 60)}”`);

  function factor() {
    const token = tokens.shift();
    if (token === "(") {
      const inside = product();
      if (tokens.shift() === ")") return inside;
    }
    if (!/^[A-Za-z]/.test(token ?? "")) throw unreadable;
    const [word, exponent = 1] = token.split("^");
    const [size, powers] = UNIT_TABLES.units[symbolFor(word)];
    return timesPower(NO_UNIT, { size, powers }, Number(exponent));
  }

  function product(unit = factor()) {
    while (["*", "/"].includes(tokens[0])) {
      const exponent = tokens.shift() === "*" ? 1 : -1;
      unit = timesPower(unit, factor(), exponent);
    }
    return unit;
  }

  if (text.length > 60) throw unreadable;
  const unit = tokens[0] === "/" ? product(NO_UNIT) : product();
  if (tokens.length) throw unreadable;
  return { ...unit, text };
}

const hasNoDimension = (unit) => !Object.keys(unit.powers).length;
const haveOneDimension = (one, other) => hasNoDimension(timesPower(one, other, -1));
const toBase = (number, { size, logarithmic }) => ((logarithmic ? 10 ** (number / 10) : number) * size[0]) / size[1];

function fromBase(value, { size, logarithmic }) {
  const linear = (value * size[1]) / size[0];
  return logarithmic ? 10 * Math.log10(linear) : linear;
}

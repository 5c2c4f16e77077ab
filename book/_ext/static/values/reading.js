// Values in digits, read as the command line reads them. A field is from `charts/fields.py`.
// A test holds that this gives the library's value or a message, and never another value.

const NUMBER = /^([-+]?)([.,]?\d(?:[.,]?\d|[ '_]\d{3}(?!\d))*\.?)(?:[eE]([-+]?\d+))?(.*)$/;
const CURRENCY = new RegExp(UNIT_TABLES.currency, "gi");
const CENTS = new RegExp(UNIT_TABLES.cents, "gi");
const DOTTED_THOUSANDS = /^[1-9]\d{0,2}\.\d{3}$/;

function tidy(text) {
  if (text.length > UNIT_TABLES.maxText) throw new InputError(`a value may have at most ${UNIT_TABLES.maxText} characters`);
  const plain = text.replace(/[⁰¹²³⁴-⁹]+/g, "^$&").normalize("NFKC").replaceAll("−", "-").replaceAll("’", "'");
  return plain.trim().replace(/\s+/g, " ");
}

// The digits with no thousands marks, and a dot as the decimal mark.
function plainDigits(written) {
  const digits = written.replace(/[ '_]/g, "");
  if (/^([1-9]\d{0,2}(,\d{3})+|\d*)(\.\d*)?$/.test(digits)) return digits.replaceAll(",", "");
  if (/^([1-9]\d{0,2}(\.\d{3})+|\d*)(,\d*)?$/.test(digits) && !/^\d{4,},\d{3}$/.test(digits)) {
    return digits.replaceAll(".", "").replace(",", ".");
  }
  throw new InputError(`cannot tell the decimal mark from the thousands marks in “${digits}”`);
}

// Tell the k of `47k GPU-hours` from that of `120kW`.
function splitMultiplier(rest, expected) {
  const { multipliers, suffixes } = UNIT_TABLES;
  const [, word, unit] = rest.match(/^\s*([A-Za-z]*)(.*)/);
  if (Object.hasOwn(multipliers, word.toLowerCase())) return [multipliers[word.toLowerCase()], unit];
  if (["m", "b", "t"].includes(rest) && hasNoDimension(expected)) return [suffixes[rest.toUpperCase()], ""];
  if (["G", "T"].includes(word) && !unit && expected.text.endsWith("b/s")) return [1, `${word}b/s`];
  const isUnit = (word === "K" && expected.powers.temperature) || (word === "B" && (expected.powers.data || unit.startsWith("/")));
  return Object.hasOwn(suffixes, word) && !isUnit ? [suffixes[word], unit] : [1, rest];
}

function splitQuantity(text, field) {
  const found = text.match(NUMBER);
  if (!found) throw new InputError(text ? `“${text}” is not a number in digits` : "a value is needed");
  const [, sign, digits, exponent, rest] = found;
  const [multiplier, unitText] = splitMultiplier(rest, field.unit);
  const power = Number(exponent ?? 0) + Math.round(Math.log10(multiplier));
  if (field.range.whole && multiplier === 1 && !exponent && DOTTED_THOUSANDS.test(digits)) {
    throw new InputError(`“${text}” is ambiguous as a count; write it without the dot`);
  }
  // One conversion from decimal keeps 16.1k whole.
  const number = Number(`${sign}${plainDigits(digits)}e${power}`);
  if (Math.abs(power) > 90 || Math.abs(number) > 1e100) throw new InputError(`“${text}” is too large or too small to compute with`);
  return { text, number, multiplier, unit: readUnit(unitText) };
}

function isWithin(value, { low = -Infinity, high = Infinity, open_low, open_high }) {
  return (open_low ? value > low : value >= low) && (open_high ? value < high : value <= high);
}

const isAllowed = (value, range) => isWithin(value, range) && (!(range.whole || range.is_switch) || Number.isInteger(value));

function checkedValue({ text, number, unit }, field) {
  if (!haveOneDimension(unit, field.unit)) {
    const example = field.unit.text && `, such as ${field.unit.text}`;
    throw new InputError(hasNoDimension(unit) ? `“${text}” needs a unit${example}` : `“${text}” must be ${field.dimension}${example}`);
  }
  const value = toBase(number, unit);
  if (!Number.isFinite(value)) throw new InputError(`“${text}” is too large or too small to compute with`);
  if (isAllowed(value, field.range)) return value;
  const hint = field.range.high === 1 && !unit.text && value > 1 && value <= 100 ? `; did you mean ${value}%?` : "";
  throw new InputError(`it must be ${field.range.is_switch ? "0 or 1" : field.allowed}, not ${text}${hint}`);
}

// The one quantity in some text, or the two ends of its range.
function quantitiesIn(written, field) {
  let text = tidy(written).replace(/^(~|≈|about )\s*/i, "");
  if (field.miscount && new RegExp(field.miscount[0], "i").test(text)) throw new InputError(field.miscount[1]);
  if (field.range.is_switch) text = text.replace(/^(yes|true)$/i, "1").replace(/^(no|false)$/i, "0");
  if (field.range.is_money) {
    text = text.replace(CURRENCY, "").replace(CENTS, "%").trim();
    if (DOTTED_THOUSANDS.test(text)) throw new InputError(`“${text}” is ambiguous as a price; add or remove a digit`);
  }
  const range = text.match(/^(.*?[^eE^ ])(?: to | ?[-–] ?)(\d.*)$/i);
  if (!range) return [splitQuantity(text, field)];
  const [low, high] = range.slice(1).map((end) => splitQuantity(end, field));
  if (!low.unit.text) {
    if (low.multiplier === 1 && high.multiplier > 1) throw new InputError(`write both ends of “${text}” in full`);
    low.unit = high.unit;
  }
  return [low, high];
}

// The same in base units.
function readEnds(written, field) {
  const ends = quantitiesIn(written, field).map((end) => checkedValue(end, field));
  if (ends[0] >= ends[1]) throw new InputError("a range must run from low to high");
  return ends;
}

// The value that some text gives, in base units. Anything else throws an InputError.
function readValue(text, field) {
  const [value, ...others] = readEnds(text, field);
  if (others.length) throw new InputError(`“${text}” is a range, and one value is needed`);
  return value;
}

// The code of each currency that some text names.
function currenciesIn(text) {
  const marks = (text.match(CURRENCY) ?? []).map((mark) => mark.toUpperCase());
  return [...new Set(marks.map((mark) => UNIT_TABLES.currencyCodes[mark] ?? mark))];
}

// Numbers for people to read, as `core/text/printing.py` writes them.

// To so many significant figures, or all those of the whole part.
function showNumber(value, digits = 3) {
  const size = Math.abs(value);
  if (size === Infinity) return value > 0 ? "∞" : "-∞";
  if (!size) return "0";
  if (size < 1e-5 || size >= 1e13) return Number(value.toPrecision(digits)).toExponential();
  const decimals = Math.max(0, digits - 1 - Math.floor(Math.log10(size)));
  // Rounding twice keeps a tie from falling either way with the last bit of a float.
  const [whole, fraction = ""] = Number(size.toPrecision(13)).toFixed(decimals).split(".");
  const tail = fraction.replace(/0+$/, "");
  return (value < 0 ? "-" : "") + whole.replace(/\B(?=(\d{3})+$)/g, ",") + (tail && `.${tail}`);
}

function attach(number, unit) {
  if (number === "1" && unit === "days") return "1 day";
  return ["", "%", "x"].includes(unit) || unit[0] === "/" ? number + unit : `${number} ${unit}`;
}

// A value in base units as text in a unit, which `readValue` can read back.
const showValue = (value, unit, digits = 3) => attach(showNumber(fromBase(value, unit), digits), unit.text);

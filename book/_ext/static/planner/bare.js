// Numbers that are typed without their unit.

const FROM_BILLIONS = 1e9;

function lastQuantityIn(text, field) {
  try {
    return quantitiesIn(text, field).at(-1);
  } catch (error) {
    if (!(error instanceof InputError)) throw error; // the plan has the message
  }
}

// A bare number with the unit that its box showed, or with the B or T of a large count.
function completed(text, field, shown = "") {
  const [typed, before] = [text, shown].map((each) => lastQuantityIn(each, field));
  if (!typed) return text;
  if (typed.unit.text) return field.range.is_money && hasNoDimension(typed.unit) ? attach(text, field.unit.text) : text;
  const { text: unit } = before && haveOneDimension(before.unit, field.unit) ? before.unit : field.unit;
  if (field.range.is_money && unit) return attach(text, unit.replace("%", currenciesIn(text).length ? "" : "cents"));
  if (unit && field.unit.text) return attach(text, unit);
  const isShort = typed.multiplier === 1 && typed.number < 1000 && before?.multiplier >= FROM_BILLIONS;
  return isShort ? text + shown.match(/\s*[a-z]+$/i) : text;
}

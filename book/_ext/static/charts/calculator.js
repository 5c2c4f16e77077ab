// A calculator's read-out and inputs, in HTML. `charts/calculators.py` describes them in `usermeta`.

const BOX_DIGITS = 4;
let inputsMade = 0;

const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

// A slider, and a box that takes a value in digits with its unit.
// `autocomplete` is off, or Back would restore the inputs and not the results.
function sliderRow({ label, field, start, ends: [low, high], track, log }, set) {
  const id = `pm-control-${++inputsMade}`;
  const range = element("input", { type: "range", autocomplete: "off", ariaLabel: label, ...track });
  const box = element("input", { id, type: "text", autocomplete: "off", autocapitalize: "off", spellcheck: false, enterKeyHint: "done" });
  const message = element("p", { id: `${id}-message`, role: "status" });
  box.setAttribute("aria-describedby", message.id);
  const text = (value, digits = BOX_DIGITS) => showValue(value, field.unit, digits);
  let used;

  function say(words, isError = false) {
    message.textContent = words;
    box.ariaInvalid = isError;
  }

  function use(value) {
    used = value;
    range.ariaValueText = text(value);
    say("");
  }

  function moveTo(value) {
    use(value);
    const shown = Number(fromBase(value, field.unit).toPrecision(10));
    const within = clamp(shown, low, high);
    range.value = log ? Math.log10(within) : within;
    if (shown !== within) say(`Using ${text(value, 10)}, beyond the slider’s end.`);
  }

  // Rounded, so that the box shows the very value that is used.
  function valueOnTrack() {
    if (range.valueAsNumber >= track.max) return high;
    if (range.valueAsNumber <= track.min) return low;
    const shown = log ? Number((10 ** range.valueAsNumber).toPrecision(3)) : range.valueAsNumber;
    return clamp(field.range.whole ? Math.round(shown) : shown, low, high);
  }

  range.addEventListener("input", () => {
    use(toBase(valueOnTrack(), field.unit));
    box.value = text(used);
    set(used);
  });
  box.addEventListener("change", () => {
    try {
      moveTo(readValue(box.value, field));
      set(used);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      say(`${sentence(error.message)} Still using ${text(used)}.`, true);
    }
  });
  moveTo(start);
  box.value = text(start);
  return element("div", { className: "pm-control" }, element("label", { htmlFor: id }, label), range, box, message);
}

function menuRow({ label, options }, set) {
  const id = `pm-control-${++inputsMade}`;
  const menu = element("select", { id, autocomplete: "off" }, ...options.map((option) => new Option(option)));
  menu.addEventListener("change", () => set(menu.value));
  return element("div", { className: "pm-control" }, element("label", { htmlFor: id }, label), menu);
}

// Take the inputs and the title out of a calculator's spec, and give the HTML that stands for them.
// `onChange` gets each new setting, which is also kept in the spec for the next drawing.
function calculatorPanel(spec, onChange) {
  const { sliders, choice } = spec.usermeta;
  const parameter = (signal) => spec.params.find(({ name }) => name === signal);
  const setter = ({ signal }) => (value) => onChange(signal, (parameter(signal).value = value));
  delete spec.title;
  for (const each of spec.params) delete each.bind;
  for (const { signal, start } of sliders) {
    delete parameter(signal).expr;
    parameter(signal).value = start;
  }
  const readout = element("output", { className: "pm-readout" });
  const rows = sliders.map((slider) => sliderRow(slider, setter(slider)));
  if (choice) rows.unshift(menuRow(choice, setter(choice)));
  return {
    panel: element("div", { className: "pm-calculator" }, readout, ...rows),
    showResults: (view) => readout.replaceChildren(...view.signal("readout").map((line) => element("span", {}, line))),
  };
}

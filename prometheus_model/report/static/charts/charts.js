// Replace each static chart with a live one that fits its column.
(function () {
  const NARROW = 520;

  const format = (value) =>
    value.toLocaleString("en", Math.abs(value) >= 1000 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 4 });

  // Move a slider to a value in its own unit, kept within its ends. Anything else is ignored.
  function setSlider(view, { name, log, range }, value) {
    const position = log ? Math.log10(value) : value;
    if (!Number.isNaN(position)) view.signal(`${name}_slider`, Math.min(+range.max, Math.max(+range.min, position)));
  }

  // A logarithmic slider's own position means nothing to a reader, so show the value it sets.
  function label(view, slider, canType) {
    const { name, label, unit, range } = slider;
    const output = document.createElement("output");
    const box = canType && Object.assign(document.createElement("input"), { type: "number", step: "any", ariaLabel: label });
    if (box) {
      output.append(box, unit);
      box.addEventListener("change", async () => {
        setSlider(view, slider, box.valueAsNumber);
        await view.runAsync();
        show(name, view.signal(`${name}_shown`));
      });
    }
    function show(_, value) {
      range.setAttribute("aria-valuetext", format(value) + unit);
      if (box) box.value = format(value).replaceAll(",", "");
      else output.textContent = format(value) + unit;
    }
    range.closest(".vega-bind").querySelector(".vega-bind-name").textContent = label;
    range.ariaLabel = label;
    range.nextElementSibling.replaceWith(output);
    view.addSignalListener(`${name}_shown`, show);
    show(name, view.signal(`${name}_shown`));
  }

  // The address holds the settings, so that it can be shared.
  async function keepInAddress(view, sliders, choice, menu) {
    const given = new URLSearchParams(location.search);
    for (const slider of sliders) if (given.get(slider.name)) setSlider(view, slider, Number(given.get(slider.name)));
    if ([...menu.options].some((option) => option.value === given.get(choice))) view.signal(choice, given.get(choice));
    await view.runAsync();
    let pending;
    const save = () => {
      const settings = sliders.map(({ name }) => [name, +view.signal(`${name}_shown`).toPrecision(7)]);
      history.replaceState(null, "", `?${new URLSearchParams([[choice, view.signal(choice)], ...settings])}`);
    };
    // Browsers limit how often the address may change.
    const saveSoon = () => {
      clearTimeout(pending);
      pending = setTimeout(save, 150);
    };
    for (const signal of [choice, ...sliders.map(({ name }) => `${name}_shown`)]) view.addSignalListener(signal, saveSoon);
  }

  async function enliven(chart) {
    const spec = JSON.parse(chart.querySelector("script").textContent);
    const holder = chart.appendChild(document.createElement("div"));
    spec.width = chart.clientWidth;
    if (spec.width < NARROW) {
      Object.assign(spec.config.legend, { columns: 2, labelFontSize: 11 });
      Object.assign(spec.config.axis, { labelFontSize: 10, labelLimit: 150, titleFontSize: 11 });
      spec.config.title.fontSize = 12;
      spec.config.text.fontSize = 10;
    }
    const { view } = await vegaEmbed(holder, spec, { renderer: "svg", actions: false });
    chart.querySelector(".pm-static").remove();
    const { sliders = [], choice } = spec.usermeta ?? {};
    holder.querySelectorAll("input[type=range]").forEach((range, index) => (sliders[index].range = range));
    for (const slider of sliders) label(view, slider, Boolean(choice));
    if (choice) await keepInAddress(view, sliders, choice, holder.querySelector("select"));
    chart.view = view;
    let width = spec.width;
    new ResizeObserver(() => {
      if (chart.clientWidth && chart.clientWidth !== width) view.width((width = chart.clientWidth)).runAsync();
    }).observe(chart);
  }

  document.querySelectorAll(".pm-chart").forEach(enliven);
})();

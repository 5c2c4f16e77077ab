// Replace each static picture with a live chart that fits its column, once a reader comes near it.
// The live chart's Vega view is `chart.view`. This file's name sorts last, so that it runs last.

function prepare(chart) {
  const spec = JSON.parse(chart.querySelector("script").textContent);
  const picture = chart.querySelector(".pm-static");
  const plot = element("div", { className: "pm-drawing" });
  // A picture shrinks on a phone and a live chart does not. Keeping its room keeps the page still.
  plot.style.minHeight = `${picture.querySelector("svg").getAttribute("height")}px`;
  picture.replaceWith(plot);
  plot.append(picture);
  const calculator = spec.usermeta?.sliders && calculatorPanel(spec, change);
  if (calculator) plot.after(calculator.panel);

  let width, latest;
  // A view takes one change at a time. Each step gets the view, and gives the one to show.
  const inTurn = (step) => (latest = Promise.resolve(latest).then(step));

  function drawn() {
    if (!chart.clientWidth || chart.clientWidth === width) return latest;
    width = chart.clientWidth;
    chart.view = undefined;
    return inTurn(async (old) => {
      const view = await drawView(spec, width);
      old?.finalize();
      if (plot.contains(ring)) closeTooltip();
      plot.replaceChildren(view.container());
      plot.style.minHeight = "";
      calculator?.showResults(view);
      return (chart.view = view);
    });
  }

  function change(signal, value) {
    closeTooltip();
    drawn();
    inTurn(async (view) => {
      await view.signal(signal, value).runAsync();
      await wrapLegend(view, width);
      calculator.showResults(view);
      return view;
    });
  }

  answerReader(plot, drawn);
  chart.addEventListener("focusin", drawn);
  const nearScreen = new IntersectionObserver((seen) => seen.at(-1).isIntersecting && drawn(), { rootMargin: "300px" });
  // Observing afresh reports at once, so a new width redraws only the charts that are near.
  new ResizeObserver(() => {
    nearScreen.disconnect();
    nearScreen.observe(chart);
  }).observe(chart);
}

document.querySelectorAll(".pm-chart").forEach(prepare);

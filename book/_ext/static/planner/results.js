// The results. Each part is an element, and a function that shows a plan and any pinned one in it.

const valueIn = (plan, node) => plan.values?.of(node) ?? NaN;

const resultFor = (node) => RESULTS.find((result) => result.node === node);

function showResult(plan, { node, unit, isCost }) {
  const value = valueIn(plan, node);
  if (!isCost || !Number.isFinite(value)) return showIn(value, unit);
  return attach(value >= 1e6 && value < 1e9 ? `${showNumber(value / 1e6)}M` : showIn(value, unit), plan.currency);
}

const inColour = (place, part) => (part.style.setProperty("--pm-part", `var(--pm-series-${place})`), part);
const cells = (texts, tag = "span") => texts.map((text) => element(tag, { className: "pm-value" }, text));
const columnHeads = (plans) => (plans.length > 1 ? cells(["This plan", "Pinned"], "small") : []);

// A bar for each plan, drawn to one scale, over a key that gives its parts in numbers.
function bar({ title, unit, parts }, plans) {
  const amounts = plans.map((plan) => Object.values(parts).map((node) => Math.max(0, valueIn(plan, node)) || 0));
  const longest = Math.max(...amounts.map((each) => each.reduce((a, b) => a + b)));
  const strips = amounts.map((each) => {
    const pieces = each.map((amount, place) => inColour(place, element("span", { style: `width: ${(100 * amount) / longest || 0}%` })));
    return element("div", { className: "pm-strip", ariaHidden: "true" }, ...pieces);
  });
  const keys = Object.entries(parts).map(([label, node], place) => {
    const texts = plans.map((plan) => showResult(plan, { node, unit }));
    return inColour(place, element("li", { className: "pm-row" }, element("span", {}, label), ...cells(texts)));
  });
  const heading = element("div", { className: "pm-row pm-heading" }, element("b", {}, title), ...columnHeads(plans));
  return element("div", { className: "pm-bar" }, heading, ...strips, element("ul", {}, ...keys));
}

// A result, which opens to its working.
function resultRow(result) {
  const { fold: row, summary, show: showWorking } = workingFold(result.node, result.node);
  summary.className = "pm-row";
  row.className = "pm-result";
  row.dataset.node = result.node;
  function show(plans) {
    const [shown] = plans;
    row.dataset.value = valueIn(shown, result.node);
    if (shown.values) row.hidden = !plans.some((plan) => Number.isFinite(valueIn(plan, result.node)));
    fill(summary, element("span", {}, result.label), ...cells(plans.map((plan) => showResult(plan, result))));
    showWorking(shown.values);
  }
  return { row, show };
}

// The inputs in which two plans differ.
function differences(plans) {
  function text(plan, name) {
    if (name === "platform") return describeMix(plan.platforms);
    if (name === "target") return plan.target ? `${plan.target.node} ${showValue(plan.target.value, plan.target.unit)}` : "";
    if (!PLANNER.inputs[name]) return plan[name];
    const numbers = plan.values ? nodesFor(plan.graph, name).map((node) => plan.values.of(node)) : [];
    return [...new Set(numbers.map((value) => showIn(value, PLANNER.inputs[name].unit.text, 6)))].join(" and ");
  }
  const names = new Set(plans.flatMap(({ entries }) => Object.keys(entries)).filter((name) => name !== "scenario"));
  const rows = [...names].map((name) => [name, plans.map((plan) => text(plan, name) || "–")]).filter(([, [one, other]]) => one !== other);
  return [
    element("div", { className: "pm-row pm-heading" }, element("b", {}, "Inputs that differ"), ...columnHeads(plans)),
    ...rows.map(([name, texts]) => element("div", { className: "pm-row" }, element("code", {}, name), ...cells(texts))),
    element("p", { className: "pm-note" }, `${rows.length ? "" : "None yet: change any input. "}The pinned plan: ${statusOf(plans[1])}`),
  ];
}

function resultsPanel() {
  const [compared, bars] = [element("div", { className: "pm-differences" }), element("div")];
  const sections = Object.entries(PLANNER.sections).map(([title, results]) => {
    const heading = element("div", { className: "pm-row pm-heading" });
    const rows = results.map((result) => resultRow(result));
    return { title, heading, rows, section: element("div", { className: "pm-section" }, heading, ...rows.map(({ row }) => row)) };
  });
  const panel = element("div", {}, compared, bars, ...sections.map(({ section }) => section));
  function show(plan, against) {
    const plans = against ? [plan, against] : [plan];
    panel.classList.toggle("pm-two-plans", Boolean(against));
    fill(compared, ...(against ? differences(plans) : []));
    fill(bars, ...PLANNER.bars.map((each) => bar(each, plans)));
    for (const { title, heading, rows, section } of sections) {
      fill(heading, element("b", {}, title), ...columnHeads(plans));
      for (const row of rows) row.show(plans);
      section.hidden = rows.every(({ row }) => row.hidden);
    }
  }
  function openResult(node) {
    const row = panel.querySelector(`[data-node="${node}"]`);
    row.open = true;
    row.querySelector("summary").focus({ preventScroll: true });
    row.scrollIntoView({ block: "start" });
  }
  return { panel, show, openResult };
}

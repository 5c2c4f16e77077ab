// What stands at the top: the large figures, and under them the advice and what the plan rests on.

const costShown = (plan) => Object.keys(PLANNER.headlines).find((node) => resultFor(node).isCost && Number.isFinite(valueIn(plan, node)));
const isAsItRan = (plan) => [...plan.settings.keys()].every((name) => name === "scenario" || PLANNER.inputs[name]?.range.is_money);

function statusOf({ limit, problems }) {
  if (limit) return limit.sentence;
  const [name, problem] = [...problems][0];
  return `Check ${name}: ${ended(problem)}`;
}

// A large figure, which is none for a run that is impossible.
function headline(plan, node) {
  const { unit, isCost } = resultFor(node);
  return plan.limit?.isFatal && (isCost || unit === "days") ? "–" : showResult(plan, { node, unit, isCost });
}

// The figures and the largest loss, which stay in view. While `plan` has a problem they show `shown`.
function headlines(openResult, goTo) {
  const figures = Object.entries(PLANNER.headlines).map(([node, [label, ends]]) => {
    const [value, range, real, pinned] = [element("b"), element("small"), element("small", { className: "pm-real" }), element("small")];
    return { node, ends, value, range, real, pinned, figure: button([element("span", {}, label), value, range, real, pinned], () => openResult(node), { className: resultFor(node).isCost ? "pm-cost" : "" }) };
  });
  const status = element("p", { className: "pm-limit" });
  const panel = element("div", { className: "pm-headlines", role: "status" }, ...figures.map(({ figure }) => figure), status);
  function show(plan, shown, against) {
    const outcome = isAsItRan(shown) && PLANNER.outcomes[shown.preset]?.results;
    for (const { node, ends, value, range, real, pinned, figure } of figures) {
      figure.hidden = resultFor(node).isCost && node !== costShown(shown);
      value.textContent = headline(shown, node);
      const [low, high] = ends.map((end) => headline(shown, end));
      range.textContent = high && high !== "–" ? `${low.replace("%", "")} to ${high}`.replace(/ days?/g, "") : "";
      real.textContent = outcome?.[node] ? `really ${outcome[node]}` : "";
      pinned.textContent = against ? `vs ${headline(against, node)}` : "";
    }
    const [wrong] = plan.problems.keys();
    const lead = shown.values ? "These results are out of date. " : "There is no plan. ";
    fill(status, wrong && lead, wrong ? button(statusOf(plan), () => goTo(wrong)) : statusOf(plan));
    status.classList.toggle("pm-problem", Boolean(wrong || plan.limit.isFatal));
    status.dataset.limit = plan.limit?.name ?? "";
  }
  return { panel, show };
}

// Where the speed comes from.
function basisOf(plan) {
  const { pace, model, precision, values } = plan;
  if (Number.isNaN(values.of("mfu"))) return "The run is not timed.";
  const mfu = `The MFU, ${showIn(values.of("mfu"), "%")} of the ${precision} peak,`;
  if (pace === "mfu") return `${mfu} is yours, and follows no other input.`;
  if (pace === "step_time") return `${mfu} follows from your step_time.`;
  const useful = values.of("efficient_gpus");
  const crowded = values.of("active_gpus") > useful ? ` The model can use about ${showNumber(Number(useful.toPrecision(2)))} GPUs well.` : "";
  if (pace) return `${mfu} follows from the model's size, as in the command.${crowded}`;
  return `${mfu} is from a closed form fitted to ${model}. The command searches its layouts instead: its days are nearly always within 30% of these, and its advice may differ.${crowded}`;
}

function advicePanel(follow) {
  const [outcome, basis] = [element("p", { className: "pm-outcome" }), element("p", { className: "pm-note pm-basis" })];
  const [changes, warnings] = [element("ul", { className: "pm-changes" }), element("ul", { className: "pm-warnings" })];
  const panel = element("div", { className: "pm-advice" }, outcome, changes, warnings, basis);
  const evidence = (text) => element("a", { href: resultFor("days_low").chapter }, text);
  function change(advice, isStale) {
    const { words, saved, name, text } = advice;
    const said = element("span", {}, `${words} saves `, element("b", {}, showIn(saved, "days")), " ", element("small", {}, `(${name} = ${text})`));
    return element("li", {}, button([said, element("u", {}, "Try it")], () => follow(advice), { disabled: isStale }));
  }
  function show(plan, isStale) {
    const real = PLANNER.outcomes[plan.preset];
    fill(outcome, ...(real ? [!isAsItRan(plan) && "This plan is no longer the real run. ", real.text, " ", evidence("See all the runs.")] : []));
    fill(changes, ...(plan.advice ?? []).map((advice) => change(advice, isStale)));
    fill(warnings, ...(plan.warnings ?? []).map((text) => element("li", {}, `Warning: ${ended(text)}`)));
    fill(basis, ...(plan.values ? [basisOf(plan), " Each range should hold ", evidence("nine real runs in ten"), "."] : []));
  }
  function reveal() {
    changes.querySelector("button")?.focus({ preventScroll: true });
    changes.scrollIntoView({ block: "nearest" });
  }
  return { panel, show, reveal };
}

// A plan: its values, its warnings, the limit that binds and its advice. One that is refused has no values.

const RESULTS = Object.values(PLANNER.sections).flat();

// The reader's own inputs that feed a node: directly, if any do.
function toBlame(graph, name, settings) {
  const direct = graph[name].needs.filter((need) => settings.has(need));
  return direct.length ? direct : [...upstream(graph, [name])].filter((need) => settings.has(need));
}

// What the inputs' own ranges add to those of the days and the goodput, as `uncertainty.widened` has it.
function spreads(graph, entries) {
  const scales = { days_spread: (at) => Math.log(at.of("training_time")), goodput_spread: (at) => Math.log(-Math.log(at.of("goodput"))) };
  const middle = new Values(graph);
  const ends = Object.entries(entries).filter(([, { span }]) => span).map(([name, { span: [low, high] }]) => {
    const rounded = PLANNER.inputs[name].range.whole ? nearestWhole : Number;
    return [0.05, 0.95].map((share) => middle.with({ [name]: rounded(low + (high - low) * share) }));
  });
  const halves = (scale) => ends.map(([below, above]) => (scale(above) - scale(below)) / 2).filter(Number.isFinite);
  return Object.entries(scales).map(([name, scale]) => [name, { ...graph[name], value: Math.hypot(...halves(scale)) }]);
}

function makePlan(settings) {
  const scenario = readScenario(settings);
  const { problems, target } = scenario;
  if (problems.size) return scenario;
  const graph = wire(scenario);
  try {
    if (target) graph.active_gpus = { unit: "", value: solveForGpus(graph, target), origin: { kind: "worked out", note: "to meet the target" } };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    problems.set("target", error.message);
    return { ...scenario, graph };
  }
  Object.assign(graph, Object.fromEntries(spreads(graph, scenario.entries)));
  const values = new Values(graph);
  const essential = upstream(graph, PLANNER.essential);
  const used = upstream(graph, [...RESULTS.map(({ node }) => node), ...nodesFor(graph, PLANNER.guard)]);
  const warnings = new Set();
  for (const name of used) {
    const { refusal, warnings: own = [] } = values.working(name);
    for (const warning of own) warnings.add(warning);
    if (refusal && essential.has(name)) {
      for (const input of toBlame(graph, name, settings)) problems.set(input, refusal.replace(/^it /, `${name} `));
      return { ...scenario, graph };
    }
    if (refusal) warnings.add(`${name} is left out: ${refusal}`);
  }
  for (const warning of planWarnings(scenario, values)) warnings.add(warning);
  return { ...scenario, graph, values, used, warnings: [...warnings], limit: bindingLimit(scenario, values), advice: advise(scenario, values) };
}

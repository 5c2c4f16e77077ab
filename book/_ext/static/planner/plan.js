// A plan: its values, the limit that binds and its warnings. One that is refused has no values.

const RESULTS = Object.values(PLANNER.sections).flat();

function passed(values, bound) {
  const [need, have] = [values.of(bound.need), values.of(bound.have)];
  if (!(need > have)) return undefined;
  const amounts = { need, have, excess: need - have };
  const clause = bound.clause.replace(/\{(\w+)\}/g, (_, name) => showIn(amounts[name], bound.unit));
  return { name: bound.name, clause, isFatal: bound.is_fatal };
}

// What makes the run impossible, or else power if it binds, or the largest loss of time.
function bindingLimit(values, { entries, target }) {
  const { impossible, power, powers, sizedByPower, losses } = PLANNER.limits;
  // A step's time alone is that of some unknown model.
  const isModelKnown = ["mfu", "model", ...PLANNER.sizes].some((name) => entries[name]);
  const fatal = isModelKnown && impossible.map((bound) => passed(values, bound)).find(Boolean);
  if (fatal) return fatal;
  if (powers.includes(target?.node)) return { name: power.name, clause: sizedByPower };
  const worst = losses.reduce((one, other) => (values.of(other.kept) < values.of(one.kept) ? other : one));
  return passed(values, power) ?? { name: worst.name, clause: worst.clause.replace("{}", showIn(1 - values.of(worst.kept), "%", 2)) };
}

// The reader's own inputs that feed a node: directly, if any do.
function toBlame(graph, name, settings) {
  const direct = graph[name].needs.filter((need) => settings.has(need));
  return direct.length ? direct : [...upstream(graph, [name])].filter((need) => settings.has(need));
}

function makePlan(settings) {
  const scenario = readScenario(settings);
  const { problems, target } = scenario;
  if (problems.size) return scenario;
  const graph = wire(scenario);
  try {
    const value = target && solveForGpus(graph, target);
    if (value) graph.active_gpus = { unit: "", value, origin: { kind: "worked out", note: "to meet the target" } };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    problems.set("target", error.message);
    return { ...scenario, graph };
  }
  const values = new Values(graph);
  const essential = upstream(graph, PLANNER.essential);
  const used = upstream(graph, [...RESULTS.map(({ node }) => node), ...nodesFor(graph, PLANNER.guard)]);
  const warnings = new Set();
  for (const name of used) {
    const { refusal, warnings: own = [] } = values.working(name);
    for (const warning of own) warnings.add(warning);
    if (refusal && essential.has(name)) {
      for (const input of toBlame(graph, name, settings)) problems.set(input, `${name} cannot be worked out: ${refusal}`);
      return { ...scenario, graph };
    }
    if (refusal) warnings.add(`${name} is left out: ${refusal}`);
  }
  return { ...scenario, graph, values, used, warnings, limit: bindingLimit(values, scenario) };
}

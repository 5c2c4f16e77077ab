// A plan's warnings, its largest loss and its advice, from the tables of `planner_page/advice.py`.

const FIELD = new RegExp(PLANNER.field, "g");

const holds = ({ law, needs }, valueOf) => LAWS[law].compute(...needs.map(valueOf)).steps[0];

// A remark's text, once for each time that its test holds.
function remarksOn({ given, pace, platforms }, values, { test, needs, text, when, unless, onEachPlatform }) {
  const isSo = (fact) => fact === pace || given[fact];
  if (!when.every(isSo) || unless.some(isSo)) return [];
  return (onEachPlatform ? platforms : [{}]).flatMap(({ name, title }) => {
    const nodeOf = (need) => [`${name}.${need}`, need].find((node) => values.graph[node]);
    const valueOf = (need) => values.of(nodeOf(need));
    if (!needs.every(nodeOf) || !holds(test, valueOf)) return [];
    return text.replace("{platform}", title).replace(FIELD, (_, need, unit) => showIn(valueOf(need), unit));
  });
}

// The name and the text of each reason that the run is impossible.
function impossibilities(scenario, values) {
  // A step's time alone is that of some unknown model.
  if (scenario.pace === "step_time" && scenario.model && !scenario.entries.model) return [];
  return Object.entries(PLANNER.limits.impossible).flatMap(([name, remark]) => remarksOn(scenario, values, remark).map((text) => [name, text]));
}

// What is left out, for each input that is given cheaper than its default.
function omissions({ entries, pace, platforms }) {
  const isCheaper = ({ name, way, usual }) => {
    const cheapest = Math.max(...(entries[name].span ?? [entries[name].node.value]).map((end) => way * end));
    const own = platforms.map(({ defaults }) => defaults[name]?.value).filter(Number.isFinite);
    return (own.length ? own : [usual]).some((value) => cheapest > way * value + 1e-9 * value);
  };
  return PLANNER.omitted[pace || "size"].filter((omitted) => entries[omitted.name] && isCheaper(omitted)).map(({ text }) => text);
}

function planWarnings(scenario, values) {
  const remarks = PLANNER.remarks.flatMap((remark) => remarksOn(scenario, values, remark));
  return [...impossibilities(scenario, values).map(([, text]) => text), ...remarks, ...omissions(scenario)];
}

// The share of the speed that each limit of a step costs. Each is lifted on top of those before it.
function lossesInTheStep(values) {
  const [changes, losses] = [{}, {}];
  let before = values.of("mfu");
  for (const [limit, lifts] of Object.entries(PLANNER.limits.lifts)) {
    for (const [name, [factor, least]] of Object.entries(lifts)) {
      for (const node of nodesFor(values.graph, name)) if (values.graph[node]) changes[node] = Math.max(values.of(node) * factor, least);
    }
    const after = values.with(changes).of("mfu");
    [losses[limit], before] = [1 - before / after || 0, after];
  }
  return losses;
}

// What makes the run impossible, or else power if it binds, with a sentence on the largest loss.
function bindingLimit(scenario, values) {
  const { powers, lost, slight, largest, namedAs } = PLANNER.limits;
  for (const [name, text] of impossibilities(scenario, values)) return { name, sentence: sentence(text), isFatal: true };
  const power = powers.includes(scenario.target?.node) || values.of("power_headroom") < 0 ? "power" : undefined;
  const losses = Object.fromEntries(Object.entries(lost).map(([name, node]) => [name, values.of(node)]));
  if (Number.isNaN(values.of("step_time"))) {
    if (Math.max(...Object.values(losses)) < slight) return { name: power, sentence: "" };
  } else if (!scenario.entries[scenario.pace]) Object.assign(losses, lossesInTheStep(values));
  const worst = Object.keys(losses).reduce((one, other) => (losses[other] > losses[one] ? other : one));
  return { name: power ?? namedAs[worst] ?? worst, sentence: largest[worst].replace("{}", showNumber(100 * losses[worst], 2) + "%") };
}

// The new text of a lever's input, and the numbers with it. In a mix, the worst platform's value changes.
function tried({ name, factor, least, also }, values) {
  const [field, nodes] = [PLANNER.inputs[name], nodesFor(values.graph, name)];
  let now = values.of(name);
  if (Number.isNaN(now)) now = Math[factor > 1 ? "min" : "max"](...nodes.map((node) => values.of(node)));
  const value = Math.max(now * factor, least);
  if (!isWithin(value, field.range)) return undefined;
  const text = showValue(field.range.whole ? Math.ceil(value) : value * PLANNER.advice.tieBreak, field.unit);
  return { text, changed: values.with(Object.fromEntries([name, ...nodes, ...also].map((node) => [node, readValue(text, field)]))) };
}

// The few changes that save most. Each keeps the plan possible, and within any limit that it met.
function advise(scenario, values) {
  const { levers, most, leastGain, longestRun } = PLANNER.advice;
  function isSound(changed) {
    const isOver = changed.of("power_headroom") < 0 && values.of("power_headroom") >= 0;
    return !(isOver || (scenario.target && marginOf(scenario.target, changed) < 0) || impossibilities(scenario, changed).length);
  }
  const time = values.of("training_time");
  if (!(time <= longestRun && isSound(values))) return [];
  const found = levers.filter(({ unless }) => !unless.some((name) => scenario.given[name])).flatMap((lever) => {
    const { text, changed } = tried(lever, values) ?? {};
    const saved = time - changed?.of("training_time");
    return saved > leastGain * time && isSound(changed) ? { ...lever, text, saved } : [];
  });
  const rank = ({ saved }) => Math.round((1e9 * saved) / time);
  return found.sort((one, other) => other.is_free - one.is_free || rank(other) - rank(one)).slice(0, most);
}

// A plan's graph, joined from the layers in `PLANNER`, and its values. NaN is no answer.

const COMBINATIONS = {
  sum: { formula: (names) => names.join(" + "), combine: (a, b) => a + b },
  product: { formula: (names) => names.join("*"), combine: (a, b) => a * b },
  max: { formula: (names) => `Max(${names.join(", ")})`, combine: (a, b) => Math.max(a, b) },
  min: { formula: (names) => `Min(${names.join(", ")})`, combine: (a, b) => Math.min(a, b) },
};

const renamed = (node, rename) => (node.needs ? { ...node, needs: node.needs.map(rename) } : node);

function onThePlatforms(platforms, given) {
  const ownNodes = ({ nodes }) => Object.entries({ ...PLANNER.own, ...nodes }).filter(([name]) => !given[name]);
  if (platforms.length === 1) {
    const rename = (name) => (name === "gpus" ? "active_gpus" : name);
    return Object.fromEntries(ownNodes(platforms[0]).map(([name, node]) => [name, renamed(node, rename)]));
  }
  const graph = {};
  for (const platform of platforms) {
    const own = new Map([...ownNodes(platform), ["share", platform.share], ["gpus", PLANNER.itsGpus]]);
    const rename = (name) => (own.has(name) ? `${platform.name}.${name}` : name);
    for (const [name, node] of own) graph[rename(name)] = renamed(node, rename);
  }
  for (const [name, how] of Object.entries(PLANNER.combined)) {
    const needs = platforms.map((platform) => `${platform.name}.${name}`);
    if (graph[needs[0]]) graph[name] = { unit: graph[needs[0]].unit, combination: COMBINATIONS[how], needs };
  }
  return graph;
}

function wire({ platforms, shape, given }) {
  const varied = PLANNER.variations.map(({ names, cases }) => cases[names.filter((name) => given[name]).join(" ")]);
  return Object.assign({}, PLANNER.site, shape, onThePlatforms(platforms, given), ...varied, given);
}

// These names and all that they depend on, with none before what it needs.
function upstream(graph, names, found = new Set()) {
  for (const name of names) if (!found.has(name)) upstream(graph, graph[name].needs ?? [], found).add(name);
  return found;
}

// The node of an input, or in a mix the node that each platform has for it.
function nodesFor(graph, name) {
  const own = Object.keys(graph).filter((node) => node.endsWith(`.${name}`));
  return own.length ? own : [name];
}

// A law's value and steps, with why it has no value if its inputs have theirs, and any warnings.
function applyLaw(law, inputs) {
  const { steps, requires, valid } = law.compute(...inputs);
  const outside = law.inputs.find(({ range }, place) => !isWithin(inputs[place], range));
  const unmet = law.requires[requires.indexOf(false)];
  const value = outside || unmet ? NaN : steps.at(-1);
  if (!inputs.every(Number.isFinite)) return { value, steps };
  if (outside) return { value, steps, refusal: `${outside.name} must be ${outside.allowed}` };
  if (!Number.isFinite(value)) return { value, steps, refusal: unmet ?? "it has no finite value" };
  return { value, steps, warnings: law.valid.filter((_, place) => !valid[place]) };
}

// A graph's numbers, each worked out when it is first asked for.
class Values {
  constructor(graph, changes = {}, before, isMoved) {
    Object.assign(this, { graph, before, isMoved });
    this.found = new Map(Object.entries(changes).map(([name, value]) => [name, { value }]));
  }

  // A function from other values of some nodes to new numbers, which share all that those do not move.
  varying(names) {
    const moved = new Map(names.map((name) => [name, true]));
    const isMoved = (name) => moved.get(name) ?? moved.set(name, this.graph[name].needs?.some(isMoved) ?? false).get(name);
    return (changes) => new Values(this.graph, changes, this, isMoved);
  }

  with(changes) {
    return this.varying(Object.keys(changes))(changes);
  }

  working(name) {
    if (this.before && !this.isMoved(name)) return this.before.working(name);
    if (!this.found.has(name)) {
      const { needs, law, combination, value = NaN } = this.graph[name];
      const inputs = needs?.map((need) => this.of(need));
      if (combination) this.found.set(name, { value: inputs.reduce(combination.combine) });
      else this.found.set(name, needs ? applyLaw(LAWS[law], inputs) : { value });
    }
    return this.found.get(name);
  }

  of(name) {
    return this.working(name).value;
  }
}

// The number of GPUs at which a result just meets its target, as `planner/targets.py` finds it.

const marginOf = ({ node, value, isFloor }, values) => (isFloor ? values.of(node) - value : value - values.of(node));
const ascending = (numbers) => [...new Set(numbers)].sort((one, other) => one - other);
const counted = (length, each) => Array.from({ length }, (_, place) => each(place));

// The library's trials, and the sizes just after a reserve that is given gains a domain.
function trialsFor(values) {
  const { trials, reserveSteps } = PLANNER.solver;
  const reserve = values.graph.reserve.value;
  if (!reserve) return trials;
  const width = Math.max(...nodesFor(values.graph, "slice_gpus").map((node) => values.of(node)));
  const jumps = counted(reserveSteps - 1, (place) => Math.floor((place + 1) / reserve) * width).flatMap((gpus) => [gpus + 1, gpus + width]);
  return ascending([...trials, ...jumps.filter((gpus) => gpus <= trials.at(-1))]);
}

// Sizes around one trial, in case a narrow peak lies between it and the next.
function trialsNear(trials, place) {
  const [low, high] = [trials[place - 1] ?? trials[place], trials[place + 1] ?? trials[place]];
  const step = (high - low) / (PLANNER.solver.nearTrials - 1);
  return ascending([trials[place], ...counted(PLANNER.solver.nearTrials, (each) => nearestWhole(each * step + low))]);
}

function bisect(meets, inside, outside = inside) {
  while (Math.abs(outside - inside) > 1) {
    const middle = Math.floor((inside + outside) / 2);
    if (meets(middle)) inside = middle;
    else outside = middle;
  }
  return inside;
}

function solveForGpus(graph, target) {
  const values = new Values(graph);
  const [valuesAt, margins] = [values.varying(["active_gpus"]), new Map()];
  const { test } = PLANNER.limits.impossible.memory;
  const ifItFits = (at) => (target.wantsFewest && holds(test, (need) => at.of(need)) ? NaN : marginOf(target, at));
  const margin = (gpus) => margins.get(gpus) ?? margins.set(gpus, ifItFits(valuesAt({ active_gpus: gpus }))).get(gpus);
  const meets = (gpus) => margin(gpus) >= 0;
  for (let trials = trialsFor(values), zooms = 0; ; zooms++) {
    const inTurn = target.wantsFewest ? trials : [...trials].reverse();
    const first = inTurn.findIndex(meets);
    if (first === 0 && !target.wantsFewest) throw new InputError(`even ${showNumber(inTurn[0])} GPUs meet this, and no more are tried`);
    if (first >= 0) return bisect(meets, inTurn[first], inTurn[first - 1]);
    const timed = trials.filter((gpus) => !Number.isNaN(margin(gpus)));
    if (!timed.length) throw new InputError("another input leaves this result with no value, at any number of GPUs");
    const best = timed.reduce((one, other) => (margin(other) > margin(one) ? other : one));
    if (zooms === PLANNER.solver.zooms) {
      const reached = showValue(valuesAt({ active_gpus: best }).of(target.node), target.unit, 4);
      throw new InputError(`no number of GPUs meets this; the best is ${reached}, with ${showNumber(best)}`);
    }
    trials = trialsNear(trials, trials.indexOf(best));
  }
}

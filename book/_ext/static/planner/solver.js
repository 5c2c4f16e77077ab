// The number of GPUs at which a result just meets its target.

const TRIALS = 160;

function solveForGpus(graph, target) {
  const result = (gpus) => new Values(graph, { active_gpus: gpus }).of(target.node);
  const margin = (value) => (target.isFloor ? value - target.value : target.value - value);
  const spread = Array.from({ length: TRIALS + 1 }, (_, place) => Math.round(PLANNER.mostGpus ** (place / TRIALS)));
  const trials = [...new Set(spread)];
  const results = trials.map(result);
  const meets = results.map((value) => margin(value) >= 0);
  const found = results.filter(Number.isFinite);
  if (!found.length) return undefined; // another input is at fault, and the plan will say which
  if (!meets.includes(true)) {
    const best = target.isFloor ? Math.max(...found) : Math.min(...found);
    throw new InputError(`no number of GPUs meets this; the best found is ${showValue(best, target.unit, 4)}`);
  }
  const edge = target.wantsFewest ? meets.indexOf(true) : meets.lastIndexOf(true);
  let [inside, outside] = [trials[edge], trials[edge + (target.wantsFewest ? -1 : 1)]];
  if (outside === undefined && target.wantsFewest) return inside;
  if (outside === undefined) throw new InputError(`even ${showNumber(inside)} GPUs meet this, and no more are tried`);
  while (Math.abs(outside - inside) > 1) {
    const middle = Math.floor((inside + outside) / 2);
    if (margin(result(middle)) >= 0) inside = middle;
    else outside = middle;
  }
  return inside;
}

// A scenario, read from what a reader has set: a Map from each name to its text.

const YOURS = { kind: "yours" };
const WORDS = ["scenario", "platform", "model", "precision", "target"];

const lettersOf = (name) => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
const findName = (written, names) => names.find((name) => lettersOf(name) === lettersOf(written));
const rivalsOf = (name) => PLANNER.rivals.filter((pair) => pair.includes(name)).flat().filter((other) => other !== name);

function chosen(kind, written, names) {
  const name = findName(written, names);
  if (!name) throw new InputError(`unknown ${kind} “${written}”`);
  return name;
}

// The preset's entries that the reader's own have not replaced, and then those.
function entriesOf(preset, settings) {
  const entries = { ...preset.entries };
  if (settings.has("active_gpus")) delete entries.target;
  for (const name of settings.keys()) for (const rival of rivalsOf(name)) delete entries[rival];
  for (const [name, text] of settings) entries[name] = { text, origin: YOURS };
  return entries;
}

// Some settings with one more, which replaces any that it rivals. Empty text puts back the default.
function withSetting(settings, name, text) {
  const next = new Map(settings);
  const replaced = { target: ["active_gpus"], active_gpus: ["target"] }[name] ?? rivalsOf(name);
  for (const other of text ? replaced : [name]) next.delete(other);
  return text ? next.set(name, text) : next;
}

// An input's entry, with its node. A range stands for its middle.
function readInput(name, text) {
  const field = PLANNER.inputs[name];
  const ends = readEnds(text, field);
  if (field.range.is_money && currenciesIn(text).length > 1) throw new InputError("give one currency");
  const middle = (ends[0] + ends.at(-1)) / 2;
  const value = field.range.whole ? nearestWhole(middle) : middle;
  return { written: text, span: ends[0] < ends.at(-1) ? ends : null, node: { unit: field.unit.text, value, origin: YOURS } };
}

// The names and shares in `Catalina` or `40% Catalina + 60% Clemente`. An address turns + into a space.
function sharesIn(text) {
  const pieces = tidy(text).split(/ ?(?:[+;]|, | and ) ?| (?=[\d.,]+ ?% ?\p{L})/u);
  return pieces.map((piece) => {
    const found = piece.match(/^(?<share>[\d.,]+ ?%) ?(?<name>.+)$/) ?? piece.match(/^(?<name>.+?)[ :=]+(?<share>[\d.,]+ ?%)$/);
    if (!found && pieces.length > 1) throw new InputError("give each a share, as in 40% Catalina + 60% Clemente");
    const { name, share } = found?.groups ?? { name: piece, share: "1" };
    const known = chosen("platform", name, Object.keys(PLANNER.platformNames));
    return [PLANNER.platformNames[known], readValue(share, PLANNER.share)];
  });
}

function readMix(text) {
  const shares = sharesIn(text);
  const total = shares.reduce((sum, [, share]) => sum + share, 0);
  if (new Map(shares).size < shares.length) throw new InputError("a platform may have only one share");
  if (Math.abs(total - 1) > 1e-6) throw new InputError(`the shares add up to ${showNumber(100 * total, 9)}%, not 100%`);
  if (shares.length > PLANNER.maxMix) throw new InputError(`a mix may have at most ${PLANNER.maxMix} platforms`);
  const used = shares.filter(([, share]) => share);
  return used.map(([name, value]) => ({ name, ...PLANNER.platforms[name], share: { unit: "%", value } }));
}

function describeMix(platforms) {
  if (platforms.length === 1) return platforms[0].title;
  return platforms.map(({ share, title }) => `${showNumber(100 * share.value, 12)}% ${title}`).join(" + ");
}

function readPrecision(text, platforms, hasMfu) {
  const lacking = (precision) => platforms.find(({ peaks }) => !peaks[precision]);
  if (text === undefined) return platforms.every((x) => (hasMfu ? x.peaks.FP8 : x.usualPrecision === "FP8")) ? "FP8" : "BF16";
  const precision = chosen("precision", text, PLANNER.precisions);
  if (lacking(precision)) throw new InputError(`${lacking(precision).title} has no ${precision}`);
  return precision;
}

// The result and the value in `site_power=1 GW`. A field's name, such as `days`, gives a bare number its unit.
function splitTarget(text) {
  const [, written, value] = text.match(/^([^=]*)=?(.*)$/s);
  for (const [node, { fieldName, fieldUnit }] of Object.entries(PLANNER.targets)) {
    if (findName(written, [node])) return [node, value];
    if (findName(written, [fieldName])) return [node, /\d$/.test(value) ? attach(value, fieldUnit) : value];
  }
  throw new InputError(`this page cannot meet a target for “${written}”`);
}

function readTarget(text) {
  const [node, value] = splitTarget(text);
  return { node, ...PLANNER.targets[node], value: readValue(value, PLANNER.targets[node]) };
}

function checkCurrency(scenario) {
  const prices = Object.keys(scenario.given).filter((name) => PLANNER.inputs[name].range.is_money);
  const named = (name) => currenciesIn(scenario.entries[name].written);
  const used = [...new Set(prices.flatMap(named))].sort();
  scenario.currency = used[0] ?? "";
  if (used.length < 2) return;
  for (const name of prices.filter((price) => named(price).length)) {
    scenario.problems.set(name, `the prices mix ${used.join(" and ")}; give them in one currency`);
  }
}

// Every entry, read. `problems` has a message for each that cannot be used.
function readScenario(settings) {
  const problems = new Map();
  function attempt(name, read) {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      problems.set(name, error.message);
    }
  }

  const preset = attempt("scenario", () => chosen("preset", settings.get("scenario") ?? "example", Object.keys(PLANNER.presets)));
  const entries = entriesOf(PLANNER.presets[preset ?? "example"], settings);
  const given = {};
  for (const name of Object.keys(entries).filter((name) => PLANNER.inputs[name])) {
    if (settings.has(name)) entries[name] = attempt(name, () => readInput(name, settings.get(name))) ?? {};
    if (entries[name].node) given[name] = entries[name].node;
  }
  for (const pair of PLANNER.rivals.filter((pair) => pair.every((name) => settings.has(name)))) {
    for (const name of pair) problems.set(name, `give ${pair.join(" or ")}, and not both`);
  }
  const platforms = attempt("platform", () => readMix(entries.platform.text)) ?? [];
  const precision = attempt("precision", () => readPrecision(entries.precision?.text, platforms, Boolean(entries.mfu)));
  const isResized = PLANNER.resizing.some((name) => given[name]);
  for (const platform of platforms) {
    platform.defaults = { ...platform.nodes, ...platform.peaks[precision] };
    platform.nodes = isResized ? { ...platform.resized, ...platform.peaks[precision] } : platform.defaults;
  }
  const named = attempt("model", () => chosen("model", entries.model?.text ?? PLANNER.usualModel, Object.keys(PLANNER.models)));
  const model = PLANNER.sizes.some((name) => entries[name]) ? undefined : named;
  // What sets the step, as `Scenario.pace` has it. Where the command would search the layouts, nothing.
  const isSearched = model && platforms.every(({ canBeSearched }) => canBeSearched);
  const pace = ["step_time", "mfu"].find((name) => entries[name]) ?? (isSearched ? "" : "size");
  const shape = PLANNER.models[model];
  const target = entries.target && attempt("target", () => readTarget(entries.target.text));
  for (const name of PLANNER.ofOneSize) if (target && entries[name]) problems.set(name, "it holds for one size of job; clear it to find the number of GPUs");
  const scenario = { settings, preset, entries, given, platforms, precision, model, shape, pace, target, problems };
  checkCurrency(scenario);
  return scenario;
}

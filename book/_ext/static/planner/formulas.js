// How a value was worked out: its formula as the chapters print it, and the value of each symbol.

const SIGNS = { "**": "^", "*": " × ", "/": " / ", " - ": " − ", Max: "max", Min: "min" };
const TOKEN = /(\*\*|[*/]| - |\b[A-Za-z][\w.]*)/;

// The paths of the folds that are open. A link saves them in the history, for the way back.
const openFolds = new Set(history.state?.openFolds);

function remembered(fold, path) {
  fold.open = openFolds.has(path);
  fold.addEventListener("toggle", () => openFolds[fold.open ? "add" : "delete"](path));
  return fold;
}

let typesetting = new Promise((done) => addEventListener("load", done)).then(() => MathJax.startup.promise);
const maths = (tex) => element("span", { className: "math" }, `\\(${tex}\\)`);

function typeset(parent) {
  const waiting = [...parent.querySelectorAll(".math")];
  typesetting = typesetting.then(() => MathJax.typesetPromise(waiting));
}

// A line for one symbol, which has `tex` and a `meaning` if it is a law's. `show` is given its text.
function symbolLine({ tex, meaning }, name) {
  const value = element("b");
  const parts = [tex && maths(tex), tex && " ", name && element("code", {}, name), " = ", value, " "];
  return { parts: parts.filter(Boolean), about: element("small", {}, meaning), show: (text) => (value.textContent = text) };
}

// The item of a node in a formula's list, which opens if the node has a formula of its own.
function term(graph, name, symbol, path) {
  const line = symbolLine(symbol, name);
  const showValueOf = (values) => line.show(showIn(values.of(name), values.graph[name].unit, 4));
  if (graph[name].needs) {
    const { fold, summary, show } = workingFold(name, `${path}/${name}`);
    summary.append(...line.parts, line.about);
    return { item: element("li", {}, fold), show: (values) => (showValueOf(values), show(values)) };
  }
  const marks = element("span");
  function show(values) {
    const { origin } = values.graph[name];
    showValueOf(values);
    fill(marks, origin && mark(origin), element("small", {}, [symbol.meaning, origin?.note].filter(Boolean).map(sentence).join(" ")));
  }
  return { item: element("li", {}, ...line.parts, marks), show };
}

// The item of a symbol that is no node: a constant, or a step on the way.
function ownTerm(symbol, textOf) {
  const line = symbolLine(symbol);
  return { item: element("li", {}, ...line.parts, line.about), show: (values) => line.show(textOf(values)) };
}

// A node's equation, and the terms that are in it.
function formulaOf(graph, name, path) {
  const { needs, law, combination } = graph[name];
  if (!needs) return { terms: [term(graph, name, {}, path)] };
  const { tex, inputs, steps, constants, notation, formula = combination?.formula(needs) } = LAWS[law] ?? {};
  if (!tex) {
    const feeds = new Map(inputs?.map((input, place) => [input.name, needs[place]]));
    const words = formula.split(TOKEN).map((token) => feeds.get(token) ?? SIGNS[token] ?? token);
    const equation = element("p", { className: "pm-equation" }, `${name} = ${words.join("")}`);
    return { equation, terms: [...new Set(needs)].map((need) => term(graph, need, {}, path)) };
  }
  const terms = [
    ...steps.slice(0, -1).map((step, place) => ownTerm(step, (values) => showIn(values.working(name).steps[place], step.unit, 4))),
    ...inputs.map((input, place) => term(graph, needs[place], input, path)),
    ...constants.map((constant) => ownTerm(constant, () => constant.text)),
  ];
  return { equation: element("div", { className: "math", tabIndex: 0 }, `\\[${tex}\\]`), notation, terms };
}

// Links to the chapter of the nearest result on a path, and to a law's own entry.
function linksFor(path, law) {
  const { chapter } = path.split("/").map(resultFor).findLast(Boolean);
  const entry = law?.name && element("a", { href: `laws.html#law-${law.name}` }, law.name);
  return element("p", {}, element("a", { href: chapter }, "Where the book explains it"), entry && " · The law ", entry);
}

// A fold that opens to a node's working. Typesetting is slow, so that is built again only if its form changes.
function workingFold(name, path) {
  const [summary, body] = [element("summary"), element("div", { className: "pm-working" })];
  const fold = remembered(element("details", {}, summary, body), path);
  let latest, form, terms;
  function show(values) {
    latest = values;
    if (!fold.open) return;
    const { law, needs } = values?.graph[name] ?? {};
    const next = values && JSON.stringify([law, needs?.map((need) => [need, Boolean(values.graph[need].needs)])]);
    if (next !== form) {
      const { equation, notation, terms: made = [] } = values ? formulaOf(values.graph, name, path) : {};
      [form, terms] = [next, made];
      const parts = [equation, element("ul", {}, ...terms.map(({ item }) => item)), element("p", { className: "pm-note" }, notation), linksFor(path, LAWS[law])];
      body.replaceChildren(...parts.filter(Boolean));
      typeset(body);
    }
    for (const each of terms ?? []) each.show(values);
  }
  fold.ontoggle = () => show(latest);
  return { fold, summary, show };
}

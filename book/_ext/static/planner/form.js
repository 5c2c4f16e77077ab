// The inputs. Each control is an element, and a function that shows a plan in it.
// `set(name, text, isSameEdit)` changes a setting, and empty text puts back its default.

const BY_SIZE = "Known by its size";
let controlsMade = 0;

// A control with its label, its mark, any message, and a button that undoes the reader's setting.
function labelled(name, label, control, set, describe) {
  const id = `pm-input-${++controlsMade}`;
  const marks = element("span");
  const reset = element("button", { type: "button", className: "pm-reset", ariaLabel: `Reset ${label}` }, "reset");
  const message = element("p", { id: `${id}-message` });
  reset.onclick = () => (set(name, ""), control.focus());
  control.id = id;
  // A folded input goes by the name that the formulas and the command use, over its meaning.
  const isFolded = Object.hasOwn(PLANNER.inputs, name) && !PLANNER.first.includes(name);
  const title = element("label", { htmlFor: id }, isFolded ? element("code", {}, name) : label);
  const meaning = isFolded && element("span", { id: `${id}-meaning`, className: "pm-meaning" }, label);
  control.setAttribute("aria-describedby", meaning ? `${meaning.id} ${message.id}` : message.id);
  const field = element("div", { className: "pm-field" }, element("div", { className: "pm-label" }, title, marks, reset), meaning, control, message);
  function show(plan) {
    const { origin, note, isHidden = false } = describe(plan);
    const notes = [control.reading?.(), note].filter(Boolean).join(" ");
    const problem = plan.problems.get(name);
    fill(marks, origin && mark(origin));
    field.hidden = isHidden;
    reset.hidden = !plan.settings.has(name) || name === "scenario";
    control.ariaInvalid = String(Boolean(problem));
    message.className = problem ? "pm-problem" : "pm-note";
    message.textContent = problem ? sentence(problem) : notes;
  }
  return { name, field, control, message, show };
}

// A box whose text is left alone while the reader types in it. `fieldOf` gives what it holds, if a number.
function textBox(name, onText, fieldOf) {
  const box = element("input", { type: "text", name, autocomplete: "off", autocapitalize: "none", spellcheck: false });
  let isEditing = false;
  let [text, before, given] = ["", "", ""];
  box.oninput = () => {
    const isSameEdit = isEditing;
    isEditing = true;
    given = fieldOf?.() ? completed(box.value.trim(), fieldOf(), before) : box.value.trim();
    onText(given, isSameEdit);
  };
  box.reading = () => isEditing && given !== box.value.trim() && `Read as ${given}.`;
  box.onblur = box.onchange = () => {
    isEditing = false;
    box.show(text, box.placeholder);
  };
  addEventListener("popstate", () => (isEditing = false), { capture: true });
  box.show = (value, placeholder = value) => {
    text = value;
    box.placeholder = placeholder;
    if (!isEditing) [box.value, before] = [text, text || placeholder];
  };
  return box;
}

// A menu, which gains an option for a choice that is not one of its own.
function menu(name, options, onChoice) {
  const select = element("select", { name });
  for (const [value, label = value, group] of options) {
    if (group && select.lastChild?.label !== group) select.append(element("optgroup", { label: group }));
    (group ? select.lastChild : select).append(new Option(label, value));
  }
  const other = element("option", { disabled: true });
  select.onchange = () => onChoice(select.value);
  select.show = (value) => {
    if (options.some(([known]) => known === value)) other.remove();
    else select.append(Object.assign(other, { text: value, value }));
    select.value = value;
  };
  return select;
}

function noteOn(name, plan) {
  const isUnused = plan.settings.has(name) && plan.used && !plan.used.has(name);
  if (name === "active_gpus" && plan.entries.target) return plan.settings.has(name) ? `The target replaces “${plan.settings.get(name)}”.` : "";
  if (isUnused) return "No result of this plan depends on it.";
  if (name === "mfu" && plan.precision) return `Of the ${plan.precision} peak.${plan.entries.mfu ? " It stays fixed until you reset it." : ""}`;
  const warnings = plan.settings.has(name) ? (plan.warnings ?? []).filter((text) => text.startsWith(`${name} `)) : [];
  const isInVain = plan.settings.has(name) && PLANNER.inputs[name].range.is_money && plan.values && !costShown(plan);
  const notes = [plan.entries[name]?.span && "The middle of the range is used.", isInVain && "A cost also needs gpu_price."];
  return [...notes, ...warnings.map(ended)].filter(Boolean).join(" ");
}

function numberControl(name, set) {
  const box = textBox(name, (text, isSameEdit) => set(name, text, isSameEdit), () => PLANNER.inputs[name]);
  const { label, unit } = PLANNER.inputs[name];
  return labelled(name, label, box, set, (plan) => {
    const entry = plan.entries[name];
    const { graph } = plan;
    const names = nodesFor(graph, name).filter((node) => graph[node]);
    const numbers = names.map((node) => graph[node].value ?? plan.values?.of(node)).filter(Number.isFinite);
    const shown = [...new Set(numbers.map((value) => showIn(value, unit.text, 4)))];
    const isSolved = name === "active_gpus" && plan.entries.target;
    const isWorkedOut = isSolved || names.some((node) => graph[node].needs);
    if (isSolved) box.show("", plan.values ? shown[0] : "");
    else if (plan.settings.has(name)) box.show(plan.settings.get(name), "");
    else if (entry?.span) box.show(entry.written.value ?? shown[0]);
    else box.show(isWorkedOut || shown.length !== 1 ? "" : shown[0], shown.join(" and ") || (unit.text && `in ${unit.text}`));
    let origin = isWorkedOut ? { kind: "worked out" } : graph[names[0]]?.origin;
    if (plan.settings.has(name) && !isSolved) origin = YOURS;
    return { origin, note: noteOn(name, plan) };
  });
}

function wordControl(name, label, options, set, describe) {
  const select = menu(name, options, (value) => set(name, value));
  return labelled(name, label, select, set, (plan) => {
    const { value = plan.settings.get(name) ?? "", ...rest } = describe(plan);
    select.show(value);
    return { origin: plan.settings.has(name) && YOURS, ...rest };
  });
}

function targetOf({ entries }) {
  try {
    return entries.target ? splitTarget(entries.target.text) : ["", ""];
  } catch {
    return [entries.target.text, ""]; // the plan has the message
  }
}

// A menu of the ways to size the job, and a box for the target of the one that is chosen.
function targetControls(set) {
  let result;
  const options = [["", "As given"], ...Object.entries(PLANNER.targets).map(([node, { label }]) => [node, label])];
  const choose = (node) => (node ? set("target", `${node}=${PLANNER.targets[node].start}`) : set("active_gpus", box.gpus));
  const select = menu("sizing", options, choose);
  const box = textBox("target", (text, isSameEdit) => set("target", `${result}=${text}`, isSameEdit), () => PLANNER.targets[result]);
  const sizing = labelled("sizing", "Number of GPUs", select, set, (plan) => (select.show(targetOf(plan)[0]), {}));
  const target = labelled("target", "Target", box, set, (plan) => {
    const [node, value] = targetOf(plan);
    result = node;
    box.show(value, PLANNER.targets[node]?.start ?? "");
    box.gpus = showNumber(plan.values?.of("active_gpus") ?? PLANNER.site.active_gpus.value);
    return { origin: plan.entries.target?.origin, isHidden: !plan.entries.target };
  });
  return [sizing, target];
}

function mixControl(set) {
  const box = textBox("mix", (text, isSameEdit) => set("platform", text, isSameEdit));
  return labelled("platform", "A mix of platforms", box, set, ({ entries, platforms }) => {
    box.show(platforms.length === 1 && !entries.platform.text.includes("%") ? "" : entries.platform.text, "40% Catalina + 60% Clemente");
    return {};
  });
}

// The form, and the menu of presets that stands above everything.
function inputForm(set) {
  const titles = (table) => Object.values(table).map(({ title }) => [title]);
  const presets = Object.entries(PLANNER.presets).map(([name, { title, group }]) => [name, title, group]);
  const number = (name) => numberControl(name, set);
  const illustrative = { kind: "assumed", note: "an illustrative job" };
  const [gpus, mtbi, ...training] = PLANNER.first.map(number);
  const start = wordControl("scenario", "Start from", presets, set, ({ preset }) => ({ value: preset, origin: null, note: PLANNER.presets[preset]?.about }));
  const first = [
    wordControl("platform", "Platform", titles(PLANNER.platforms), set, ({ platforms, entries }) => {
      return { value: describeMix(platforms) || undefined, origin: entries.platform.origin };
    }),
    ...targetControls(set),
    gpus,
    mtbi,
    wordControl("model", "Model", [BY_SIZE, ...Object.keys(PLANNER.models)].map((name) => [name]), set, (plan) => {
      if (plan.problems.has("model")) return {};
      return plan.model ? { value: plan.model, origin: plan.entries.model?.origin ?? illustrative } : { value: BY_SIZE };
    }),
    ...training,
  ];
  const groups = Object.fromEntries(Object.entries(PLANNER.groups).map(([heading, names]) => [heading, names.map(number)]));
  groups.Hardware.unshift(mixControl(set));
  const precisions = PLANNER.precisions.map((name) => [name]);
  groups.Training.unshift(wordControl("precision", "Precision", precisions, set, (plan) => {
    return { value: plan.precision, origin: plan.entries.precision?.origin ?? { kind: "worked out" } };
  }));
  const folds = Object.entries(groups).map(([heading, controls]) => {
    const count = element("small");
    const fold = element("details", { className: "pm-group" }, element("summary", {}, heading, count), ...controls.map(({ field }) => field));
    remembered(fold, heading);
    return { fold, count, names: controls.map(({ name }) => name).filter((name) => name !== "platform") };
  });
  const form = element("form", { className: "pm-inputs", ariaLabel: "Inputs", onsubmit: (event) => event.preventDefault() });
  form.append(...first.map(({ field }) => field), ...folds.map(({ fold }) => fold));
  const controls = [start, first, ...Object.values(groups)].flat();

  function show(plan) {
    const withGraph = { graph: plan.platforms.length ? wire(plan) : { ...PLANNER.site, ...plan.given }, ...plan };
    for (const control of controls) control.show(withGraph);
    for (const { fold, count, names } of folds) {
      const changed = names.filter((name) => plan.settings.has(name)).length;
      count.textContent = changed ? ` ${changed} changed` : "";
      if (names.some((name) => plan.problems.has(name))) fold.open = true;
    }
  }

  // `said` stands under the input until the next change.
  function goTo(name, ...said) {
    const { field, control, message } = controls.findLast((each) => each.name === name); // for a platform, the box
    field.closest("details")?.setAttribute("open", "");
    message.prepend(...said);
    control.focus({ preventScroll: true });
    field.scrollIntoView({ block: "nearest" });
  }
  return { start: start.field, form, show, goTo };
}

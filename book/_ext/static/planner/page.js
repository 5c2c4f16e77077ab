// Joins the inputs, the results and the address.

function startPlanner(holder) {
  let settings, against, plan, pinned;
  const notes = element("ul", { className: "pm-warnings" });
  const inputs = inputForm(set);
  const results = resultsPanel();
  const top = headlines(results.openResult);
  const button = (label, onclick) => element("button", { type: "button", onclick }, label);
  const pin = button("", () => change(settings, against === undefined ? writeQuery(settings) : undefined));
  const swap = button("Swap", () => change(pinned.settings, writeQuery(settings)));
  const clear = button("Reset inputs", () => change(new Map([...settings].filter(([name]) => name === "scenario")), against));
  const save = button("Download scenario", () => download(plan));

  function draw(nextSettings, nextAgainst) {
    if (nextAgainst !== against) pinned = nextAgainst === undefined ? undefined : makePlan(readQuery(nextAgainst).settings);
    [settings, against] = [nextSettings, nextAgainst];
    plan = makePlan(settings);
    inputs.show(plan);
    top.show(plan, pinned);
    results.show(plan, pinned);
    pin.textContent = pinned ? "Unpin" : "Pin to compare";
    pin.disabled = !pinned && !plan.values;
    swap.hidden = !pinned;
    save.disabled = !plan.values;
  }

  // Back undoes a whole edit, and not each key of it.
  function change(nextSettings, nextAgainst, isSameEdit = false) {
    draw(nextSettings, nextAgainst);
    notes.replaceChildren();
    const address = Object.assign(new URL(location.href), { search: writeQuery(settings, against) });
    history[isSameEdit ? "replaceState" : "pushState"](null, "", address);
  }

  function set(name, text, isSameEdit) {
    const next = new Map(name === "scenario" ? [] : settings);
    const replaced = { target: ["active_gpus"], active_gpus: ["target"] }[name] ?? rivalsOf(name);
    if (text) for (const other of replaced) next.delete(other);
    if (text) next.set(name, text);
    else next.delete(name);
    change(next, against, isSameEdit);
  }

  function openAddress() {
    const read = readQuery(location.search);
    draw(read.settings, read.against);
    notes.replaceChildren(...read.notes.map((note) => element("li", {}, note)));
  }

  const actions = element("div", { className: "pm-actions" }, pin, swap, clear, save);
  holder.replaceChildren(top.panel, notes, inputs.form, element("div", { className: "pm-outputs" }, actions, results.panel));
  addEventListener("popstate", openAddress);
  openAddress();
}

// The other files' constants are all set by then.
queueMicrotask(() => startPlanner(document.querySelector(".pm-planner")));

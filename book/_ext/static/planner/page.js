// Joins the inputs, the results and the address.

// The settings after one edit, with any that keep the rest of the plan as the reader saw it.
function edited(settings, name, text, plan) {
  let next = withSetting(settings, name, text === BY_SIZE ? "" : text);
  if (!text || !plan.values) return next;
  // A given MFU is of the FP8 peak unless the precision is given too.
  if (name === "mfu" && plan.precision !== "FP8" && !plan.entries.precision) next.set("precision", plan.precision);
  const sizes = PLANNER.sizes.map((size) => [size, showIn(plan.values.of(size), "", 4)]);
  const isDense = sizes[0][1] === sizes[1][1];
  const leavesModel = text === BY_SIZE ? !PLANNER.presets[plan.preset].entries.parameters : plan.model && PLANNER.sizes.includes(name);
  for (const [size, was] of leavesModel ? sizes.slice(0, isDense ? 1 : 2) : []) if (size !== name) next = withSetting(next, size, was);
  return next;
}

function startPlanner(holder) {
  let settings, against, plan, pinned, lastGood;
  let setAside = [];
  const [notes, offer] = [element("ul", { className: "pm-warnings pm-address" }), element("p", { className: "pm-offer" })];
  const inputs = inputForm(set);
  const results = resultsPanel();
  const top = headlines(results.openResult, inputs.goTo);
  const advice = advicePanel(follow);
  const typed = () => [...settings].filter(([name]) => name !== "scenario");
  const pin = button("", () => change(settings, against === undefined ? writeQuery(settings) : undefined));
  const swap = button("Swap", () => change(pinned.settings, writeQuery(settings)));
  const clear = button("Reset inputs", () => startFrom(plan.preset ?? "example"));
  const save = button("Download scenario", () => download(plan));

  function draw(nextSettings, nextAgainst) {
    if (nextAgainst !== against) pinned = nextAgainst === undefined ? undefined : makePlan(readQuery(nextAgainst).settings);
    [settings, against] = [nextSettings, nextAgainst];
    plan = makePlan(settings);
    if (plan.values) lastGood = plan;
    const shown = lastGood ?? plan;
    holder.classList.toggle("pm-stale", shown !== plan);
    inputs.show(plan);
    top.show(plan, shown, pinned);
    advice.show(shown, shown !== plan);
    results.show(shown, pinned);
    const listed = setAside.map((setting) => setting.join(" = ")).join("; ");
    fill(offer, ...(listed ? [`Your inputs were set aside: ${listed}. `, button("Put them back", putBack)] : []));
    pin.textContent = pinned ? "Unpin" : "Pin to compare";
    pin.disabled = !pinned && !plan.values;
    swap.hidden = !pinned;
    save.disabled = !plan.values;
  }

  // Back undoes a whole edit, and not each key of it. The control in use stays where it is.
  function change(nextSettings, nextAgainst, isSameEdit = false) {
    const control = document.activeElement;
    const height = () => (inputs.form.contains(control) ? control.getBoundingClientRect().top : 0);
    const before = height();
    draw(nextSettings, nextAgainst);
    notes.replaceChildren();
    scrollBy({ top: height() - before, behavior: "instant" });
    const address = Object.assign(new URL(location.href), { search: writeQuery(settings, against) });
    history[isSameEdit ? "replaceState" : "pushState"](null, "", address);
  }

  function startFrom(preset) {
    if (typed().length) setAside = typed();
    change(new Map(preset === "example" ? [] : [["scenario", preset]]), against);
  }

  function putBack() {
    const next = setAside.splice(0).reduce((made, [name, text]) => withSetting(made, name, text), settings);
    change(next, against);
  }

  function set(name, text, isSameEdit) {
    if (name === "scenario") startFrom(text);
    else change(edited(settings, name, text, lastGood ?? plan), against, isSameEdit);
  }

  // Advice holds for the GPUs that the plan has, so they are fixed if a target would move them.
  function follow({ name, text }) {
    const [gpus, days] = ["active_gpus", "training_time"].map((node) => headline(plan, node));
    const next = withSetting(settings, name, text);
    const isMoved = name !== "active_gpus" && headline(makePlan(next), "active_gpus") !== gpus;
    change(isMoved ? withSetting(next, "active_gpus", gpus) : next, against);
    const note = `${days} became ${headline(plan, "training_time")}${isMoved ? `, with the GPUs now fixed at ${gpus}` : ""}. `;
    inputs.goTo(name, note, button("More advice", advice.reveal), " ");
  }

  function openAddress() {
    const read = readQuery(location.search);
    [lastGood, setAside] = [undefined, []];
    draw(read.settings, read.against);
    notes.replaceChildren(...read.notes.map((note) => element("li", {}, note)));
  }

  const outputs = element("div", { className: "pm-outputs" }, element("div", { className: "pm-actions" }, pin, swap, clear, save), results.panel);
  const start = element("div", { className: "pm-start" }, inputs.start, offer);
  holder.replaceChildren(start, top.panel, notes, element("div", { className: "pm-columns" }, advice.panel, inputs.form, outputs));
  holder.addEventListener("click", ({ target }) => target.closest("a") && history.replaceState({ openFolds: [...openFolds] }, ""));
  addEventListener("popstate", openAddress);
  openAddress();
}

// The other files' constants are all set by then.
queueMicrotask(() => startPlanner(document.querySelector(".pm-planner")));

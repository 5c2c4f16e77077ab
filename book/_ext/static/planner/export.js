// A plan as a scenario file, which `prometheus-model plan` opens.

function tomlValue(value) {
  if (typeof value === "string") return JSON.stringify(value);
  return `{ ${Object.entries(value).map(([name, text]) => `${name} = ${tomlValue(text)}`).join(", ")} }`;
}

function scenarioFile({ entries, platforms, precision, model, target, values }) {
  const written = { platform: describeMix(platforms), precision };
  if (model && entries.model) written.model = model;
  for (const [name, entry] of Object.entries(entries)) if (entry.node) written[name] = entry.written;
  if (target) {
    const note = `solved for ${target.node} = ${showValue(target.value, target.unit, 12)}`;
    written.active_gpus = { value: String(values.of("active_gpus")), note };
  }
  const lines = Object.entries(written).map(([name, value]) => `${name} = ${tomlValue(value)}\n`);
  return `format_version = ${PLANNER.formatVersion}\n${lines.join("")}`;
}

function download(plan) {
  const href = `data:application/toml;charset=utf-8,${encodeURIComponent(scenarioFile(plan))}`;
  element("a", { href, download: "scenario.toml" }).click();
}

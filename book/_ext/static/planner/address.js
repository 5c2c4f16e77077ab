// The page's address holds the reader's settings, and those of any plan that is pinned beside them.

const MAX_SETTINGS = 200;

// A bare share is a fraction, as in the command. Any other bare number takes the unit of its box.
function inFull(name, text) {
  const field = PLANNER.inputs[name];
  return field && !hasNoDimension(field.unit) ? completed(text, field) : text;
}

function properName(written) {
  const alias = findName(written, Object.keys(PLANNER.aliases));
  return findName(written, [...PLANNER.names, ...WORDS, "against"]) ?? PLANNER.aliases[alias];
}

// The settings in a query, the query of the pinned plan, and a note on each part that is not used.
function readQuery(query) {
  const read = { settings: new Map(), notes: [] };
  for (const [written, text] of [...new URLSearchParams(query)].slice(0, MAX_SETTINGS)) {
    const name = properName(written);
    if (name === "against") read.against = text;
    else if (!name) read.notes.push(`The address has “${written}”, which is not an input, and is ignored.`);
    else if (!PLANNER.inputs[name] && !WORDS.includes(name)) read.notes.push(`The address has ${name}, which only the plan command uses.`);
    else if (read.settings.has(name)) read.notes.push(`The address gives ${name} twice, and “${text}” is ignored.`);
    else read.settings.set(name, inFull(name, text));
  }
  return read;
}

function writeQuery(settings, against) {
  const query = new URLSearchParams([...settings]);
  if (against !== undefined) query.set("against", against);
  return query.toString();
}

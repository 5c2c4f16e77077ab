// A passage's text with a query's words marked, cut to the part that holds them.

// A text's parts between spaces, each with the patterns that match it.
function matchedParts(text, patterns) {
  let words = "";
  const parts = text.split(" ").map((shown) => {
    const start = words.length;
    words += plainWords(shown).trimEnd();
    return { shown, start, end: words.length, matches: [] };
  });
  for (const pattern of patterns) {
    for (const { index, 0: match } of `${words} `.matchAll(new RegExp(pattern, "g"))) {
      for (const part of parts) if (part.start < index + match.length && part.end > index) part.matches.push(pattern);
    }
  }
  return parts;
}

// Where to start, so that `length` parts hold the most of the query's words.
function bestStart(parts, length) {
  const LEAD_IN = 8;
  const held = (start) => new Set(parts.slice(start, start + length).flatMap(({ matches }) => matches)).size;
  const starts = parts.flatMap(({ matches }, index) => (matches.length ? [Math.max(0, Math.min(index - LEAD_IN, parts.length - length))] : []));
  return starts.reduce((best, start) => (held(start) > held(best) ? start : best), 0);
}

// Strings and <mark> elements, for `append`. They are never read as HTML.
function marked(text, patterns, length) {
  const parts = matchedParts(text, patterns);
  const start = bestStart(parts, length);
  const nodes = parts.slice(start, start + length).flatMap(({ shown, matches }) => [
    " ",
    matches.length ? element("mark", {}, shown) : shown,
  ]);
  return [start ? "… " : "", ...nodes.slice(1), start + length < parts.length ? " …" : ""];
}

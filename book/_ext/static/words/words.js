// When a query matches a text. The site's search and the ledger's filter share this rule.

// British spellings and American ones become the same.
const SPELLINGS = [
  [/(fib|cent|met|lit)re/g, "$1er"],
  [/(behavi|col|fav|lab|neighb|vap)our/g, "$1or"],
  [/(cancel|label|model|signal|travel)l/g, "$1"],
  [/(anal|catal)ogue/g, "$1og"],
  [/([iy])z/g, "$1s"],
  [/licence/g, "license"],
  [/ageing/g, "aging"],
  [/\bgrey/g, "gray"],
  [/\bpercent\b/g, "%"],
];

// A text's words and numbers, each with a space on both sides: "1,500TB/s" gives " 1500 tb s ".
function plainWords(text) {
  let plain = text.replace(/[⁰¹²³⁴-⁹]+/g, " $&").normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  plain = plain.replace(/(?<=\d),(?=\d{3}(?!\d))/g, "").replace(/\b\d+(\.\d+)?k\b/g, (number) => Math.round(1000 * parseFloat(number)));
  for (const [spelling, other] of SPELLINGS) plain = plain.replace(spelling, other);
  return ` ${(plain.match(/\d+(\.\d+)?|\p{L}+|%/gu) ?? []).join(" ")} `;
}

// A number or a lone letter must be whole. A word may be the start of one, singular or plural.
function wordPattern(word) {
  if (/^\d|^.$/u.test(word)) return `${word.replace(".", "\\.")}(?= )`;
  return `${word.replace(/(?<=..[^aeiou])(y|ies)$/, "[yi]").replace(/(?<=ch|sh|ss|x)es$|(?<=..[^s])s$/, "")}\\S*`;
}

// What finds some words side by side in `plainWords` of a text.
const phrasePattern = (words) => new RegExp(` ${plainWords(words).trim().split(" ").map(wordPattern).join(" ")}`);

// One pattern for each word of a query. The parts of `13.4TB` or `job_mtbi` must stay together.
const queryPatterns = (query) => query.split(/\s+/).filter((word) => plainWords(word).trim()).map(phrasePattern);

// A test of whether a text holds every word of a query. `textContent` runs a table's cells together, so join them with spaces.
function matcher(query) {
  const patterns = queryPatterns(query);
  return (text) => {
    const words = plainWords(text);
    return patterns.every((pattern) => pattern.test(words));
  };
}

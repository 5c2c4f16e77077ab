// Which passages answer a query, best first. The build puts `PAGES` before this.

const WEIGHT_OF_KIND = { term: 3, heading: 3, row: 3, text: 2, code: -2 };
let passages;

function readPassages() {
  const all = PAGES.flatMap((page) =>
    page.passages.map(([anchor, kind, names, title, text], index) => {
      // A paragraph is shown under its section's title, and a heading over the text that follows it.
      const ownTitle = kind === "text" || !names.length ? "" : title;
      const excerpt = kind === "heading" ? (page.passages[index + 1]?.at(-1) ?? "") : text;
      const [words, titleWords] = [`${ownTitle} ${text} ${names.join(" ")}`, ownTitle].map(plainWords);
      return { page, anchor, kind, title, excerpt, words, titleWords, names: names.map(plainWords) };
    }),
  );
  // Of a row that two pages show, keep the later, since the reference pages follow the chapters.
  return [...new Map(all.map((passage) => [passage.words + passage.excerpt, passage])).values()];
}

// A definition comes first, and then the passage that explains it. A term that only holds the query,
// as "chromatic dispersion" does "dispersion", still beats a name in code, unless it is typed as one.
const WEIGHT_IF_NAMED = { term: 60, text: 45, heading: 15, row: 20, code: 15 };
const WEIGHT_IF_IN_NAME = { term: 30, text: 22 };
const WEIGHT_OF_CODE_NAME = 70;

function weightOfName({ kind, names }, query, phrase) {
  const isNamed = names.some((name) => name.replace(phrase, "") === " ");
  const isTypedAsCode = query.includes("_") && ["row", "code"].includes(kind);
  if (isNamed) return isTypedAsCode ? WEIGHT_OF_CODE_NAME : WEIGHT_IF_NAMED[kind];
  return names.some((name) => phrase.test(name)) ? (WEIGHT_IF_IN_NAME[kind] ?? 0) : 0;
}

// Then a title beats a text, words side by side beat scattered ones, an early match beats a late one,
// and the book beats the manual.
function relevance({ page, kind, title, words, titleWords }, patterns, phrase) {
  const inTitle = patterns.every((pattern) => pattern.test(titleWords)) ? 2 + (title === page.title) : 0;
  const last = Math.max(...patterns.map((pattern) => words.search(pattern)));
  return inTitle + 3 * phrase.test(words) + WEIGHT_OF_KIND[kind] + 3 / (1 + last / 100) + 2 * page.address.startsWith("book/");
}

// The passages with every word of a query. If there are none, those with its rarest words.
function find(query) {
  passages ??= readPassages();
  const [patterns, phrase] = [queryPatterns(query), phrasePattern(query)];
  const held = new Map();
  for (const pattern of patterns) {
    const holders = passages.filter(({ words }) => pattern.test(words));
    for (const passage of holders) {
      const { count, rarity } = held.get(passage) ?? { count: 0, rarity: 0 };
      held.set(passage, { count: count + 1, rarity: rarity + Math.log(passages.length / holders.length) });
    }
  }
  const some = [...held].map(([passage, share]) => ({ passage, ...share }));
  const whole = some.filter(({ count }) => count === patterns.length);
  const found = whole.length ? whole : some;
  for (const match of found) match.relevance = weightOfName(match.passage, query, phrase) + relevance(match.passage, patterns, phrase);
  found.sort((a, b) => b.rarity - a.rarity || b.relevance - a.relevance);
  return { found: found.map(({ passage }) => passage), hasEveryWord: whole.length > 0 };
}

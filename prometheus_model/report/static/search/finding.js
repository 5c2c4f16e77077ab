// Which passages answer a query, best first. The build puts `PAGES` before this.

const WEIGHT_OF_KIND = { entry: 2, heading: 2, text: 1, code: 0 };
let passages;

function readPassages() {
  return PAGES.flatMap((page) =>
    page.passages.map(([anchor, kind, name, title, text]) => {
      // A paragraph's title is its section's, and a heading's text is its first paragraph's.
      const [ownTitle, ownText] = [name ? title : "", kind === "heading" ? "" : text];
      const words = plainWords(`${ownTitle} ${ownText} ${name}`);
      return { page, anchor, kind, title, text, words, nameWords: plainWords(name), titleWords: plainWords(ownTitle) };
    }),
  );
}

// A name beats a title, words side by side beat scattered ones, and an early match beats a late one.
function relevance({ kind, words, nameWords, titleWords }, patterns, phrase) {
  const isNamed = nameWords.replace(phrase, "") === " ";
  const inTitle = patterns.every((pattern) => pattern.test(titleWords));
  const last = Math.max(words.search(phrase), 0) || Math.max(...patterns.map((pattern) => words.search(pattern)));
  return 20 * isNamed + 2 * inTitle + 3 * phrase.test(words) + WEIGHT_OF_KIND[kind] + 3 / (1 + last / 100);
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
  for (const match of found) match.relevance = relevance(match.passage, patterns, phrase);
  found.sort((a, b) => b.rarity - a.rarity || b.relevance - a.relevance);
  return { found: found.map(({ passage }) => passage), hasEveryWord: whole.length > 0 };
}

// The search page: it answers the query in its address, and again as the reader types.

const MOST_SHOWN = 50;
const EXCERPT_WORDS = 36;
const box = document.querySelector(".bd-search-container input");

function result({ page, anchor, title, excerpt }, patterns) {
  return element(
    "li",
    {},
    element("a", { href: `${page.address}#${anchor}` }, ...marked(title, patterns, Infinity)),
    element("small", {}, title === page.title ? "" : page.title),
    element("p", {}, ...marked(excerpt, patterns, EXCERPT_WORDS)),
  );
}

function summary(query, { found, hasEveryWord }) {
  if (!query) return "Search for words, a number such as 13.4, or the name of a law or an assumption.";
  if (!found.length) return `Nothing was found for “${query}”.`;
  if (!hasEveryWord) return `Nothing has every word of “${query}”. These have some of them.`;
  const count = `${found.length.toLocaleString("en")} ${found.length === 1 ? "result" : "results"} for “${query}”.`;
  return found.length > MOST_SHOWN ? `${count} These are the best ${MOST_SHOWN}: add a word to narrow them.` : count;
}

function answer() {
  const query = box.value.trim();
  const [findings, patterns] = [find(query), queryPatterns(query)];
  document.getElementById("search-status").textContent = summary(query, findings);
  document.getElementById("search-results").replaceChildren(...findings.found.slice(0, MOST_SHOWN).map((passage) => result(passage, patterns)));
}

let pending;
function answerAndKeep() {
  clearTimeout(pending);
  history.replaceState(null, "", `?${new URLSearchParams({ q: box.value })}`);
  answer();
}

box.addEventListener("input", () => {
  clearTimeout(pending);
  pending = setTimeout(answerAndKeep, 200);
});
box.form.addEventListener("submit", (event) => {
  event.preventDefault();
  answerAndKeep();
});
box.value = new URLSearchParams(location.search).get("q") ?? "";
// With results to read, a phone's keyboard would cover them.
if (!box.value) box.focus();
answer();

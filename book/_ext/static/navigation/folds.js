// After Back, a page that was not kept in memory has its folds as the reader left them.

const wereOpen = history.state?.folds ?? []; // read at once, since Sphinx's script clears the state
const allFolds = () => [...document.querySelectorAll("article details:not(.pm-planner *)")];
const rememberFolds = () => history.replaceState({ ...history.state, folds: allFolds().map(({ open }) => open) }, "");

addEventListener("click", ({ target }) => target.closest?.("a[href]") && rememberFolds());
addEventListener("DOMContentLoaded", () => {
  allFolds().forEach((fold, index) => (fold.open ||= Boolean(wereOpen[index])));
  rememberFolds();
});

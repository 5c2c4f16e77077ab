// Open the folds around the place that the address names, and keep that place in view.

const findTarget = () => document.getElementById(location.hash.slice(1));

// Whether any fold had to be opened.
function unfold(target) {
  const fold = target?.closest("details:not([open])");
  if (!fold) return false;
  fold.open = true;
  unfold(target);
  return true;
}

// A row far down a table means little without its headings, so repeat them above it.
function repeatHeadings(target) {
  document.querySelector(".pm-repeated")?.remove();
  const headings = target?.matches("tr") && target.closest("table").tHead?.rows[0];
  if (!headings || target.rowIndex <= 2) return;
  target.before(Object.assign(headings.cloneNode(true), { id: "", className: "pm-repeated", ariaHidden: true }));
}

addEventListener("hashchange", () => {
  repeatHeadings(findTarget());
  if (unfold(findTarget())) findTarget().scrollIntoView();
});
addEventListener("DOMContentLoaded", () => {
  const target = findTarget();
  unfold(target);
  repeatHeadings(target);
  // After Back or a reload, the browser returns to where the reader was.
  if (!target || performance.getEntriesByType("navigation")[0]?.type !== "navigate") return;
  // Equations and charts change the page's height as they are drawn, until the reader takes over.
  const follower = new ResizeObserver(() => target.scrollIntoView({ behavior: "instant" }));
  follower.observe(document.querySelector("main"));
  const stop = () => follower.disconnect();
  for (const type of ["wheel", "pointerdown", "keydown", "hashchange"]) addEventListener(type, stop, { passive: true });
  // Dragging a scroll bar sends none of those.
  addEventListener("load", () => setTimeout(stop, 2000));
});

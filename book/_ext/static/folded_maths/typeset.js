// MathJax is set to skip folds, so that a page of many is quick. Typeset each as it opens.
addEventListener("DOMContentLoaded", async () => {
  await MathJax.startup.promise;
  function typesetOpenFolds() {
    const waiting = [...document.querySelectorAll("details .math:not(:has(mjx-container))")];
    const shown = waiting.filter((maths) => maths.closest("summary") || !maths.closest("details:not([open])"));
    if (shown.length) MathJax.typesetPromise(shown);
  }
  // Unlike `toggle`, this comes before the fold is painted, and once for many folds.
  new MutationObserver(typesetOpenFolds).observe(document.body, { subtree: true, attributeFilter: ["open"] });
  typesetOpenFolds();
});

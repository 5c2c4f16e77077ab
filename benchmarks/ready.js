// Runs before a page's own scripts. `window.ready` gives the seconds until a reader could use the page:
// it has loaded, the equations and charts on its first screen are drawn, and its last long task is over.
window.ready = (async () => {
  const QUIET_MS = 1000; // this long with no task of over 50 ms, and the main thread counts as free
  let busyUntil = 0;
  new PerformanceObserver((tasks) => {
    for (const task of tasks.getEntries()) busyUntil = Math.max(busyUntil, task.startTime + task.duration);
  }).observe({ type: "longtask", buffered: true });

  function onScreen(element) {
    if (!element.checkVisibility()) return false;
    const { top, bottom } = element.getBoundingClientRect();
    return top < innerHeight && bottom > 0;
  }
  const waiting = () => [
    ...document.querySelectorAll(".math:not(:has(mjx-container)), #search-results:empty"),
    ...[...document.querySelectorAll(".pm-chart")].filter((chart) => !chart.view),
  ];
  const nextPaint = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));

  await new Promise((done) => addEventListener("load", done));
  do await nextPaint();
  while (waiting().some(onScreen) || document.fonts.status !== "loaded");
  busyUntil = Math.max(busyUntil, performance.now());
  do await new Promise((done) => setTimeout(done, 100));
  while (performance.now() < busyUntil + QUIET_MS);
  return busyUntil / 1000;
})();

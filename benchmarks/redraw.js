// The seconds from each change of one of the planner's boxes until the next frame is painted.
async ([name, texts]) => {
  const box = document.querySelector(`.pm-inputs [name=${name}]`);
  const nextPaint = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const seconds = [];
  box.scrollIntoView({ block: "center", behavior: "instant" });
  for (const text of texts) {
    await new Promise((done) => setTimeout(done, 100));
    const start = performance.now();
    box.value = text;
    box.dispatchEvent(new Event("input"));
    await nextPaint();
    seconds.push((performance.now() - start) / 1000);
    if (!document.querySelector(".pm-limit").dataset.limit) throw new Error(`No plan with ${name}=${text}`);
  }
  return seconds;
}

// Fit the finished page to paper, where nothing can scroll.
async () => {
  await document.fonts.ready;
  const boxes = [...document.querySelectorAll("div.math, .pm-scroll, .pst-scrollable-table-container")];
  const scales = boxes.map((box) => box.clientWidth / box.scrollWidth);
  boxes.forEach((box, index) => {
    if (scales[index] < 1) box.lastElementChild.style.zoom = 0.98 * scales[index];
  });
  for (const box of document.querySelectorAll(".pm-control :is([type=text], select)")) box.replaceWith(box.value);
}

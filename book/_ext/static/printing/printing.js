// On paper a page is light, and every fold is open. Afterwards it is as the reader left it.

let restore;

function prepare() {
  if (restore) return;
  const { dataset } = document.documentElement;
  const [theme, folds] = [dataset.theme, document.querySelectorAll("article details:not([open], .pm-launch)")];
  const [left, top] = [scrollX, scrollY];
  dataset.theme = "light";
  for (const fold of folds) fold.open = true;
  restore = () => {
    dataset.theme = theme;
    for (const fold of folds) fold.open = false;
    scrollTo({ left, top, behavior: "instant" });
    restore = undefined;
  };
}

addEventListener("beforeprint", prepare);
addEventListener("afterprint", () => restore?.());
// Some browsers only change the medium.
matchMedia("print").addEventListener("change", ({ matches }) => (matches ? prepare() : restore?.()));

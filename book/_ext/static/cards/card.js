// The page's one card, which opens beside a source, a term, a figure or an equation.
// `publishing/cards.py` marks the links, and writes what each shows.

const OPEN_AFTER = 350; // how long a pointer rests on a link, in ms
const CLOSE_AFTER = 250; // long enough for it to cross the gap to the card
const GAP = 6; // between the card and its link
const MARGIN = 8; // between the card and the edge of the screen
const LEAST_HEIGHT = 260;

const card = Object.assign(document.createElement("div"), { className: "pm-card", popover: "auto", role: "dialog", tabIndex: -1 });
const closer = Object.assign(document.createElement("button"), { textContent: "×", ariaLabel: "Close", onclick: close });
let opener, timer;
let isPinned = false; // by a click or a key, so that it stays when the pointer leaves
let pinnedAtPress; // the browser closes the card between a press and its click

// An equation opens the card of the link below it.
const linkAt = (target) => target.closest("a[data-card]") ?? target.closest("div.math:has(+ .pm-law-link)")?.nextElementSibling.firstElementChild;

// Below the link if it fits there, and otherwise on the side with more room. It scrolls with the page.
function place() {
  const { clientWidth, clientHeight } = document.documentElement;
  const { bottom } = opener.getBoundingClientRect();
  const { left, top } = (opener.closest(".pm-law-link")?.previousElementSibling ?? opener).getBoundingClientRect();
  const [ceiling, floor] = [document.querySelector(".bd-header-article").getBoundingClientRect().bottom + MARGIN, clientHeight - MARGIN];
  const [above, below] = [top - GAP - ceiling, floor - bottom - GAP];
  Object.assign(card.style, { left: 0, maxHeight: "" });
  const isBelow = card.offsetHeight <= below || below >= above;
  // On a low screen it covers its link rather than shrink to a slit.
  card.style.maxHeight = `${Math.min(Math.max(isBelow ? below : above, LEAST_HEIGHT), floor - ceiling)}px`;
  const within = (start, size, first, last) => Math.max(first, Math.min(start, last - size));
  card.style.left = `${scrollX + within(left, card.offsetWidth, MARGIN, clientWidth - MARGIN)}px`;
  card.style.top = `${scrollY + within(isBelow ? bottom + GAP : top - GAP - card.offsetHeight, card.offsetHeight, ceiling, floor)}px`;
}

function open(link) {
  close();
  const written = document.getElementById("pm-cards").content.querySelector(`[data-for="${link.dataset.card}"]`);
  card.replaceChildren(...written.cloneNode(true).childNodes, closer);
  card.ariaLabel = card.firstChild.textContent;
  link.after(card); // so that Tab goes from the link through the card, and on into the text
  card.showPopover();
  (opener = link).ariaExpanded = true;
  place();
}

function close() {
  clearTimeout(timer);
  if (!opener) return;
  const link = opener;
  [opener, isPinned, link.ariaExpanded] = [undefined, false, false];
  if (card.contains(document.activeElement)) link.focus({ preventScroll: true });
  card.remove();
}

function onClick(event) {
  const link = linkAt(event.target);
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  const wasPinned = event.detail ? pinnedAtPress === link : isPinned && opener === link;
  if (wasPinned) return close();
  open(link);
  isPinned = true;
  card.focus({ preventScroll: true });
}

function onPointerOver({ target, pointerType, buttons }) {
  if (pointerType !== "mouse" || isPinned) return;
  clearTimeout(timer);
  const link = target.closest("a[data-card]");
  if (card.contains(target) || (link && link === opener) || buttons) return;
  if (link) timer = setTimeout(open, OPEN_AFTER, link);
  else if (opener) timer = setTimeout(close, CLOSE_AFTER);
}

// In a browser with no popovers, they stay plain links.
if (card.showPopover) {
  addEventListener("DOMContentLoaded", () => {
    for (const link of document.querySelectorAll("a[data-card]")) Object.assign(link, { ariaHasPopup: "dialog", ariaExpanded: false });
  });
  addEventListener("pointerdown", ({ target }) => (pinnedAtPress = isPinned && linkAt(target) === opener ? opener : undefined));
  addEventListener("click", onClick);
  addEventListener("pointerover", onPointerOver);
  addEventListener("focusin", ({ target }) => isPinned && target !== opener && !card.contains(target) && close());
  addEventListener("resize", () => opener && place());
  for (const type of ["pagehide", "hashchange", "beforeprint"]) addEventListener(type, close);
  addEventListener("keydown", ({ key }) => key === "Escape" && close()); // Sphinx cancels the browser's own answer
  // A press elsewhere, and the Back button of a phone that has one.
  card.addEventListener("toggle", () => card.matches(":popover-open") || close());
}

// What a drawn chart can tell. A reading is a place in the plot, in pixels, and the rows of its tooltip.
// Any mark with a `tooltip` encoding gives readings. A line's last two rows must be its x and its y.

const REACH = 40; // how far from a mark a pointer may be
const SNAP = 6; // how far along a line it goes to a point that was computed
const KEY_STEP = 8; // the least that a key moves along a line
const LEADING_NUMBER = /^[-−]?[\d.,]+(e[-+−]\d+)?/;

const distance = (one, other) => Math.hypot(one.x - other.x, one.y - other.y);
const least = (items, size) => items.reduce((best, item) => (size(item) < size(best) ? item : best), items[0]);
const isInPlot = (view, { x, y }) => x > -1 && x < view.width() + 1 && y > -1 && y < view.height() + 1;

function marksWithTooltips(mark) {
  if (mark.marktype === "group") return mark.items.flatMap((group) => group.items.flatMap(marksWithTooltips));
  return mark.items[0]?.tooltip ? [mark] : [];
}

function readingOf(item) {
  const { x = 0, y = 0, width = 0, height = 0, tooltip, fill, stroke } = item;
  return { x: x + width / 2, y: y + height / 2, rows: Object.entries(tooltip), colour: fill ?? stroke, item };
}

// The straight pieces of a line, each with the two points that it lies between.
function* piecesOf({ items }) {
  for (let index = 1; index < items.length; index++) {
    const between = [items[index - 1], items[index]];
    if (between.some(({ defined }) => defined === false)) continue;
    const [from, to] = between;
    const corner = { x: to.x, y: from.y };
    const path = from.interpolate === "step-after" ? [[from, corner], [corner, to]] : [between];
    for (const ends of path) yield { ends, between };
  }
}

function nearestOnPiece([from, to], pointer) {
  const [across, down] = [to.x - from.x, to.y - from.y];
  const share = clamp(((pointer.x - from.x) * across + (pointer.y - from.y) * down) / (across ** 2 + down ** 2) || 0, 0, 1);
  return { x: from.x + share * across, y: from.y + share * down };
}

// The point that was computed, if one is near. Otherwise the values are read off the axes, and say so.
function readingOnLine(view, place, between) {
  const nearest = readingOf(least(between, (item) => distance(item, place)));
  if (distance(nearest, place) <= SNAP && isInPlot(view, nearest)) return nearest;
  const readOff = ([title, text], axis) => [title, text.replace(LEADING_NUMBER, `≈ ${showNumber(view.scale(axis).invert(place[axis]))}`)];
  const [xRow, yRow] = nearest.rows.slice(-2);
  return { ...nearest, ...place, rows: [...nearest.rows.slice(0, -2), readOff(xRow, "x"), readOff(yRow, "y")] };
}

function* candidates(view, pointer) {
  for (const mark of marksWithTooltips(view.scenegraph().root)) {
    if (mark.marktype === "line" && mark.items.length > 1) {
      for (const { ends, between } of piecesOf(mark)) {
        const place = nearestOnPiece(ends, pointer);
        // A dot on a line is read in preference to the line.
        yield { place, gap: distance(place, pointer) + SNAP, read: () => readingOnLine(view, place, between) };
      }
      continue;
    }
    for (const item of mark.items) {
      const { x, y, width = 0, height = 0 } = item;
      const place = { x: clamp(pointer.x, x, x + width), y: clamp(pointer.y, y, y + height) };
      yield { place, gap: distance(place, pointer), read: () => readingOf(item) };
    }
  }
}

// The reading nearest to a place, if any is within reach.
function readingNear(view, pointer) {
  const near = [...candidates(view, pointer)].filter(({ place, gap }) => gap <= REACH && isInPlot(view, place));
  return least(near, ({ gap }) => gap)?.read();
}

function thinned(readings) {
  let last;
  return readings.filter((reading, index) => {
    const isKept = !last || distance(last, reading) >= KEY_STEP || index === readings.length - 1;
    if (isKept) last = reading;
    return isKept;
  });
}

// The readings for a keyboard, from left to right in each series, or in each row of a chart of rows.
function readingTracks(view) {
  const hasRows = Boolean(view.scale("y").bandwidth);
  const tracks = marksWithTooltips(view.scenegraph().root).flatMap((mark) => {
    const groups = new Map();
    for (const reading of mark.items.filter(({ defined }) => defined !== false).map(readingOf)) {
      const key = hasRows ? reading.y : reading.colour;
      if (isInPlot(view, reading)) groups.set(key, [...(groups.get(key) ?? []), reading]);
    }
    const sorted = [...groups.values()].map((track) => track.sort((one, other) => one.x - other.x));
    return mark.marktype === "line" ? sorted.map(thinned) : sorted;
  });
  return hasRows ? tracks.sort(([one], [other]) => one.y - other.y) : tracks;
}

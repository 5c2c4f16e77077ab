// Draw a chart's spec at a given width, with all of its text inside.

const NARROW = 520;
const ONE_ROW = 24; // more columns than any legend has entries

function sized(original, width) {
  const spec = { ...structuredClone(original), width };
  spec.params = [...(spec.params ?? []), { name: "legend_columns", value: ONE_ROW }];
  spec.config.legend.columns = { expr: "legend_columns" };
  if (width < NARROW) {
    Object.assign(spec.config.axis, { labelFontSize: 10, labelLimit: 0.6 * width, titleFontSize: 11 });
    spec.config.legend.labelFontSize = 11;
    spec.config.text.fontSize = 10;
  }
  return spec;
}

// Vega never wraps a legend, so take away columns until it is no wider than the room beside the axis.
async function wrapLegend(view, width) {
  const legend = view.scenegraph().root.items[0].items.find(({ role }) => role === "legend");
  if (!legend) return;
  const overflows = () => view.origin()[0] + legend.bounds.x2 > width - view.padding().left - view.padding().right;
  let columns = Math.min(view.signal("legend_columns"), view.container().querySelectorAll(".role-legend-label").length);
  while (columns > 1 && overflows()) await view.signal("legend_columns", --columns).width(width).runAsync();
}

// A Vega view in an element that is not yet on the page.
async function drawView(spec, width) {
  const options = { renderer: "svg", actions: false, tooltip: false, hover: false, defaultStyle: false };
  const { view } = await vegaEmbed(document.createElement("div"), sized(spec, width), options);
  await wrapLegend(view, width);
  return view;
}

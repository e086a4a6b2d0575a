// Drawing with Plotly, which is unpacked when the first chart is shown.

const loadPlotly = memoized(async () => document.head.append(el("script", {}, await unpackText(embedded.plotly))));

/** Plotly reads a markup of its own. */
const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

function plotTemplate() {
  const axis = { gridcolor: "#eef0f2", zerolinecolor: "#d1d5db", fixedrange: true, automargin: true };
  return {
    layout: {
      font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: "#374151" },
      colorway: settings.palette,
      margin: { l: 8, r: 12, t: 8, b: 8 },
      dragmode: false,
      legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
      hoverlabel: { bgcolor: "#1f2937", bordercolor: "#1f2937", font: { color: "#fff" }, namelength: -1 },
      xaxis: axis,
      yaxis: { ...axis, ticklabelstandoff: 6 },
    },
  };
}

const plotArea = (label, height) =>
  el("div", { class: "plot", role: "img", "aria-label": label, style: `height: ${height}px` });

async function draw(area, traces, layout) {
  await loadPlotly();
  // The reader may have gone on meanwhile.
  if (!area.offsetParent) return;
  await Plotly.react(area, traces, { ...layout, template: plotTemplate() }, { displayModeBar: false, showTips: false });
}

function chartWidget(root, options, id) {
  const { traces, layout, x, y, height } = structuredClone(options);
  const area = plotArea(document.querySelector(`#${id} h2`).textContent, height);
  fill(root, y && el("p", { class: "axis" }, y), area, x && el("p", { class: "axis x" }, x));
  return () => draw(area, traces, layout);
}

const drawnPlots = (root) => root.querySelectorAll(".js-plotly-plot");

addEventListener("resize", () =>
  drawnPlots(document).forEach((area) => area.offsetParent && Plotly.Plots.resize(area)),
);

// The map of shops, on which a picked shop is marked and zoomed in on.

const SYMBOLS = [
  ["circle", "●"],
  ["diamond", "◆"],
  ["square", "■"],
  ["triangle-up", "▲"],
];
const PICKED_ZOOM = 2.5;

/** Each segment and the outliers, with a colour and a symbol. */
function mapGroups({ segments, outlierCount }) {
  const { palette } = settings;
  const groups = segments.map((segment, at) => {
    const [symbol, glyph] = SYMBOLS[Math.floor(at / palette.length) % SYMBOLS.length];
    return { ...segment, color: palette[at % palette.length], symbol, glyph };
  });
  const outliers = {
    segment_id: null,
    label: "No segment",
    shop_count: outlierCount,
    color: "#9ca3af",
    symbol: "circle-open",
    glyph: "○",
  };
  return outlierCount ? [...groups, outliers] : groups;
}

function groupTrace(group, places, isDimmed) {
  const own = places.filter((place) => place.segment_id === group.segment_id);
  const name = ({ shop_id }) =>
    shop_id == null ? "Another shop" : nameOf("shop", catalog.shop.byId.get(shop_id) ?? { shop_id });
  return {
    mode: "markers",
    x: own.map((place) => place.map_x),
    y: own.map((place) => place.map_y),
    customdata: own.map((place) => place.shop_id),
    hovertext: own.map((place) => `${plain(name(place))}<br>${plain(group.label)}`),
    hoverinfo: "text",
    marker: { color: group.color, symbol: group.symbol, size: 8, opacity: isDimmed ? 0.12 : 0.75 },
  };
}

function segmentSentence(shop) {
  if (shop.map_x == null) return " has too few buyers to be on the map.";
  return shop.segment_id == null
    ? " fits no segment."
    : ` is in the segment “${shop.segment_label ?? shop.segment_id}”.`;
}

async function mapWidget(root, options, id) {
  const state = stateOf(id);
  const [places, groups] = [await rowsOf("places"), mapGroups(options)];
  const picked = () => catalog.shop.byId.get(state.get("shop") || settings.shopId);
  const mark = () => (picked()?.map_x == null ? null : [picked().map_x, picked().map_y]);
  const isHighlighted = (group) => state.get("segment") === String(group.segment_id);
  const area = plotArea("The map of shops", Math.min(520, innerWidth));
  const answer = el("div", { class: "answer", role: "status" });

  const whole = ["map_x", "map_y"].map((key) => {
    const values = places.map((place) => place[key]);
    const margin = (Math.max(...values) - Math.min(...values)) * 0.05 || 1;
    return [Math.min(...values) - margin, Math.max(...values) + margin];
  });
  const zoomed = (ranges, factor, centre) =>
    ranges.map(([low, high], axis) =>
      [-1, 1].map((side) => (centre?.[axis] ?? (low + high) / 2) + (side * (high - low)) / 2 / factor),
    );
  const shownRanges = () => (area.layout ? [area.layout.xaxis.range, area.layout.yaxis.range] : whole);
  const aroundMark = () => (mark() ? zoomed(whole, PICKED_ZOOM, mark()) : whole);

  const finder = picker({
    label: "Find a shop on the map",
    find: (query) => search(query, ["shop"]),
    restingText: () => (picked() ? nameOf("shop", picked()) : ""),
    onPick: (_, shop) => pick(shop.shop_id),
  });
  const legend = groups.map((group) =>
    button(
      [
        el("span", { style: `color: ${group.color}`, "aria-hidden": "true" }, group.glyph),
        ` ${group.label} (${count(group.shop_count)})`,
      ],
      () => {
        state.set({ segment: isHighlighted(group) ? "" : String(group.segment_id) });
        show(whole);
      },
    ),
  );

  function pick(shopId) {
    state.set({ shop: shopId, segment: "" });
    finder.rest();
    show(aroundMark());
  }

  function show(ranges) {
    fill(
      answer,
      picked()
        ? [linkTo("shop", picked()), segmentSentence(picked())]
        : "Pick a shop or a dot to see its segment, or a segment below to see its shops.",
    );
    legend.forEach((entry, at) => (entry.ariaPressed = isHighlighted(groups[at])));
    const traces = groups.map((group) =>
      groupTrace(group, places, groups.some(isHighlighted) && !isHighlighted(group)),
    );
    const [x, y] = mark() ?? [];
    const annotations = [];
    if (mark()) {
      traces.push({
        x: [x],
        y: [y],
        mode: "markers",
        hoverinfo: "skip",
        marker: { symbol: "circle-open-dot", size: 18, color: "#1f2937", line: { width: 3 } },
      });
      annotations.push({
        x,
        y,
        text: plain(nameOf("shop", picked()).replace(/^(.{35}).+/su, "$1…")),
        ax: 0,
        ay: -38,
        standoff: 10,
        bgcolor: "#fff",
        bordercolor: "#1f2937",
        borderpad: 3,
      });
    }
    const [xaxis, yaxis] = ranges.map((range) => ({ range: [...range], visible: false, fixedrange: false }));
    // While all is in view, a finger on the map scrolls the page.
    const dragmode = ranges === whole ? matchMedia("(pointer: fine)").matches && "zoom" : "pan";
    return draw(area, traces, { xaxis, yaxis, annotations, dragmode, showlegend: false });
  }

  const zoomButtons = [
    button("Zoom in", () => show(zoomed(shownRanges(), 2, mark()))),
    button("Zoom out", () => show(zoomed(shownRanges(), 0.5))),
    button("Show all", () => show(whole)),
  ];
  fill(
    root,
    el("div", { class: "toolbar" }, settings.shopId == null && finder.element, zoomButtons),
    answer,
    area,
    places.length < options.shopCount &&
      note(`The dots are a sample of ${count(places.length)} of the ${count(options.shopCount)} shops.`),
    el("div", { class: "legend", role: "group", "aria-label": "Segments" }, legend),
  );
  return async () => {
    await show(aroundMark());
    area.on?.(
      "plotly_click",
      ({ points: [point] }) => catalog.shop.byId.has(point.customdata) && pick(point.customdata),
    );
  };
}

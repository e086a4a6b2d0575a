// The kinds of column that report/blocks.py names.

/** The name, as a link to the panel if the file holds it. */
function linkTo(kind, row) {
  const id = idOf(kind, row);
  if (id == null) return null;
  const name = nameOf(kind, row);
  return catalog[kind].byId.has(id) ? el("a", { href: addressOf(kind, { id }) }, name) : name;
}

/** What tells it from others of the same name. */
function captionOf(kind, row) {
  const parts = [row[KINDS[kind].name] && idOf(kind, row), kind === "listing" && row.category];
  return parts.filter(Boolean).join(" · ");
}

function named(kind, row) {
  const caption = captionOf(kind, row);
  return [linkTo(kind, row), caption ? el("small", {}, caption) : null];
}

const nameCell = (kind) => ({
  style: "name",
  keys: [KINDS[kind].id, KINDS[kind].name, kind === "listing" && "category"].filter(Boolean),
  show: (row) => named(kind, row),
  sortValue: (row) => nameOf(kind, row),
});
const valueCell = (style, format) => ({ style, show: (row, keys) => format(...keys.map((key) => row[key])) });
const concealed = (id, text) => [
  el("details", {}, el("summary", {}, "Show text"), el("p", {}, text)),
  el("small", {}, id),
];
const shopLinks = (ids) =>
  ids.map((shop_id, at) => [at > 0 && ", ", linkTo("shop", catalog.shop.byId.get(shop_id) ?? { shop_id })]);

const CELLS = {
  listing: nameCell("listing"),
  shop: nameCell("shop"),
  user: nameCell("user"),
  shops: valueCell("text", orNull(shopLinks)),
  text: valueCell("text", (text) => text),
  concealed: valueCell("text", concealed),
  yes_no: valueCell("word", yesNo),
  position: valueCell("word", (position) => ({ over: "Above", under: "Below", fair: "In range" })[position]),
  day: valueCell("number", day),
  money: valueCell("number", money),
  range: valueCell("number", moneyRange),
  count: valueCell("number", count),
  decimal: valueCell("number", decimal),
  share: valueCell("number", share),
  chance: valueCell("number", chance),
  change: valueCell("number", change),
  share_trend: valueCell("number", trend(share)),
};

function asColumn({ header, kind, keys: given }) {
  const { style, show, sortValue, keys = given.split(" ") } = CELLS[kind];
  return { header, style, keys, show: (row) => show(row, keys), sortValue: sortValue ?? ((row) => row[keys[0]]) };
}

// What report/packing.py has embedded, unpacked when it is first needed.

let embedded, settings;
// By kind, the listings, shops and users in the file: `rows` in the order of their numbers, and `byId`.
const catalog = {};
const KINDS = {
  shop: { id: "shop_id", name: "shop_name", label: "Shop" },
  listing: { id: "listing_id", name: "title", label: "Listing" },
  user: { id: "user_id", label: "User" },
};
const idOf = (kind, row) => row[KINDS[kind].id];
const nameOf = (kind, row) => row[KINDS[kind].name] || idOf(kind, row);

/** `compute` runs once for each key. */
function memoized(compute) {
  const results = new Map();
  return (key) => (results.has(key) ? results : results.set(key, compute(key))).get(key);
}

function unpackText(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

async function unpackRows(chunk) {
  const columns = Object.entries(JSON.parse(await unpackText(chunk)));
  return columns[0][1].map((_, at) => Object.fromEntries(columns.map(([name, values]) => [name, values[at]])));
}

const rowsOf = memoized(async (name) => (await Promise.all(embedded.rows[name]?.chunks.map(unpackRows) ?? [])).flat());

/** Null where the file had no room for them. */
async function detailsOf(kind, row) {
  const { count, chunkRows, chunks } = embedded.rows[`${kind}_details`];
  if (row.number >= count) return null;
  return (await unpackRows(chunks[Math.floor(row.number / chunkRows)]))[row.number % chunkRows];
}

/** The record that a detail refers to, or the id and name of one that is not in the file. */
const referred = (kind, reference) => (reference.number == null ? reference : catalog[kind].rows[reference.number]);

async function loadData() {
  embedded = JSON.parse(document.getElementById("embedded").textContent);
  settings = JSON.parse(await unpackText(embedded.settings));
  for (const kind of Object.keys(KINDS)) {
    const rows = await rowsOf(`${kind}s`);
    rows.forEach((row, number) => (row.number = number));
    catalog[kind] = { rows, byId: new Map(rows.map((row) => [idOf(kind, row), row])) };
  }
  for (const listing of catalog.listing.rows) listing.shop_name = catalog.shop.byId.get(listing.shop_id)?.shop_name;
}

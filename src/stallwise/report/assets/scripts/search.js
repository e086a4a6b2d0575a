// Finding listings, shops and users by name, id or category.

/** Without case or accents. */
const folded = (text) =>
  text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase();
const wordsOf = (query) => folded(query).split(/\s+/).filter(Boolean);

const searchIndex = memoized((kind) =>
  catalog[kind].rows.map((row) => {
    const [id, name] = [folded(idOf(kind, row)), folded(nameOf(kind, row))];
    return { kind, row, id, name, text: `${name} ${id} ${folded(row.category ?? "")}` };
  }),
);

/** All that have every word, as { kind, row }: an exact id first, then by how well the name or the id fits. */
function search(query, kinds = Object.keys(KINDS)) {
  const words = wordsOf(query);
  const phrase = words.join(" ");
  const tests = [
    (entry) => idOf(entry.kind, entry.row) === query.trim(),
    (entry) => entry.id === phrase,
    (entry) => entry.name === phrase,
    (entry) => entry.name.startsWith(phrase) || entry.id.startsWith(phrase),
    (entry) => entry.name.includes(phrase),
    () => true,
  ];
  const groups = tests.map(() => []);
  for (const kind of words.length ? kinds : []) {
    for (const entry of searchIndex(kind)) {
      if (words.every((word) => entry.text.includes(word))) groups[tests.findIndex((test) => test(entry))].push(entry);
    }
  }
  return [].concat(...groups);
}

const isPartial = (kind) => embedded.rows[`${kind}s`].count < embedded.rows[`${kind}s`].total;

function searchPanel(values) {
  const query = values.get("q") ?? "";
  const matches = search(query);
  const more = {
    shop: [
      ["Listings", "count", "listing_count"],
      ["Revenue", "money", "revenue"],
    ],
    listing: [
      ["Shop", "shop"],
      ["Price", "money", "price"],
    ],
    user: [],
  };
  const cards = Object.entries(KINDS).map(([kind, { label }]) => {
    const rows = matches.filter((match) => match.kind === kind).map((match) => match.row);
    return listCard(`${label}s`, `found_${kind}s`, rows, kind, [[label, kind], ...more[kind]]);
  });
  const held = document.getElementById("contents").textContent;
  return panel("Search", `“${query}”`, matches.length ? counted(matches.length, "result") : "Nothing matches.", [
    cards,
    (!matches.length || Object.keys(KINDS).some(isPartial)) && el("p", { class: "card wide skipped" }, held),
  ]);
}

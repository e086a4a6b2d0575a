// The parts of which a listing's, a shop's and a user's panel are made. A part with nothing to show is left out.

const panel = (kind, title, about, cards) => [
  el("p", { class: "kind" }, kind),
  el("h1", { tabindex: -1 }, title),
  el("p", { class: "about" }, about),
  el("div", { class: "grid" }, cards),
];

function card(title, style, ...parts) {
  const shown = parts.flat(Infinity).filter(Boolean);
  return shown.length > 0 && el("div", { class: `card ${style}` }, el("h2", {}, title), shown);
}

const lead = (figure, ...after) => figure != null && el("p", { class: "lead" }, el("strong", {}, figure), " ", after);
const badge = (text, isWarning) => el("span", { class: isWarning ? "badge warning" : "badge" }, text);
const separated = (parts) => parts.filter(Boolean).map((part, at) => [at > 0 && " · ", part]);

/** From pairs of a name and a value. */
function facts(pairs) {
  const known = pairs.filter(([, value]) => value != null && value !== false);
  return (
    known.length > 0 &&
    el(
      "dl",
      { class: "facts" },
      known.map(([name, value]) => el("div", {}, el("dt", {}, name), el("dd", {}, value))),
    )
  );
}

const entries = (tag, items, show) =>
  items?.length > 0 &&
  el(
    tag,
    { class: "entries" },
    items.map((item) => el("li", {}, show(item))),
  );

/** A referred record's link, over a caption and whatever else is given. */
function referenceEntry(kind, reference, ...more) {
  const row = referred(kind, reference);
  return [
    linkTo(kind, row),
    el("small", {}, separated([captionOf(kind, { ...row, category: row.title ? null : row.category }), ...more])),
  ];
}

/** Each column is a header, a kind and the keys. */
function listCard(title, id, rows, things, columns, options = {}) {
  const declared = columns.map(([header, kind, keys]) => ({ header, kind, keys }));
  return rows.length > 0 && card(title, "wide", pagedList(id, rows, { columns: declared, things, ...options }));
}

function ratingCard(kind, row) {
  if (!row.rating_count) return null;
  const comparison = `compare_${kind}s`;
  return card(
    "Rating",
    "figures",
    lead(decimal(row.adjusted_rating), "adjusted for its number of votes"),
    facts([
      ["Mean", `${decimal(row.mean_rating)} from ${counted(row.rating_count, "vote")}`],
      [`True mean, ${settings.intervalName}`, `${decimal(row.rating_low)} to ${decimal(row.rating_high)}`],
      ["Rank", `${count(row.rating_rank)} of ${count(settings.ratedCounts[`${kind}s`])}`],
    ]),
    comparison in settings.widgets &&
      el(
        "a",
        { href: addressOf(comparison, { [`${comparison}.first`]: idOf(kind, row) }) },
        `Compare with another ${kind}`,
      ),
  );
}

/** Of a listing or a shop. */
const attentionFacts = (row) => [
  ["Comments", row.comment_count > 0 && count(row.comment_count)],
  ["Flagged comments", row.flagged_comment_count > 0 && count(row.flagged_comment_count)],
  ["Places in users' recommendations", row.recommended_count > 0 && count(row.recommended_count)],
];

async function flaggedComments(kind, row) {
  const rows = (await rowsOf("queue")).filter((comment) => idOf(kind, comment) === idOf(kind, row));
  if (!rows.length) return null;
  const columns = settings.widgets.queue.columns.filter((column) => column.kind !== kind);
  return card(
    "Flagged comments",
    "wide",
    pagedList("flagged", rows, { columns, things: "comment", total: row.flagged_comment_count ?? rows.length }),
  );
}

/** Stands in for the details that the file had no room for. */
function missingDetails(what, shopId) {
  const advice =
    shopId == null
      ? "A larger --max-mb adds them."
      : `The shop's own report has them: stallwise report --shop ${shopId}`;
  return el("p", { class: "card wide skipped" }, `This file had no room for ${what}. ${advice}`);
}

/** The panel of the record that the address names. */
function recordPanel(kind, cardsOf, aboutOf) {
  return async (values) => {
    const row = catalog[kind].byId.get(values.get("id"));
    if (row) return panel(KINDS[kind].label, nameOf(kind, row), separated(aboutOf(row)), await cardsOf(row));
    return panel(
      KINDS[kind].label,
      `This ${kind} is not in the file`,
      document.getElementById("contents").textContent,
      [],
    );
  };
}

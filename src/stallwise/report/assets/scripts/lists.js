// A table with a total, a filter, sorting, paging and a download.

const PAGE_ROWS = 10;
const collator = new Intl.Collator("en", { numeric: true });

async function listWidget(root, options, id) {
  const { total } = embedded.rows[options.rows];
  fill(root, pagedList(id, await rowsOf(options.rows), { ...options, total }));
}

/** Rows without a value come last, either way. */
function sortedRows(rows, column, isDescending) {
  const isNumeric = (value) => typeof value === "number" || typeof value === "boolean";
  const compare = (first, second) => (isNumeric(first) ? first - second : collator.compare(first, second));
  const valued = rows.map((row) => [column.sortValue(row), row]);
  valued.sort(([a], [b]) =>
    a == null || b == null ? (a == null) - (b == null) : isDescending ? compare(b, a) : compare(a, b),
  );
  return valued.map(([, row]) => row);
}

function filteredRows(rows, keys, query) {
  const words = wordsOf(query);
  if (!words.length) return rows;
  return rows.filter((row) => {
    const text = folded(keys.map((key) => (typeof row[key] === "string" ? row[key] : "")).join(" "));
    return words.every((word) => text.includes(word));
  });
}

/** `total` counts the rows that the file had no room for too. A column without any value is left out. */
function pagedList(id, rows, { columns: declared, things, total = rows.length, sort: usualSort = "" }) {
  if (!total) return el("p", { class: "none" }, `No ${things} is on this list.`);
  const state = stateOf(id);
  const columns = declared.map(asColumn).filter((column) => rows.some((row) => row[column.keys[0]] != null));
  const keys = [...new Set(columns.flatMap((column) => column.keys))].filter((key) => rows.length && key in rows[0]);
  let matches, page, pageCount;

  const headers = columns.map((column) =>
    el(
      "th",
      { scope: "col", class: column.style },
      button(column.header, () => sortBy(column)),
    ),
  );
  const [status, body, pageTotal] = [el("p", { class: "total", role: "status" }), el("tbody"), el("span")];
  const filter = el("input", {
    type: "search",
    value: state.get("filter"),
    placeholder: "Filter",
    "aria-label": `Filter the ${plural(things)}`,
    oninput: () => update({ filter: filter.value, page: "" }),
  });
  const pageInput = el("input", { type: "number", min: 1, onchange: () => turnTo(pageInput.value) });
  const [previous, next] = [button("Previous", () => turnTo(page - 1)), button("Next", () => turnTo(page + 1))];
  const pager = el("div", { class: "pager" }, previous, el("label", {}, "Page", pageInput, pageTotal), next);
  const reveal = button("Show all texts", () => {
    state.set({ texts: state.get("texts") ? "" : "shown" });
    drawPage();
  });
  const toolbar = el(
    "div",
    { class: "toolbar" },
    status,
    filter,
    declared.some((column) => column.kind === "concealed") && reveal,
    button("Download CSV", () => downloadCsv(id, keys, matches)),
  );
  const currentSort = () => state.get("sort") || usualSort;
  const withinPages = (wanted) => Math.min(Math.max(Math.floor(wanted) || 1, 1), pageCount);

  function sortBy(column) {
    const [first, second] = column.style === "number" ? ["-", ""] : ["", "-"];
    update({ sort: (currentSort() === first + column.keys[0] ? second : first) + column.keys[0], page: "" });
  }

  function turnTo(wanted) {
    state.set({ page: withinPages(wanted) > 1 ? withinPages(wanted) : "" });
    drawPage();
    if (toolbar.getBoundingClientRect().top < 0) toolbar.scrollIntoView();
  }

  function update(changes) {
    if (changes) state.set(changes);
    const isDescending = currentSort().startsWith("-");
    const sorted = columns.find((column) => column.keys[0] === currentSort().replace(/^-/, ""));
    matches = filteredRows(rows, keys, filter.value);
    if (sorted) matches = sortedRows(matches, sorted, isDescending);
    headers.forEach(
      (header, at) => (header.ariaSort = columns[at] === sorted ? (isDescending ? "descending" : "ascending") : null),
    );
    const held =
      rows.length < total
        ? `${count(rows.length)} of ${counted(total, things)} are in this file`
        : counted(total, things);
    fill(
      status,
      held,
      matches !== rows && filter.value.trim()
        ? `; ${count(matches.length)} match${matches.length === 1 ? "es" : ""}`
        : null,
    );
    pageCount = Math.max(Math.ceil(matches.length / PAGE_ROWS), 1);
    drawPage();
  }

  function drawPage() {
    page = withinPages(state.get("page"));
    const cell = (row, column) => el("td", { class: column.style, "data-label": column.header }, column.show(row));
    const shown = matches.slice((page - 1) * PAGE_ROWS, page * PAGE_ROWS);
    fill(
      body,
      shown.map((row) =>
        el(
          "tr",
          {},
          columns.map((column) => cell(row, column)),
        ),
      ),
    );
    reveal.ariaPressed = Boolean(state.get("texts"));
    for (const text of body.querySelectorAll("details")) text.open = Boolean(state.get("texts"));
    fill(pageTotal, `of ${count(pageCount)}`);
    Object.assign(pageInput, { value: page, max: pageCount });
    // Not `disabled`, which would take the focus away from a reader at the keyboard.
    [previous.ariaDisabled, next.ariaDisabled, pager.hidden] = [page === 1, page === pageCount, pageCount === 1];
  }

  update();
  return [toolbar, el("table", { class: "stacking" }, el("thead", {}, el("tr", {}, headers)), body), pager];
}

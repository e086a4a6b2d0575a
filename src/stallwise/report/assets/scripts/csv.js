// A spreadsheet runs a cell that starts like a formula, even in quotes. An apostrophe before it keeps it text.
const FORMULA_START = /^[\t\r\n]|^\s*[=+\-@＝＋－＠]/;

function csvField(value) {
  if (Array.isArray(value)) return csvField(value.join(", "));
  if (typeof value !== "string") return String(value ?? "");
  return `"${FORMULA_START.test(value) ? "'" : ""}${value.replaceAll('"', '""')}"`;
}

function downloadCsv(name, keys, rows) {
  const lines = [keys, ...rows.map((row) => keys.map((key) => csvField(row[key])))].map((fields) => fields.join(","));
  // By the byte order mark, Excel knows the text for UTF-8.
  const href = URL.createObjectURL(new Blob(["\ufeff", lines.join("\r\n"), "\r\n"], { type: "text/csv" }));
  el("a", { href, download: `${name}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

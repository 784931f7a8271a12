// Saving a list, a row for each review.

// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
function csvCell(value) {
  if (typeof value !== "string") return value ?? "";
  const guarded = /^'*(\s*[=+\-@]|[\t\r])/.test(value) ? `'${value}` : value;
  return `"${guarded.replaceAll('"', '""')}"`;
}

function saveCsv(name, picked, { groupOf, severalHeadings }) {
  const labelled = (text) => (severalHeadings ? `${text.heading}: ${text.body}` : text.body);
  const rows = picked.map(({ texts, hits }) => {
    const first = hits[0]?.text ?? texts[0];
    const evidence = hits.map(({ text, start, stop }) => text.body.slice(start, stop)).join("\n");
    const facts = [first.source, first.row, first.day, first.rating, groupOf(first), first.language];
    return [...facts, evidence, texts.map(labelled).join("\n\n")];
  });
  const header = ["source", "row", "date", "rating", "group", "language", "evidence", "text"];
  const lines = [header, ...rows].map((row) => `${row.map(csvCell).join(",")}\r\n`);
  // Without the byte order mark, Excel reads the file in the local code page.
  const href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  element("a", { href, download: `${name}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

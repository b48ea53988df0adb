// Tables that sort by the column whose heading is pressed. A cell of a number has it in `data-order`.

/** @param {HTMLTableElement} table @param {HTMLTableCellElement} heading */
function sortBy(table, heading) {
  const body = table.tBodies[0];
  const cellOf = (/** @type {HTMLTableRowElement} */ row) => row.cells[heading.cellIndex];
  const numberOf = (/** @type {HTMLTableRowElement} */ row) => Number(cellOf(row).dataset.order ?? -Number.MAX_VALUE);
  const isNumeric = heading.classList.contains("number");
  // Numbers begin with the largest, and names with A.
  const descends = heading.ariaSort ? heading.ariaSort === "ascending" : isNumeric;
  const rows = [...body.rows].sort((a, b) => {
    const order = isNumeric ? numberOf(a) - numberOf(b) : cellOf(a).innerText.localeCompare(cellOf(b).innerText);
    return descends ? -order : order;
  });
  body.replaceChildren(...rows);
  for (const other of table.querySelectorAll("th")) other.ariaSort = null;
  heading.ariaSort = descends ? "descending" : "ascending";
}

for (const table of document.querySelectorAll("table")) {
  for (const heading of table.querySelectorAll("th")) heading.addEventListener("click", () => sortBy(table, heading));
}
